import { bounce, complaint, sesEvent, stackOf, start, tagged, user } from './room.ts';

const stack = stackOf();
const ana = user('ana');

async function afterwards(room, to) {
  const outcomes = {};
  for (const klass of ['security', 'transactional', 'marketing', 'digest'])
    [outcomes[klass]] = await room.outcomes(await room.emit(klass, to));
  return Object.keys(outcomes).filter((klass) => outcomes[klass] === 'sent');
}

test.each([
  ['bounce', 'transactional', 'bounced/hard_bounce', []],
  ['bounce', 'security', 'bounced/hard_bounce', []],
  ['suppressionlist', 'transactional', 'bounced/hard_bounce', []],
  ['complaint', 'transactional', 'complained', ['security']],
  ['complaint', 'marketing', 'complained', ['security', 'transactional']],
  ['ooto', 'transactional', 'delivered', ['security', 'transactional', 'marketing', 'digest']],
])(
  "the simulator's %s mailbox, sent %s mail, ends %s and is then sent %j",
  async (mailbox, klass, outcome, stillSent) => {
    const room = await start(stack);
    const to = { email: `${mailbox}+1@simulator.amazonses.com` };
    const id = await room.emit(klass, to);
    await room.advance('5s');
    expect(await room.outcomes(id)).toEqual([outcome]);
    expect(await afterwards(room, to)).toEqual(stillSent);
  },
);

test('a complaint that matches no mail counts as not about bulk mail, and not-spam is no complaint', async () => {
  const room = await start(stack);
  await room.sns(complaint('ana@example.com'));
  await room.sns(complaint('ben@example.com', {}, 'not-spam'));
  expect(await afterwards(room, ana)).toEqual(['security']);
  expect(await room.suppressed()).toEqual(['ana@example.com']);
});

test("a complaint on SES's own list does not stop a password reset", async () => {
  const room = await start(stack);
  room.cloud.ses.listed.set(ana.email, 'COMPLAINT');
  const id = await room.emit('security', ana);
  await room.advance('5s');
  expect(await room.outcomes(id)).toEqual(['delivered']);
});

test('a bounce blocks the address whatever its case, spaces, display name or Unicode domain', async () => {
  const room = await start(stack);
  await room.sns(bounce(' "Ruiz, Ana" <ANA@xn--bcher-kva.example> '));
  expect(await afterwards(room, { email: 'Ana Ruiz <ana@BÜCHER.example>' })).toEqual([]);
});

test('a bounce for several recipients suppresses those that it names, and a soft one none', async () => {
  const room = await start(stack);
  const bouncedRecipients = ['a@example.com', 'not an address', 'b@example.com'].map(
    (emailAddress) => ({ emailAddress }),
  );
  await room.sns(
    sesEvent(
      'Bounce',
      { bounceType: 'Permanent', bouncedRecipients },
      { destination: ['a@example.com', 'b@example.com', 'c@example.com'] },
    ),
  );
  for (const type of ['Transient', 'Undetermined', 'SomethingNew'])
    await room.sns(bounce('d@example.com', {}, type));
  expect(await room.suppressed()).toEqual(['a@example.com', 'b@example.com']);
});

test('receipts give the same status late, twice and in any order', async () => {
  const room = await start(stack);
  await room.fault('receipts', 'drop', 100);
  const makers = {
    soft: (mail) => bounce(mail.to, tagged(mail), 'Transient'),
    delivery: (mail) => sesEvent('Delivery', { recipients: [mail.to] }, tagged(mail)),
    hard: (mail) => bounce(mail.to, tagged(mail)),
  };
  for (const [order, outcome] of [
    ['soft soft', 'bounced/soft_bounce'],
    ['soft delivery', 'delivered'],
    ['delivery soft delivery', 'delivered'],
    ['delivery hard', 'bounced/hard_bounce'],
    ['hard delivery hard soft', 'bounced/hard_bounce'],
  ]) {
    const to = user(order.replaceAll(' ', '-'));
    const id = await room.emit('transactional', to);
    const [mail] = await room.sentTo(to);
    for (const name of order.split(' ')) await room.sns(makers[name](mail));
    expect(await room.outcomes(id)).toEqual([outcome]);
    expect((await room.evidence(id)).receipts).toHaveLength(new Set(order.split(' ')).size);
  }
});

test('a receipt that comes before the send is recorded is kept', async () => {
  const room = await start(stack);
  room.onCall(({ input }) => input.Item?.status?.S === 'sent', { before: 'hang' });
  const id = await room.emit('transactional', ana);
  await room.advance('2s');
  expect(await room.evidence(id)).toMatchObject({
    status: 'delivered',
    attempts: [{ outcome: 'unknown' }],
  });
  await room.advance('10s');
  expect(await room.evidence(id)).toMatchObject({
    status: 'delivered',
    attempts: [{ outcome: 'accepted' }],
    receipts: [{}, {}],
  });
});

test('a receipt with no tags is matched by its message id', async () => {
  const room = await start(stack);
  const [first, second] = [await room.emit('marketing', ana), await room.emit('marketing', ana)];
  await room.sns(complaint(ana.email, { messageId: (await room.sent())[0].message_id }));
  expect([await room.outcomes(first), await room.outcomes(second)]).toEqual([
    ['complained'],
    ['sent'],
  ]);
  expect(await room.get(`/v1/suppressions/${ana.email}`)).toMatchObject({
    reason: 'complaint',
    about_bulk_mail: true,
  });
});

test("a receipt for another deployment's mail, or another recipient, suppresses but settles nothing", async () => {
  const room = await start(stack);
  const id = await room.emit('transactional', ana);
  const [mail] = await room.sent();
  await room.sns(bounce('forwarded@example.com', tagged(mail)));
  await room.sns(
    bounce(ana.email, tagged({ ...mail, tags: { ...mail.tags, postroom_deployment: 'staging' } })),
  );
  expect(await room.outcomes(id)).toEqual(['sent']);
  expect(await room.suppressed()).toEqual([ana.email, 'forwarded@example.com']);
});

test("SES's set-up messages and types never seen are acknowledged by either road", async () => {
  const room = await start(stack);
  const odd = [
    'Successfully validated SNS topic for Amazon SES event publishing.',
    '{"notificationType":"AmazonSnsSubscriptionSucceeded"}',
    '{"eventType":"Teleport","mail":7}',
    '{"eventType":"Bounce","bounce":null}',
    '[]',
  ];
  for (const message of odd) {
    await room.sns(message);
    room.queue(/ReceiptsstandardQueue/).send(message);
  }
  await room.advance();
  expect(room.queue(/ReceiptsstandardQueue/).messages.size).toBe(0);
  expect((await room.state()).dead_letters).toBe(0);
});

test('a poison receipt is dead-lettered alone, and raises the alarm', async () => {
  const room = await start(stack);
  for (const body of ['{"v":1,"receipt":', JSON.stringify(bounce(ana.email))])
    room.queue(/ReceiptsstandardQueue/).send(body);
  await room.advance();
  expect(await room.suppressed()).toEqual([ana.email]);
  await room.advance('90m');
  expect((await room.state()).dead_letters).toBe(1);
  expect(await room.alarms()).toEqual(['DeadLetters']);
});

test("a replayed receipt does not undo an operator's removal, and a new one does", async () => {
  const room = await start(stack);
  const replayed = bounce(ana.email);
  await room.sns(replayed);
  await room.advance('1h');
  await room.ok('DELETE', `/v1/suppressions/${ana.email}`);
  await room.advance('1h');
  await room.sns(replayed);
  await room.sns(
    sesEvent('Bounce', {
      bounceType: 'Permanent',
      bouncedRecipients: [{ emailAddress: ana.email }],
      timestamp: '2027-03-01T12:30:00Z',
    }),
  );
  expect(await room.suppressed()).toEqual([]);
  await room.sns(bounce(ana.email));
  expect(await room.suppressed()).toEqual([ana.email]);
});

test('a send receipt is recorded only where it is news: on the sampled mail, and on one whose reply was lost', async () => {
  const room = await start(stack);
  const ids = [
    await room.emit('transactional', user('ana')),
    await room.emit('transactional', user('ben')),
  ];
  await room.fault('ses', 'error_after_accept');
  ids.push(await room.emit('transactional', user('cy')));
  await room.advance('10s');
  const kinds = await Promise.all(
    ids.map(async (id) => (await room.evidence(id)).receipts.map(({ kind }) => kind)),
  );
  expect(kinds).toEqual([['sent', 'delivered'], ['delivered'], ['sent', 'delivered']]);
});
