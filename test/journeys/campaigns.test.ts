import { stackOf, start, user } from './room.ts';

const stack = stackOf();
const people = (count, name = 'u') => Array.from({ length: count }, (_, n) => user(`${name}${n}`));
const bouncing = (count, name) =>
  Array.from({ length: count }, (_, n) => ({
    email: `bounce+${name}${n}@simulator.amazonses.com`,
  }));
const path = `/v1/campaigns/${encodeURIComponent('2027/spring')}`;
const launch = (room, to, type = 'marketing') =>
  room.emit(type, to, {}, { campaign: '2027/spring' });

test('counts are live, and right although every stream record comes twice', async () => {
  const room = await start(stack);
  room.cloud.world.weather.streamCopies = () => [0, 0];
  expect((await room.call('GET', path)).status).toBe(404);
  await launch(room, [...people(20), ...bouncing(1, 'b'), { user_id: 'nobody' }]);
  expect(await room.get(path)).toMatchObject({
    status: 'running',
    reason: null,
    counts: { sent: 21, skipped: 1 },
  });
  await room.advance('5s');
  const [listed] = await room.all('/v1/campaigns');
  expect([listed.campaign, listed.counts]).toEqual([
    '2027/spring',
    { delivered: 20, bounced: 1, skipped: 1 },
  ]);
});

test('a pause stops a campaign part-way and nothing else, costs nothing while it lasts, and a resume sends the rest', async () => {
  const room = await start(stack, { ses: { rate: 14 } });
  await launch(room, people(100));
  await room.advance('2s');
  await room.ok('POST', `${path}/pause`);
  await room.advance('5s');
  const sent = (await room.sent()).length;
  await room.advance('1m');
  let looks = 0;
  room.onCall(({ caller }) => caller.includes('Lanemarketing') && ++looks < 0, {});
  await room.advance('30m');
  expect(looks).toBe(0);
  expect(await room.get(path)).toMatchObject({
    status: 'paused',
    reason: 'operator',
    counts: { delivered: sent, deferred: 100 - sent },
  });
  expect(await room.outcomes(await room.emit('marketing', user('other')))).toEqual(['sent']);

  await room.ok('POST', `${path}/resume`);
  await room.advance('2m');
  expect((await room.get(path)).counts).toEqual({ delivered: 100 });
  await room.advance('12m');
  expect([...room.cloud.dynamodb.tables[0].items.values()].filter((row) => row.dueKey)).toEqual([]);
});

test('a pause holds before the first event, and a cancel closes what waits and is final', async () => {
  const room = await start(stack);
  await room.ok('POST', `${path}/pause`);
  const id = await launch(room, people(2));
  expect(await room.outcomes(id)).toEqual(Array(2).fill('deferred/campaign_paused'));
  await room.ok('POST', `${path}/cancel`);
  await room.advance('1m');
  expect([
    ...(await room.outcomes(id)),
    ...(await room.outcomes(await launch(room, user('late')))),
  ]).toEqual(Array(3).fill('skipped/cancelled'));
  expect((await room.call('POST', `${path}/resume`)).status).toBe(409);
});

test('mail that expires during a pause is closed', async () => {
  const room = await start(stack);
  await room.ok('POST', `${path}/pause`);
  const id = await room.emit(
    'transactional',
    user('ana'),
    {},
    { campaign: '2027/spring', timestamp: '2027-02-26T12:05:00Z' },
  );
  await room.advance('6m');
  expect(await room.outcomes(id)).toEqual(['failed/expired']);
});

test('bounces pause it, on the bus and with an alarm; security mail still goes; and a resume needs new evidence', async () => {
  const room = await start(stack);
  await launch(room, bouncing(3, 'a'));
  await room.advance('5s');
  expect((await room.get(path)).status).toBe('running');
  const { weather } = room.cloud.world;
  weather.receiptCopies = () => [60_000];
  await launch(room, bouncing(10, 'late'));
  weather.receiptCopies = () => [0];
  await launch(room, bouncing(3, 'b'));
  await room.advance('5s');
  expect(await room.get(path)).toMatchObject({
    status: 'paused',
    reason: 'bounce_rate',
    inputs: { sent: 16, limit: 0.04 },
  });
  expect((await room.outcomesOnBus()).filter(({ is }) => is === 'campaign.paused')).toMatchObject([
    { campaign: '2027/spring', reason: 'bounce_rate' },
  ]);
  expect(await room.alarms()).toEqual(['Held']);
  expect(await room.outcomes(await launch(room, user('ana'), 'security'))).toEqual(['sent']);

  await room.ok('POST', `${path}/resume`);
  await launch(room, bouncing(1, 'd'));
  await room.advance('2m');
  expect(await room.get(path)).toMatchObject({
    status: 'running',
    reactions: { sent: 1, bounced: 1 },
  });
});

test('unsubscribes pause it against the baseline of earlier mail, and those from before a resume do not pause it again', async () => {
  const room = await start(stack);
  await room.emit('marketing', people(10, 'earlier'));
  await room.oneClick((await room.sent())[0]);
  await room.advance();
  await launch(room, people(40));
  const mails = (await room.sent()).slice(10);
  for (const mail of mails.slice(0, 8)) await room.oneClick(mail);
  await room.advance();
  expect(await room.get(path)).toMatchObject({
    status: 'paused',
    reason: 'unsubscribe_rate',
    baseline: { sent: 10, unsubscribed: 1 },
  });

  await room.ok('POST', `${path}/resume`);
  await launch(room, people(5, 'more'));
  for (const mail of mails.slice(8)) await room.oneClick(mail);
  await room.advance();
  expect(await room.get(path)).toMatchObject({
    status: 'running',
    reactions: { sent: 5, unsubscribed: 0 },
  });
});

test("mail that SES's own list stops does not count against a campaign", async () => {
  const room = await start(stack);
  for (const { email } of people(8)) room.cloud.ses.listed.set(email, 'COMPLAINT');
  await launch(room, people(8));
  await room.advance('5s');
  expect(await room.get(path)).toMatchObject({
    status: 'running',
    counts: { complained: 8 },
    reactions: { complained: 0 },
  });
});
