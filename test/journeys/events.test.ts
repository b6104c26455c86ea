import { emailType, PLAIN, stackOf, start, user } from './room.ts';

const types = {
  ...PLAIN,
  order_paid: emailType('order.paid', 'transactional', {
    dedupKey: 'order:{{ data.order_id }}:paid',
    example: { order_id: 'o1' },
    channels: { email: { subject: 'Order {{ data.order_id }}', text: 'Thank you.' } },
  }),
  greeting: emailType('greeting', 'transactional', {
    example: { name: 'x' },
    channels: { email: { subject: 'Hi', text: 'Hi {{ data.name }}' } },
  }),
  brief: emailType('brief', 'transactional', { expiresAfter: '1h', retainFor: '2h' }),
  both_alert: emailType('both', 'security'),
  both_receipt: emailType('both', 'transactional'),
  offer: emailType('offer', 'marketing', { topic: 'offers' }),
};
const stack = stackOf(types);
const ana = user('ana');

test('an event on the bus becomes one mail, and the evidence says how', async () => {
  const room = await start(stack);
  await room.emit(
    'order.paid',
    user('ana', { user_id: 42 }),
    { order_id: 'o7' },
    { event_id: 'e1' },
  );
  await room.advance('5s');
  const [mail, ...others] = await room.sent();
  expect(others).toEqual([]);
  expect(mail).toMatchObject({
    to: 'ana@example.com',
    from: 'Acme <no-reply@example.com>',
    subject: 'Order o7',
    text: 'Thank you.',
  });
  expect(await room.event('e1')).toMatchObject({ status: 'accepted', error: null });
  expect(await room.evidence('e1')).toMatchObject({
    source_event: 'order.paid',
    source_event_id: 'e1',
    user_id: '42',
    type: 'order_paid',
    class: 'transactional',
    channel: 'email',
    address: 'a***@example.com',
    dedup_key: 'order:o7:paid',
    template_key: 'order_paid.email',
    preference_basis: 'required:transactional',
    provider: 'ses',
    provider_message_id: mail.message_id,
    status: 'delivered',
    reason: null,
    due_at: null,
    attempts: [{ attempt_id: mail.tags.postroom_attempt, outcome: 'accepted', error_code: null }],
    receipts: [{ kind: 'sent' }, { kind: 'delivered' }],
  });
});

test('each class goes through its own lane and configuration set', async () => {
  const room = await start(stack);
  for (const klass of Object.keys(PLAIN)) await room.emit(klass, ana);
  for (const { subject, configuration_set } of await room.sent())
    expect(configuration_set).toContain(`Lane${subject}`);
  expect(await room.sent()).toHaveLength(4);
});

test('one event can make a notification in two lanes', async () => {
  const room = await start(stack);
  expect(await room.outcomes(await room.emit('both', ana))).toEqual(['sent', 'sent']);
});

test('repeats that race, by either door and under any event_id, make one mail', async () => {
  const room = await start(stack);
  const event = { event_id: 'e1', to: ana, data: { order_id: 'o1' } };
  await Promise.all([
    room.post({ ...event, event_type: 'order.paid' }),
    room.put('order.paid', event),
    room.put('order.paid', event),
  ]);
  await room.advance();
  await room.emit('order.paid', user('ana', { email: 'other@example.com' }), event.data, {
    event_id: 'e2',
  });
  expect(await room.sent()).toHaveLength(1);
  expect(await room.event('e2')).toMatchObject({
    status: 'accepted',
    notifications: [{ source_event_id: 'e1' }],
  });
});

test('an event_id need be unique only within its event type', async () => {
  const room = await start(stack);
  for (const type of ['security', 'transactional'])
    await room.emit(type, ana, {}, { event_id: 'shared/1' });
  expect(await room.sent()).toHaveLength(2);
  expect((await room.event('shared/1')).notifications).toHaveLength(2);
});

test('a recipient with no user_id is one recipient however the address is written', async () => {
  const room = await start(stack);
  const spellings = [
    'Ana@Bücher.example',
    ' ana@xn--bcher-kva.example ',
    '"R, Ana" <ANA@BÜCHER.example>',
  ];
  await room.emit(
    'transactional',
    spellings.map((email) => ({ email })),
  );
  expect((await room.sent()).map(({ to }) => to)).toEqual(['Ana@xn--bcher-kva.example']);
});

test('one user listed at two addresses is written to at both, once, in whichever order a repeat lists them', async () => {
  const room = await start(stack);
  const [home, work] = ['home', 'work'].map((name) => ({
    user_id: 'ana',
    email: `${name}@example.com`,
  }));
  for (const to of [work, [home, work], [work, home, home], home])
    await room.emit('order.paid', to, { order_id: 'o1' });
  expect((await room.sent()).map(({ to }) => to)).toEqual(['work@example.com', 'home@example.com']);
});

test("each recipient's own data lies over the event's", async () => {
  const room = await start(stack);
  await room.emit('greeting', [user('ana', { data: { name: 'Ana' } }), user('ben')], {
    name: 'you',
  });
  expect((await room.sent()).map(({ text }) => text).sort()).toEqual(['Hi Ana', 'Hi you']);
});

test('a hundred recipients each get their mail', async () => {
  const room = await start(stack);
  await room.emit(
    'transactional',
    Array.from({ length: 100 }, (_, n) => user(`u${n}`)),
  );
  expect(new Set((await room.sent()).map(({ to }) => to)).size).toBe(100);
});

test('one bad recipient does not stop the others, and is on record', async () => {
  const room = await start(stack);
  const to = [ana, { user_id: 'x', email: 'not an address' }, user('cy')];
  const reply = await room.post({ event_id: 'e1', event_type: 'transactional', to });
  expect(reply).toMatchObject({ status: 202, body: { problems: [{ field: 'to[1].email' }] } });
  await room.advance();
  expect(await room.sent()).toHaveLength(2);
  expect(await room.event('e1')).toMatchObject({
    status: 'accepted',
    error: { field: 'to[1].email' },
  });
});

test('missing fields come from the profile at send time, and inline ones never overwrite it', async () => {
  const room = await start(stack);
  expect(await room.outcomes(await room.emit('transactional', { user_id: 'ana' }))).toEqual([
    'skipped/no_address',
  ]);
  await room.ok('PATCH', '/v1/users/ana', { email: 'profile@example.com' });
  await room.emit('transactional', { user_id: 'ana', email: 'inline@example.com' });
  await room.emit('transactional', { user_id: 'ana', email: null });
  expect((await room.sent()).map(({ to }) => to)).toEqual([
    'inline@example.com',
    'profile@example.com',
  ]);
  expect(await room.get('/v1/users/ana')).toEqual({ user_id: 'ana', email: 'profile@example.com' });
});

test('a topic that is off by default sends nothing', async () => {
  const room = await start(stack);
  expect(await room.evidence(await room.emit('offer', ana))).toMatchObject({
    status: 'skipped',
    reason: 'unsubscribed',
    preference_basis: 'default_unsubscribed:offers',
  });
  expect(await room.sent()).toEqual([]);
});

test('a row past its retention counts as absent, although DynamoDB still returns it', async () => {
  const room = await start(stack);
  await room.emit('brief', ana, {}, { event_id: 'e1' });
  const { notification_id } = await room.evidence('e1');
  await room.advance('119m');
  await room.emit('brief', ana, {}, { event_id: 'e1' });
  expect(await room.sent()).toHaveLength(1);
  await room.advance('2m');
  expect(
    [...room.cloud.dynamodb.tables[0].items.values()].some(
      (item) => item.id?.S === notification_id,
    ),
  ).toBe(true);
  for (const path of ['/v1/events/e1', `/v1/notifications/${notification_id}`])
    expect((await room.call('GET', path)).status).toBe(404);
  expect(await room.all('/v1/notifications?user_id=ana')).toEqual([]);
  await room.emit('brief', ana, {}, { event_id: 'e1' });
  expect(await room.sent()).toHaveLength(2);
});

test('an event that reaches intake after its expiry is not sent', async () => {
  const room = await start(stack);
  await room.put(
    'security',
    { event_id: 'late', to: ana },
    { Time: Date.parse('2027-02-27T12:00:00Z') / 1000 },
  );
  await room.advance();
  expect(await room.outcomes('late')).toEqual(['failed/expired']);
});

test('expiry counts from when the event happened, so a replayed outbox sends no dead links', async () => {
  const room = await start(stack);
  expect(
    await room.outcomes(
      await room.emit('security', ana, {}, { timestamp: '2027-02-24T12:00:00Z' }),
    ),
  ).toEqual(['failed/expired']);
});

test('a rejection stays on record when another type of event shares its id', async () => {
  const room = await start(stack);
  for (const type of ['greeting', 'transactional'])
    await room.emit(type, ana, {}, { event_id: 'e1' });
  expect((await room.event('e1')).problems).toMatchObject([
    { event_type: 'greeting', code: 'missing_variable' },
  ]);
});

test("Postroom's own events are never taken in", async () => {
  const room = await start(stack);
  await room.put('transactional', { event_id: 'own', to: ana }, { Source: 'postroom' });
  await room.advance();
  expect((await room.call('GET', '/v1/events/own')).status).toBe(404);
});

test('characters that SQS refuses, and keys that JavaScript treats specially, arrive unchanged', async () => {
  const room = await start(stack);
  const body =
    '{"event_id":"__proto__","event_type":"greeting","to":{"user_id":"constructor","email":"a@example.com"},"data":{"name":"\\uffff😀","__proto__":{"x":1}}}';
  expect((await room.post(body)).status).toBe(202);
  await room.advance();
  expect((await room.sent())[0].text).toBe('Hi \uffff😀');
});

describe('a bad event', () => {
  const nested = (levels) => JSON.parse(`${'{"a":'.repeat(levels)}1${'}'.repeat(levels)}`);
  const cases = [
    [
      'an unknown type',
      { event_type: 'order.payed' },
      422,
      'unknown_event_type',
      /event_type.*Did you mean order.paid/,
    ],
    ['no recipient', { to: undefined }, 422, 'invalid_field', /^to is required/],
    ['an empty list', { to: [] }, 422, 'invalid_field', /^to must name at least/],
    ['101 recipients', { to: Array(101).fill(ana) }, 422, 'invalid_field', /at most 100/],
    ['a recipient with nothing', { to: {} }, 422, 'invalid_field', /^to needs a user_id/],
    ['only a null user_id', { to: { user_id: null } }, 422, 'invalid_field', /^to needs a user_id/],
    [
      'an unsafe user_id',
      { to: { ...ana, user_id: 2 ** 53 } },
      422,
      'invalid_field',
      /^to.user_id/,
    ],
    [
      'two addresses in one',
      { to: { email: 'a@example.com, b@example.com' } },
      422,
      'invalid_field',
      /^to.email/,
    ],
    ['a misspelt field', { sendAt: 'soon' }, 422, 'invalid_field', /^sendAt is not a known field/],
    [
      'attachments and no bucket',
      { attachments: [{ key: 'a.pdf' }] },
      422,
      'invalid_field',
      /^attachments needs the construct/,
    ],
    [
      'a send_at years away',
      { send_at: '2029-03-02T00:00:00Z' },
      422,
      'invalid_field',
      /^send_at must be within a year/,
    ],
    ['a list for data', { data: [1] }, 422, 'invalid_field', /^data must be an object/],
    ['no key field', { data: {} }, 422, 'invalid_key', /data.order_id/],
    ['a null key field', { data: { order_id: null } }, 422, 'invalid_key', /data.order_id/],
    ['an empty key field', { data: { order_id: '' } }, 422, 'invalid_key', /data.order_id/],
    ['an unsafe key field', { data: { order_id: 2 ** 60 } }, 422, 'invalid_key', /data.order_id/],
    [
      'an object in the key',
      { data: { order_id: { id: 1 } } },
      422,
      'invalid_key',
      /data.order_id/,
    ],
    ['a missing variable', { event_type: 'greeting' }, 422, 'missing_variable', /data.name/],
    [
      'a time with no offset',
      { timestamp: '2027-03-01 12:00' },
      422,
      'invalid_field',
      /^timestamp/,
    ],
    [
      'an age beyond the retention',
      { timestamp: '2026-01-01T00:00:00Z' },
      422,
      'too_old',
      /^timestamp/,
    ],
    ['33 levels', { data: nested(33) }, 422, 'too_deep', /^data is nested/],
    [
      'over 32 KB of data',
      { data: { order_id: 'o', pad: 'x'.repeat(33_000) } },
      413,
      'too_large',
      /^data is larger than 32 KB/,
    ],
    [
      'over 256 KB',
      { data: { pad: 'x'.repeat(270_000) } },
      413,
      'too_large',
      /^event is larger than 256 KB/,
    ],
  ];

  test.each(cases)(
    'with %s is refused over HTTP, and recorded from the bus',
    async (_, change, status, code, detail) => {
      const room = await start(stack);
      const { event_type, ...event } = {
        event_id: 'bad',
        event_type: 'order.paid',
        to: ana,
        data: { order_id: 'o1' },
        ...change,
      };
      const problem = { status, code, detail: expect.stringMatching(detail) };
      expect(await room.post({ event_type, ...event })).toMatchObject({
        status,
        type: 'application/problem+json',
        body: problem,
      });
      await room.put(event_type, event);
      await room.advance();
      expect(await room.event('bad')).toMatchObject({
        status: 'rejected',
        error: problem,
        notifications: [],
      });
      expect(await room.state()).toMatchObject({ rejected: 1, dead_letters: 0 });
      expect(await room.alarms()).toEqual(['Rejected']);
    },
  );

  test('with no event_id is found under the id that EventBridge gave it', async () => {
    const room = await start(stack);
    const id = await room.put('transactional', { to: ana });
    await room.advance();
    expect((await room.event(id)).error.detail).toBe('event_id is required');
  });

  test('nested 100,000 deep is refused without exhausting the stack', async () => {
    const room = await start(stack);
    const body = `{"event_id":"e","event_type":"transactional","data":${'['.repeat(100_000)}${']'.repeat(100_000)}}`;
    expect((await room.post(body)).body.code).toBe('too_deep');
  });

  test('does not hold up its batch, even if it is not JSON', async () => {
    const room = await start(stack);
    const queue = room.queue(/IntakestandardQueue/);
    const good = (n) =>
      JSON.stringify({
        'detail-type': 'transactional',
        time: '2027-03-01T12:00:00Z',
        detail: { event_id: n, to: ana },
      });
    for (const body of [good(1), '{"oops', 'null', good(2)]) queue.send(body);
    await room.advance();
    expect(await room.sent()).toHaveLength(2);
    expect(await room.state()).toMatchObject({ rejected: 2, dead_letters: 0 });
  });
});
