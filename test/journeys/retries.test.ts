import { emailType, NOW, PLAIN, REFUSED, scratch, stackOf, start, user } from './room.ts';

const types = {
  ...PLAIN,
  brief: emailType('brief', 'transactional', { expiresAfter: '20m' }),
  twice: emailType('twice', 'transactional', { retries: ['10s'] }),
};
const stack = stackOf(types);
const ana = user('ana');

const seconds = (time) => (Date.parse(time) - Date.parse(NOW)) / 1000;
const lane = (room, klass) => room.queue(new RegExp(`Lane${klass}DeliverQueue`));

test('a definite failure is retried at each step: short waits on the queue, and long ones by sweep', async () => {
  const room = await start(stack);
  room.failMail(REFUSED, 3);
  const id = await room.emit('transactional', ana);
  expect(await room.outcomes(id)).toEqual(['deferred/backoff']);
  expect(lane(room, 'transactional').messages.size).toBe(1);
  await room.advance('10m');
  expect(lane(room, 'transactional').messages.size).toBe(0);
  await room.advance('40m');

  const { status, attempts } = await room.evidence(id);
  expect(status).toBe('delivered');
  expect(attempts.map(({ error_code }) => error_code)).toEqual([
    'ECONNREFUSED',
    'ECONNREFUSED',
    'ECONNREFUSED',
    null,
  ]);
  for (const [n, [least, most]] of [
    [60, 73],
    [300, 361],
    [1800, 2221],
  ].entries()) {
    const gap = seconds(attempts[n + 1].at) - seconds(attempts[n].at);
    expect(gap).toBeGreaterThanOrEqual(least);
    expect(gap).toBeLessThanOrEqual(most);
  }
});

test('it fails when its steps run out, and a rejection is not retried', async () => {
  const room = await start(stack);
  room.failMail(REFUSED, 2);
  const exhausted = await room.emit('twice', ana);
  await room.advance('1m');
  await room.fault('ses', 'reject');
  const rejected = await room.emit('transactional', ana);
  await room.advance('1h');
  expect([await room.outcomes(exhausted), await room.outcomes(rejected)]).toEqual([
    ['failed/retries_exhausted'],
    ['failed/provider_rejected'],
  ]);
  expect(await room.sent()).toEqual([]);
});

test.each([
  ['throttle', 'throttled', 120, []],
  ['paused', 'provider_paused', 300, ['SendingPaused']],
  ['daily_quota', 'provider_paused', 300, ['SendingPaused']],
])(
  '%s, thirty times over, spends no attempt, raises an alarm unless it is a throttle, and dead-letters nothing',
  async (mode, reason, longestWait, alarms) => {
    const room = await start(stack);
    const calls = [];
    await room.fault('ses', mode, 30);
    room.onCall(
      ({ operation }) => operation === 'SendEmail' && calls.push(room.cloud.world.clock.now) < 0,
      {},
    );
    const id = await room.emit('twice', ana);
    expect(await room.outcomes(id)).toEqual([`deferred/${reason}`]);
    expect(await room.alarms()).toEqual(alarms);
    await room.advance(`${30 * longestWait + 600}s`);
    expect(await room.evidence(id)).toMatchObject({
      status: 'delivered',
      attempts: [{ outcome: 'accepted' }],
      decisions: [{ reason }],
    });
    expect(calls).toHaveLength(31);
    expect(Math.max(...calls.slice(1).map((at, n) => at - calls[n]))).toBeLessThanOrEqual(
      longestWait * 1000,
    );
    expect(await room.state()).toMatchObject({ dead_letters: 0, alarms: [] });
  },
);

test('mail that cannot go in time is closed as expired', async () => {
  const room = await start(stack);
  await room.fault('ses', 'paused', 100);
  const id = await room.emit('brief', ana);
  await room.advance('21m');
  expect(await room.outcomes(id)).toEqual(['failed/expired']);
});

test('a suppression stops mail that is waiting', async () => {
  const room = await start(stack);
  await room.fault('ses', 'refuse');
  const id = await room.emit('transactional', ana);
  await room.ok('PUT', `/v1/suppressions/${ana.email}`);
  await room.advance('5m');
  expect(await room.outcomes(id)).toEqual(['skipped/suppressed']);
});

test('a suppression stops mail whose claim was slow to be answered', async () => {
  const room = await start(stack);
  room.onCall(({ input }) => input.Item?.status?.S === 'sending', { before: 'hang' }, 2);
  const id = await room.emit('transactional', ana);
  await room.ok('PUT', `/v1/suppressions/${ana.email}`);
  await room.advance('5m');
  expect(await room.evidence(id)).toMatchObject({ status: 'skipped', attempts: [] });
  expect(await room.sent()).toEqual([]);
});

test('mail that waits through a deploy is sent with the new template, or fails if its type has gone', async () => {
  const dataDirectory = scratch();
  const before = await start(stack, { dataDirectory });
  await before.fault('ses', 'throttle', 2);
  const [kept, removed] = [
    await before.emit('transactional', ana),
    await before.emit('twice', ana),
  ];
  const { template_version } = await before.evidence(kept);
  await before.stop();

  const edited = emailType('transactional', 'transactional', {
    channels: { email: { subject: 'New', text: 'x' } },
  });
  const after = await start(stackOf({ transactional: edited }), { dataDirectory, seed: 'second' });
  await after.advance('3m');
  expect((await after.sent()).map(({ subject }) => subject)).toEqual(['New']);
  expect((await after.evidence(kept)).template_version).not.toBe(template_version);
  expect(await after.outcomes(removed)).toEqual(['failed/type_removed']);
});

describe('the ledger is the truth', () => {
  test.each([
    ['stream', 'transactional'],
    ['lanes', 'transactional'],
    ['lanes', 'security'],
  ])('when the %s lose %s mail, sweep sends it', async (target, klass) => {
    const room = await start(stack);
    await room.fault(target, 'drop', klass === 'security' ? 2 : 1);
    const id = await room.emit(klass, ana);
    expect(await room.outcomes(id)).toEqual(['ready']);
    await room.advance('3m');
    expect(await room.sent()).toHaveLength(1);
  });

  test('security mail does not need the stream', async () => {
    const room = await start(stack);
    await room.fault('stream', 'drop');
    expect(await room.outcomes(await room.emit('security', ana))).toEqual(['sent']);
  });

  test('sweep finds every lost message in an index too large to read whole, and lagging', async () => {
    const room = await start(stack);
    room.cloud.world.weather.indexLag = () => 70_000;
    await room.fault('stream', 'drop', 1100);
    for (let n = 0; n < 11; n++)
      await room.emit(
        'marketing',
        Array.from({ length: 100 }, (_, k) => user(`u${n}-${k}`)),
      );
    await room.advance('5m');
    expect(await room.sent()).toHaveLength(1100);
  });

  test('every message and record coming three times makes one mail', async () => {
    const room = await start(stack);
    Object.assign(room.cloud.world.weather, {
      queueCopies: () => [0, 0, 1000],
      streamCopies: () => [0, 0, 1000],
    });
    for (const klass of ['security', 'transactional']) await room.emit(klass, ana);
    await room.advance('10m');
    expect(await room.sent()).toHaveLength(2);
  });
});

describe("AWS's own errors", () => {
  const cancelled = (Code) => ({
    status: 400,
    code: 'TransactionCanceledException',
    fields: { CancellationReasons: [{ Code }, { Code: 'None' }] },
  });
  const claim = ({ input }) =>
    (input.TransactItems?.[0].Put ?? input).Item?.status?.S === 'sending';
  const writing =
    (sk) =>
    ({ input }) =>
      input.Item?.sk.S.startsWith(sk);
  const outcome = ({ input }) => input.Item?.status?.S === 'sent';
  const creation = ({ operation }) => operation === 'TransactWriteItems';
  const conflict = { before: { status: 400, code: 'TransactionConflictException' } };

  test.each([
    ['a transaction that conflicts', creation, { before: cancelled('TransactionConflict') }],
    ['a transaction that is throttled', creation, { before: cancelled('ThrottlingError') }],
    ['a transaction whose reply is lost', creation, { after: 'reset' }],
    ['content whose reply is lost', writing('content'), { after: 'reset' }],
    ['a notification whose reply is lost', writing('notification'), { after: 'reset' }],
    ['a slot whose reply is lost', writing('slots'), { after: 'reset' }],
    ['a claim that meets a transaction', claim, conflict],
    ['a claim whose reply is lost', claim, { after: 'reset' }],
    ['an outcome that meets a transaction', outcome, conflict],
    ['an outcome that fails against its own retry', outcome, { after: 'reset' }],
  ])('%s delays the mail by under a second, and makes one attempt', async (_, matches, fate) => {
    const room = await start(stack);
    let met = 0;
    room.onCall(matches, () => ++met && fate);
    const id = await room.emit(matches === creation ? 'security' : 'transactional', ana);
    await room.advance('0.9s');
    expect(met).toBe(1);
    expect(await room.evidence(id)).toMatchObject({
      status: 'sent',
      attempts: [{ outcome: 'accepted' }],
    });
    expect(await room.sent()).toHaveLength(1);
  });

  test("a worker that dies between the content and the notification does not lend its data to the next event's", async () => {
    const keyed = emailType('keyed', 'transactional', {
      dedupKey: '{{ user.user_id }}',
      example: { n: 0 },
      channels: { email: { subject: '{{ data.n }}', text: 'x' } },
    });
    const room = await start(stackOf({ keyed }));
    room.onCall(writing('notification'), { before: 'crash' });
    const first = await room.emit('keyed', ana, { n: 1 });
    const second = await room.emit('keyed', ana, { n: 2 });
    await room.advance('7m');
    expect((await room.sent()).map(({ subject }) => subject)).toEqual(['2']);
    expect(await room.evidence(first)).toMatchObject({
      source_event_id: second,
      status: 'delivered',
    });
  });

  test('a repeat writes no data again once its user is erased', async () => {
    const room = await start(stack);
    await room.emit('transactional', ana, {}, { event_id: 'same' });
    await room.ok('DELETE', '/v1/users/ana');
    let written = 0;
    room.onCall(({ input }) => JSON.stringify(input).includes(ana.email) && ++written < 0, {});
    await room.emit('transactional', ana, {}, { event_id: 'same' });
    expect([written, (await room.sent()).length]).toEqual([0, 1]);
  });

  test('entries that fail inside a 200 are sent again, without waiting for sweep', async () => {
    const room = await start(stack);
    let entries = 0;
    room.cloud.world.weather.entryFails = (service) =>
      service === 'sqs' && entries++ < 45 && entries % 4 !== 0;
    await room.emit(
      'transactional',
      Array.from({ length: 25 }, (_, n) => user(`u${n}`)),
    );
    await room.advance('10s');
    expect(await room.sent()).toHaveLength(25);
  });

  test('an event outlasts ten minutes of DynamoDB errors', async () => {
    const room = await start(stack);
    await room.fault('ledger', 'error', 1e6);
    await room.put('transactional', { event_id: 'e1', to: ana });
    await room.advance('10m');
    expect(await room.alarms()).toEqual(['SweepSilent']);
    await room.fault('ledger', 'error', 0);
    await room.advance('10m');
    expect(await room.outcomes('e1')).toEqual(['delivered']);
  });
});
