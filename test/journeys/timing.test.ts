import { emailType, NOW, PLAIN, stackOf, start, user } from './room.ts';

const offer = (event, rest) => emailType(event, 'marketing', rest);
const types = {
  ...PLAIN,
  a: offer('a'),
  b: offer('b'),
  c: offer('c'),
  hourly: offer('hourly', {
    quietHours: false,
    repeatWindow: false,
    frequencyCap: { limit: 2, per: '1h' },
  }),
  repeating: offer('repeating', { quietHours: false, frequencyCap: false, repeatWindow: '1h' }),
  cart: emailType('cart', 'transactional', {
    delay: '30m',
    cancelKey: 'cart:{{ data.id }}',
    cancelOn: ['checkout'],
    example: { id: 1 },
  }),
  fleeting: emailType('fleeting', 'transactional', { cancelKey: 'k', expiresAfter: '1m' }),
  soon: emailType('soon', 'transactional', { delay: '20s', expiresAfter: '5s' }),
  hello: emailType('hello', 'transactional', {
    locales: {
      KO: { email: { subject: '안녕', text: "{{ '2027-03-01' | date: '%B' }}" } },
      pt_br: { email: { subject: 'Oi', text: 'x' } },
      pt: { email: { subject: 'Olá', text: 'x' } },
    },
  }),
};
const stack = stackOf(types);
const ana = user('ana');
const minutes = (time) => (Date.parse(time) - Date.parse(NOW)) / 60_000;

describe('quiet hours', () => {
  test("mail waits for morning in the user's zone, spread over half an hour, and required mail does not", async () => {
    const room = await start(stack, { now: '2027-03-01T07:50:00+05:45' });
    const people = Array.from({ length: 30 }, (_, n) =>
      user(`u${n}`, { time_zone: 'asia/kathmandu' }),
    );
    const id = await room.emit('a', people);
    await room.emit('transactional', people[0]);
    expect(await room.evidence(id)).toMatchObject({
      reason: 'quiet_hours',
      decisions: [{ inputs: { quiet_hours: '22:00-08:00' } }],
    });
    await room.advance('42m');
    const [receipt, ...offers] = await room.sent();
    expect([receipt.subject, offers.length]).toEqual(['transactional', 30]);
    const after = offers.map(
      ({ at }) => (Date.parse(at) - Date.parse('2027-03-01T08:00:00+05:45')) / 60_000,
    );
    expect(Math.min(...after)).toBeGreaterThanOrEqual(0);
    expect(Math.max(...after) - Math.min(...after)).toBeGreaterThan(20);
  });

  test("a user's own hours and zone replace the type's and the event's", async () => {
    const room = await start(stack);
    await room.choose(ana, { quiet_hours: '20:00-23:00', time_zone: 'Asia/Seoul' });
    const evidence = await room.evidence(await room.emit('a', { ...ana, time_zone: 'UTC' }));
    expect(evidence).toMatchObject({
      reason: 'quiet_hours',
      decisions: [{ inputs: { quiet_hours: '20:00-23:00', time_zone: 'Asia/Seoul' } }],
    });
    expect(Math.floor(minutes(evidence.due_at) / 30)).toBe(4);
    expect(await room.outcomes(await room.emit('marketing', ana))).toEqual(['sent']);
  });
});

describe('caps', () => {
  test('twelve racing mails of three types meet a cap of two', async () => {
    const room = await start(stack);
    await Promise.all(
      Array.from({ length: 12 }, (_, n) =>
        room.put('abc'[n % 3], { event_id: n, to: ana, campaign: `c${n}` }),
      ),
    );
    await room.advance('1m');
    expect(await room.sent()).toHaveLength(2);
    const skipped = await room.all('/v1/notifications?status=skipped');
    expect(skipped).toMatchObject(
      Array(10).fill({
        reason: 'frequency_cap',
        decisions: [{ inputs: { cap: 2, cap_seconds: 86_400, cap_used: 2 } }],
      }),
    );
  });

  test('the cap rolls, and a mail that passes has the inputs in its evidence', async () => {
    const room = await start(stack);
    const outcomes = [];
    for (const wait of ['40m', '19m', '2m', '1m', '0s']) {
      outcomes.push(await room.evidence(await room.emit('hourly', ana)));
      await room.advance(wait);
    }
    expect(outcomes.map(({ status }) => status)).toEqual([
      'sent',
      'sent',
      'skipped',
      'sent',
      'skipped',
    ]);
    expect(outcomes[3].decisions).toMatchObject([
      { verdict: 'allowed', inputs: { cap_used: 1, preference: 'default_subscribed:news' } },
    ]);
  });

  test.each([
    ['reject', 2],
    ['throttle', 2],
    ['error_before_accept', 1],
  ])('after %s, %i more may go: only definite non-sending frees a slot', async (mode, more) => {
    const room = await start(stack);
    await room.fault('ses', mode);
    for (const type of 'abc') await room.emit(type, ana);
    expect(await room.sent()).toHaveLength(more);
    await room.advance('70m');
    expect(await room.sentTo(ana)).toHaveLength(2);
  });

  test('a repeat window is for one type and campaign', async () => {
    const room = await start(stack);
    const outcome = async (type, campaign) =>
      (await room.outcomes(await room.emit(type, ana, {}, { campaign })))[0];
    const first = [
      await outcome('repeating', 'x'),
      await outcome('repeating', 'x'),
      await outcome('repeating', 'y'),
      await outcome('marketing', 'x'),
    ];
    expect(first).toEqual(['sent', 'skipped/repeat_window', 'sent', 'sent']);
    await room.advance('61m');
    expect(await outcome('repeating', 'x')).toBe('sent');
  });
});

describe('scheduling', () => {
  test('a short delay is kept to the second, send_at replaces it, and expiry counts from when it is due', async () => {
    const room = await start(stack);
    const id = await room.emit('soon', ana);
    await room.emit('cart', ana, { id: 1 }, { send_at: '2027-03-01T21:45:00+09:00' });
    await room.emit('cart', ana, { id: 2 }, { send_at: '2027-01-01T00:00:00Z' });
    expect(await room.evidence(id)).toMatchObject({
      status: 'deferred',
      reason: 'scheduled',
      due_at: '2027-03-01T12:00:20.000Z',
    });
    await room.advance('1h');
    expect((await room.sent()).map(({ at }) => minutes(at))).toEqual([0, 1 / 3, 45]);
  });

  test('a newer event with the key replaces a waiting one, and a repeat of the older does not undo that', async () => {
    const room = await start(stack);
    await room.emit('cart', [ana, user('ben')], { id: 1 }, { event_id: 'old' });
    await room.advance('10m');
    await room.emit(
      'cart',
      [ana, { ...ana, email: 'work@example.com' }],
      { id: 1 },
      { event_id: 'new' },
    );
    await room.advance('1m');
    await room.emit('cart', ana, { id: 1 }, { event_id: 'old' });
    await room.advance('40m');
    expect([await room.outcomes('old'), await room.outcomes('new')]).toEqual([
      ['skipped/cancelled', 'delivered'],
      ['delivered', 'delivered'],
    ]);
  });

  test('cancelOn cancels what happened before it, whichever arrives first, and nothing after, even when it is repeated', async () => {
    const room = await start(stack);
    const before = await room.emit('cart', ana, { id: 1 });
    await room.advance('2m');
    const checkout = (id) =>
      room.emit('checkout', undefined, { id }, { event_id: `checkout${id}` });
    for (const id of [1, 2, 3]) await checkout(id);
    const late = await room.emit('cart', ana, { id: 2 }, { timestamp: '2027-03-01T12:01:00Z' });
    await room.advance('1m');
    const after = await room.emit('cart', ana, { id: 3 });
    await room.advance('1m');
    await checkout(3);
    await room.advance('40m');
    expect(
      (await Promise.all([before, late, after].map((id) => room.outcomes(id)))).flat(),
    ).toEqual(['skipped/cancelled', 'skipped/cancelled', 'delivered']);
    expect(await room.event('checkout1')).toMatchObject({ status: 'accepted', notifications: [] });
    expect(await room.post({ event_id: 'e', event_type: 'checkout' })).toMatchObject({
      status: 422,
      body: { field: 'data.id' },
    });
  });

  test('an operator cancels by key, or one notification', async () => {
    const room = await start(stack);
    const ids = [
      await room.emit('cart', ana, { id: 1 }),
      await room.emit('cart', ana, { id: 2 }),
      await room.emit('cart', ana, { id: 3 }),
    ];
    await room.ok('POST', '/v1/cancellations', { key: 'cart:1' });
    expect((await room.act(ids[1], 'cancel')).body).toMatchObject({
      status: 'skipped',
      reason: 'cancelled',
    });
    await room.advance('35m');
    expect((await Promise.all(ids.map((id) => room.outcomes(id)))).flat()).toEqual([
      'skipped/cancelled',
      'skipped/cancelled',
      'delivered',
    ]);
    expect([
      (await room.act(ids[1], 'cancel')).status,
      (await room.act(ids[2], 'cancel')).status,
    ]).toEqual([200, 409]);
  });
});

test('a locale falls back to its language and then to the default, in any letter case', async () => {
  const room = await start(stack);
  await room.ok('PATCH', '/v1/users/ana', { locale: 'KO-kr' });
  for (const locale of [undefined, 'pt-br', 'pt-PT', 'kok'])
    await room.emit('hello', { ...ana, locale });
  const sent = await room.sent();
  expect(sent.map(({ subject }) => subject)).toEqual(['안녕', 'Oi', 'Olá', 'hello']);
  expect(sent[0].text).toBe('3월');
});

test("within one second, events' own timestamps decide what is cancelled", async () => {
  const room = await start(stack, { now: '2027-03-01T12:00:00.900Z' });
  await room.emit('checkout', undefined, { id: 1 }, { timestamp: '2027-03-01T12:00:00.200Z' });
  const id = await room.emit('cart', ana, { id: 1 }, { timestamp: '2027-03-01T12:00:00.700Z' });
  await room.advance('32m');
  expect(await room.outcomes(id)).toEqual(['delivered']);
});

test('a replaced mail stays replaced when it arrives last and is due after its replacement has expired', async () => {
  const room = await start(stack);
  await room.emit('fleeting', ana);
  const older = await room.emit(
    'fleeting',
    ana,
    {},
    { timestamp: '2027-03-01T11:59:00Z', send_at: '2027-03-01T12:10:00Z' },
  );
  await room.advance('11m');
  expect(await room.outcomes(older)).toEqual(['skipped/cancelled']);
});

test("one event to a user's two addresses is no repeat", async () => {
  const room = await start(stack);
  expect(
    await room.outcomes(await room.emit('a', [ana, { ...ana, email: 'work@example.com' }])),
  ).toEqual(['sent', 'sent']);
});
