import { bounce, emailType, FOR_GOOD, PLAIN, stackOf, start, tagged } from './room.ts';

const types = {
  alert: emailType('alert', 'security', { channels: { push: { title: 'Alert' } } }),
  ...PLAIN,
  later: emailType('later', 'transactional', { delay: '30m', cancelKey: '{{ user.user_id }}' }),
  like: { event: 'like', class: 'digest', topic: 'news', into: 'likes', example: {} },
};
const digests = {
  likes: {
    when: { window: '30m' },
    topic: 'news',
    channels: { email: { subject: 'likes', text: 'x' } },
  },
};
const stack = stackOf(types, { catalog: { digests } });
const ana = { user_id: 'private-user', email: 'private-box@example.com' };
const data = { note: 'private-data' };
const path = `/v1/users/${ana.user_id}`;

const traces = (room) =>
  [...room.cloud.dynamodb.tables[0].items.values()]
    .map((row) => JSON.stringify(row))
    .filter((row) => /private-|p\*\*\*/.test(row));

async function history(room) {
  await room.ok('PATCH', path, { email: ana.email, name: 'private-name' });
  for (const type of ['marketing', 'later', 'like'])
    await room.emit(type, ana, data, { event_id: `private-${type}` });
  await room.choose(ana, { topics: { offers: { email: true } }, time_zone: 'Asia/Seoul' });
  await room.advance('5s');
  return (await room.sent())[0];
}

test('an export has the profile, choices, history, suppressions, evidence and data', async () => {
  const room = await start(stack);
  await history(room);
  await room.sns(bounce(ana.email));
  const all = await room.get(`${path}/export`);
  expect(all).toMatchObject({
    profile: { name: 'private-name' },
    preferences: { topics: { offers: { email: true } }, time_zone: 'Asia/Seoul' },
    preference_history: [{ via: 'api' }],
    suppressions: [{ address: ana.email, reason: 'hard_bounce' }],
    next_cursor: null,
  });
  expect(all.notifications.map(({ type }) => type).sort()).toEqual([
    'later',
    'like',
    'likes',
    'marketing',
  ]);
  expect(all.notifications.find(({ type }) => type === 'later').content.data).toEqual(data);
});

test('erasure cancels open work and leaves no trace, but the opt-out and the suppression still hold', async () => {
  const room = await start(stack);
  await room.oneClick(await history(room));
  await room.sns(bounce(ana.email));
  await room.emit('transactional', { user_id: 'ben', email: 'ben@example.com' });
  expect((await room.call('DELETE', path)).status).toBe(204);
  expect(traces(room)).toEqual([]);
  expect(await room.get(`${path}/export`)).toMatchObject({
    profile: null,
    preferences: { topics: { news: { email: false } } },
    preference_history: [],
    notifications: [],
  });
  expect(await room.evidence('private-later')).toMatchObject({
    status: 'skipped',
    reason: 'cancelled',
    user_id: null,
    address: null,
  });
  expect(await room.all('/v1/suppressions')).toMatchObject([
    { address: null, reason: 'hard_bounce' },
  ]);
  expect(await room.all('/v1/notifications?user_id=ben')).toHaveLength(1);

  await room.advance('40m');
  expect(await room.sentTo(ana)).toHaveLength(1);
  expect(await room.outcomes(await room.emit('transactional', ana))).toEqual([
    'skipped/suppressed',
  ]);
  await room.ok('DELETE', `/v1/suppressions/${ana.email}`);
  expect(await room.outcomes(await room.emit('marketing', { email: ana.email }))).toEqual([
    'skipped/unsubscribed',
  ]);
  expect(await room.outcomes(await room.emit('transactional', ana))).toEqual(['sent']);
});

test('a redriven event, a repeat, a late bounce and an old link bring nothing back', async () => {
  const room = await start(stack);
  const mail = await history(room);
  await room.ok('DELETE', path);
  await room.advance('1h');
  for (const type of ['security', 'later', 'like'])
    await room.put(
      type,
      { event_id: 'redriven', to: ana, data },
      { Time: Date.parse('2027-03-01T12:00:00Z') / 1000 },
    );
  await room.emit('marketing', ana, data, { event_id: 'private-marketing' });
  await room.sns(bounce(ana.email, tagged(mail)));
  await room.oneClick(mail);
  await room.advance('5s');
  expect(traces(room)).toEqual([]);
  await room.advance('40m');
  expect(await room.sent()).toHaveLength(1);
  expect(await room.outcomes('redriven')).toEqual(Array(3).fill('skipped/cancelled'));
});

test('a worker in the middle of a send writes nothing back', async () => {
  const room = await start(stack);
  await room.fault('ses', 'timeout_before_accept');
  await room.emit('security', ana, data);
  await room.ok('DELETE', path);
  await room.advance('10m');
  expect([traces(room), await room.sent()]).toEqual([[], []]);
});

test('what a lagging index hid from the erasure is not sent, and sweep removes it', async () => {
  const room = await start(stack);
  room.cloud.world.weather.indexLag = () => 60_000;
  await history(room);
  await room.ok('DELETE', path);
  expect(traces(room)).not.toEqual([]);
  await room.advance('12m');
  expect(traces(room)).toEqual([]);
  await room.advance('30m');
  expect(await room.sent()).toHaveLength(1);
});

test('an item that joins a digest while the digest is being erased goes with it', async () => {
  const room = await start(stack);
  await room.emit('like', ana, data);
  // The second item's worker has read its facts. Its write lands while the eraser's rewrite of the
  // digest is held up.
  room.onCall(
    ({ input }) => JSON.stringify(input).includes('"items#') && Boolean(input.TransactItems),
    { before: 'hang' },
  );
  room.cloud.world.weather.indexLag = () => 60_000;
  await room.emit('like', ana, data);
  await room.advance('1s');
  room.onCall(({ input }) => input.Item?.erased && input.Item.total, { before: 'hang' });
  await room.ok('DELETE', path);
  await room.advance('12m');
  expect(traces(room)).toEqual([]);
});

test.each([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14])(
  'if the API dies %i calls after marking an erasure, sweep finishes it',
  async (calls) => {
    const room = await start(stack, { mayHaveDefects: true });
    await history(room);
    await room.ok('POST', `${path}/devices`, { kind: 'fcm', token: 'private-token' });
    let since = -1;
    room.onCall(
      ({ caller, input }) => {
        if (caller.includes('Api') && (since >= 0 || JSON.stringify(input).includes('hasRowsLeft')))
          since++;
        return since === calls;
      },
      { after: 'crash' },
    );
    expect((await room.call('DELETE', path)).status).toBeGreaterThanOrEqual(500);
    await room.advance('12m');
    expect(traces(room)).toEqual([]);
    await room.advance('25m');
    expect(await room.sent()).toHaveLength(1);
  },
);

test('a profile that is made after an erasure has answered is a new user, and sweep leaves it', async () => {
  const room = await start(stack);
  await room.ok('DELETE', path);
  await room.ok('PATCH', path, { name: 'New' });
  await room.advance('15m');
  expect(await room.get(path)).toMatchObject({ name: 'New' });
});

test('a former address stays suppressed, under its hash alone', async () => {
  const room = await start(stack);
  await room.ok('PATCH', path, { email: ana.email });
  await room.sns(bounce(ana.email));
  await room.ok('PATCH', path, { email: 'private-new@example.com' });
  await room.ok('DELETE', path);
  expect([traces(room), await room.suppressed()]).toEqual([[], [null]]);
  expect(await room.outcomes(await room.emit('transactional', { email: ana.email }))).toEqual([
    'skipped/suppressed',
  ]);
});

test.each([0, 60_000])(
  "mail with no user to the profile's address goes with it, and another user's stays, at an index lag of %i",
  async (lag) => {
    const room = await start(stack);
    room.cloud.world.weather.indexLag = () => lag;
    await room.ok('PATCH', path, { email: ana.email });
    const later = { send_at: '2027-03-01T12:05:00Z' };
    const guest = await room.emit('transactional', { email: ana.email }, data, later);
    await room.emit('like', { email: ana.email }, data);
    const others = await room.emit(
      'transactional',
      { user_id: 'ben', email: ana.email },
      {},
      later,
    );
    await room.ok('DELETE', path);
    await room.advance('35m');
    expect([await room.outcomes(guest), await room.outcomes(others)]).toEqual([
      ['skipped/cancelled'],
      ['delivered'],
    ]);
    expect([
      (await room.sent()).length,
      traces(room).filter((row) => row.includes(data.note)),
    ]).toEqual([1, []]);
  },
);

test('the content of an event that was dead-lettered before its notification was written goes too', async () => {
  const room = await start(stack);
  const isNotification = ({ operation, input }) =>
    operation !== 'BatchGetItem' && JSON.stringify(input).includes('"S":"notification"');
  room.onCall(isNotification, { before: { status: 400, code: 'OddError' } }, FOR_GOOD);
  await room.emit('transactional', ana, data);
  await room.advance('70m');
  expect([(await room.state()).dead_letters, traces(room).length]).toEqual([1, 1]);
  await room.ok('DELETE', path);
  expect(traces(room)).toEqual([]);
});

test.each(['org/devices/7', 'org/devices', 'org/preferences', `org/devices/${'0'.repeat(32)}`])(
  'the id %s, which ends like a route, is erased',
  async (user_id) => {
    const room = await start(stack);
    await room.emit('transactional', { ...ana, user_id }, data);
    await room.ok('DELETE', `/v1/users/${encodeURIComponent(user_id)}`);
    expect(traces(room)).toEqual([]);
  },
);

test('a path that is neither a device nor a known user is refused', async () => {
  expect((await (await start(stack)).call('DELETE', '/v1/users/org/devices/7')).status).toBe(404);
});
