import { emailType, FOR_GOOD, stackOf, start, user } from './room.ts';

const item = (event, into, rest) => ({
  event,
  class: 'digest',
  topic: 'news',
  into,
  example: { text: 't', post: 'p' },
  ...rest,
});
const digest = (when) => ({
  when,
  topic: 'news',
  channels: {
    email: {
      subject: '{{ total }} new{% if group %} on {{ group }}{% endif %}',
      text: '{% for item in items %}{{ item.data.text }} {% endfor %}',
    },
  },
});
const types = {
  like: item('like', 'window'),
  grouped: item('grouped', 'window', { groupBy: '{{ data.post }}' }),
  reply: emailType('reply', 'digest', { into: 'daily', example: { text: 't' } }),
  brief: item('brief', 'window', { expiresAfter: '10m', retainFor: '10m' }),
  early: item('early', 'daily'),
  news: item('news', 'weekly'),
};
const stack = stackOf(types, {
  catalog: {
    digests: {
      window: digest({ window: '5m' }),
      daily: digest({ daily: '7:00' }),
      weekly: digest({ weekly: 'Monday 09:30' }),
    },
  },
});
const ana = user('ana');
const subjects = async (room) => (await room.sent()).map(({ subject }) => subject);

test("a batch of one user's items takes a write for each, and none fails", async () => {
  const room = await start(stack);
  const isAddition = ({ operation, input }) =>
    operation === 'TransactWriteItems' && /"digested/.test(JSON.stringify(input));
  let additions = 0;
  function count() {
    additions++;
    return {};
  }
  room.onCall(isAddition, count, FOR_GOOD);
  for (let n = 0; n < 10; n++) await room.put('like', { event_id: n, to: ana, data: { text: n } });
  await room.advance('6m');
  expect([await subjects(room), additions]).toEqual([['10 new'], 10]);
});

test('sixty racing items make one digest, which counts all and shows the newest fifty', async () => {
  const room = await start(stack);
  for (let n = 0; n < 60; n += 10) {
    await Promise.all(
      Array.from({ length: 10 }, (_, k) =>
        room.put('like', { event_id: n + k, to: ana, data: { text: n + k } }),
      ),
    );
    await room.advance('10s');
  }
  await room.advance('6m');
  const [mail, ...others] = await room.sent();
  expect([mail.subject, others]).toEqual(['60 new', []]);
  expect(
    mail.text
      .split('\n')[0]
      .split(' ')
      .map(Number)
      .sort((a, b) => a - b),
  ).toEqual(Array.from({ length: 50 }, (_, n) => n + 10));

  const { status, reason, decisions } = await room.evidence('0');
  expect([status, reason]).toEqual(['skipped', 'digested']);
  expect(await room.get(`/v1/notifications/${decisions[0].detail}`)).toMatchObject({
    type: 'window',
    status: 'delivered',
    digest_items: 60,
  });
  expect((await room.act('0', 'retry')).status).toBe(409);
});

test('an item that comes once the digest is due begins the next, and a repeated item counts once', async () => {
  const room = await start(stack);
  for (const _ of [1, 2]) await room.emit('like', ana, { text: 'a' }, { event_id: 'first' });
  await room.fault('ses', 'error_after_accept');
  await room.advance('5m');
  await room.emit('like', ana, { text: 'b' });
  await room.advance('6m');
  expect((await room.sent()).map(({ subject, text }) => `${subject} ${text[0]}`)).toEqual([
    '1 new a',
    '1 new b',
  ]);
});

test('groupBy makes one digest for each value, and for each address', async () => {
  const room = await start(stack);
  for (const [post, email] of [
    ['p1', 'old'],
    ['p2', 'old'],
    ['p1', 'new'],
  ])
    await room.emit('grouped', user('ana', { email: `${email}@example.com` }), { post, text: 't' });
  await room.advance('6m');
  expect((await room.sent()).map(({ subject, to }) => `${subject} ${to}`).sort()).toEqual([
    '1 new on p1 new@example.com',
    '1 new on p1 old@example.com',
    '1 new on p2 old@example.com',
  ]);
});

test("the first three a day go at once, and the rest at seven in the user's morning", async () => {
  const room = await start(stack, { now: '2027-03-01T21:50:00+09:00' });
  for (let n = 0; n < 4; n++)
    await room.emit('reply', { ...ana, time_zone: 'Asia/Seoul' }, { text: n });
  await room.advance('20m');
  await room.emit('reply', { ...ana, time_zone: 'Asia/Seoul' }, { text: 'at night' });
  await room.advance('9h');
  expect(await subjects(room)).toEqual(['reply', 'reply', 'reply', '2 new']);
  expect((await room.sent())[3].at).toBe('2027-03-01T22:00:00.000Z');
});

test('a weekly digest is due on its day, at its local time across a clock change', async () => {
  const room = await start(stack, { now: '2027-03-10T12:00:00Z' });
  await room.emit('news', { ...ana, time_zone: 'America/New_York' }, { text: 't' });
  expect(await room.all('/v1/notifications?status=deferred')).toMatchObject([
    { type: 'weekly', due_at: '2027-03-15T13:30:00.000Z' },
  ]);
});

test('an opt-out stops a digest that is collecting, and later items', async () => {
  const room = await start(stack);
  await room.emit('like', ana, { text: 't' });
  await room.choose(ana, { topics: { news: { email: false } } });
  expect(await room.outcomes(await room.emit('like', ana, { text: 't' }))).toEqual([
    'skipped/unsubscribed',
  ]);
  await room.advance('10m');
  expect(await room.sent()).toEqual([]);
});

test('an item that its digest could not print is refused, and does not spoil the digest', async () => {
  const room = await start(stack);
  expect(await room.post({ event_id: 'e', event_type: 'like', to: ana })).toMatchObject({
    status: 422,
    body: { detail: expect.stringContaining('item.data.text') },
  });
});

test('a user listed at two addresses gets a digest at each, with the item once', async () => {
  const room = await start(stack);
  await room.emit('like', [ana, { ...ana, email: 'work@example.com' }], { text: 't' });
  await room.advance('6m');
  expect((await room.sent()).map(({ subject, to }) => `${subject} ${to}`).sort()).toEqual([
    '1 new ana@example.com',
    '1 new work@example.com',
  ]);
});

test('a key that recurs after its retention begins a new digest, although the old one is still retained', async () => {
  const room = await start(stack);
  for (const _ of [1, 2]) {
    await room.emit('brief', ana, { text: 't' }, { event_id: 'same' });
    await room.advance('11m');
  }
  expect(await subjects(room)).toEqual(['1 new', '1 new']);
});
