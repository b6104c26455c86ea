// Outcomes and campaigns' counts come from the stream, and must come to the same without it.
import { emailType, FOR_GOOD, PLAIN, stackOf, start, user } from './room.ts';

const types = { ...PLAIN, refund: emailType('refund', 'transactional', { approval: 'required' }) };
const stack = stackOf(types, { webhook: 'https://crm.example.com/hook' });
const ana = user('ana');
const spring = { campaign: 'spring' };

const DENIED = { before: { status: 403, code: 'AccessDenied' } };
const LOSSES = [
  ['is lost', (room) => room.fault('stream', 'drop', FOR_GOOD)],
  [
    'is given up on',
    (room) => room.onCall(({ caller }) => caller.includes('Relay'), DENIED, FOR_GOOD),
  ],
];

const hookCalls = async (room) =>
  (await room.sent())
    .filter(({ channel }) => channel === 'webhook')
    .map(({ text }) => JSON.parse(text).event_type);
const owedRows = (room) =>
  [...room.cloud.dynamodb.tables[0].items.values()].filter(({ sk }) => sk.S === 'outcome');

describe.each(LOSSES)('when every stream record %s', (_, lose) => {
  test('each kind of outcome still reaches the bus and the webhook, once, and raises its alarm', async () => {
    const room = await start(stack);
    await room.emit('marketing', ana);
    await lose(room);
    await room.oneClick((await room.sent())[0]);
    await room.emit('refund', ana);
    await room.ok('POST', '/v1/campaigns/spring/pause');
    await room.fault('ses', 'reject');
    await room.emit('security', ana);
    await room.advance('3m');
    expect(await room.alarms()).toEqual(expect.arrayContaining(['Held', 'Unsent']));
    await room.advance('10m');
    const all = [
      'campaign.paused',
      'notification.failed',
      'notification.held',
      'user.unsubscribed',
    ];
    expect((await room.outcomesOnBus()).map(({ is }) => is).sort()).toEqual(all);
    expect((await hookCalls(room)).sort()).toEqual(all);
    expect(owedRows(room)).toEqual([]);
  });

  test("a campaign's counts are right once it has been quiet for ten minutes, and again after a late change", async () => {
    const room = await start(stack);
    await lose(room);
    const to = [
      ana,
      user('ben'),
      { user_id: 'nobody' },
      { email: 'bounce@simulator.amazonses.com' },
    ];
    await room.emit('marketing', to, {}, spring);
    await room.advance('4m');
    await room.oneClick((await room.sentTo(ana))[0]);
    await room.advance('11m');
    expect(await room.get('/v1/campaigns/spring')).toMatchObject({
      counts: { delivered: 2, skipped: 1, bounced: 1 },
      reactions: { sent: 3, bounced: 1, unsubscribed: 1 },
    });
    await room.emit('marketing', user('cy'), {}, spring);
    await room.advance('15m');
    expect((await room.get('/v1/campaigns/spring')).counts).toEqual({
      delivered: 3,
      skipped: 1,
      bounced: 1,
    });
  });
});

test('with the stream working, an outcome is published once, at once, and is then no longer owed', async () => {
  const room = await start(stack);
  await room.emit('refund', ana);
  expect([(await room.outcomesOnBus()).length, owedRows(room)]).toEqual([1, []]);
  await room.advance('5m');
  expect(await room.outcomesOnBus()).toHaveLength(1);
});

test('an owed outcome does not wait for sweep to wake a backlog of mail', async () => {
  const room = await start(
    stackOf({ ...types, later: emailType('later', 'transactional', { delay: '1h' }) }),
  );
  const readers = Array.from({ length: 100 }, (_, n) => user(`u${n}`));
  for (let round = 0; round < 3; round++) await room.emit('later', readers, { round });
  await room.advance('58m');
  await room.fault('stream', 'drop', FOR_GOOD);
  await room.emit('refund', ana);
  const calls = [];
  room.onCall(({ caller, operation }) => caller.includes('Sweep') && void calls.push(operation));
  room.cloud.world.weather.latency = () => 100;
  await room.advance('3m');
  expect(calls).toContain('PutEvents');
  expect(calls.indexOf('PutEvents')).toBeLessThan(calls.lastIndexOf('SendMessageBatch'));
});

test('a stream record that comes after the recount does not leave the counts too high', async () => {
  const room = await start(stack);
  room.cloud.world.weather.streamCopies = () => [30 * 60_000];
  await room.emit('marketing', ana, {}, spring);
  await room.advance('50m');
  expect((await room.get('/v1/campaigns/spring')).counts).toEqual({ delivered: 1 });
});

test('a recount that is too long for one sweep goes on in the next', async () => {
  const room = await start(stack);
  await room.fault('stream', 'drop', FOR_GOOD);
  await room.emit(
    'marketing',
    Array.from({ length: 40 }, (_, n) => user(`u${n}`)),
    {},
    spring,
  );
  await room.advance('5m');
  room.cloud.world.weather.latency = (service) => (service === 'dynamodb' ? 1500 : 0);
  const isUnderWay = () =>
    [...room.cloud.dynamodb.tables[0].items.values()].some(({ progress }) => progress);
  const seen = [];
  for (let minutes = 0; minutes < 16; minutes++) {
    await room.advance('1m');
    seen.push(isUnderWay());
  }
  expect(seen).toContain(true);
  expect([isUnderWay(), (await room.get('/v1/campaigns/spring')).counts]).toEqual([
    false,
    { delivered: 40 },
  ]);
});

test("one user's dead device or broken endpoint raises no alarm, and the outcome webhook's failure does", async () => {
  const channels = { push: { title: 'Hi' }, webhook: { data: { a: 'b' } } };
  const room = await start(stackOf({ note: emailType('note', 'transactional', { channels }) }));
  await room.ok('POST', '/v1/users/ana/devices', { kind: 'fcm', token: 'gone' });
  await room.ok('POST', '/v1/users/ana/devices', {
    kind: 'webhook',
    url: 'https://example.com/status/404',
  });
  expect(await room.outcomes(await room.emit('note', ana))).toEqual(
    Array(2).fill('failed/provider_rejected'),
  );
  expect(await room.alarms()).toEqual([]);

  const other = await start(stackOf(PLAIN, { webhook: 'https://crm.example.com/status/404' }));
  await other.choose(ana, { channels: { email: false } });
  await other.advance();
  expect(await other.alarms()).toEqual(['Unsent']);
});
