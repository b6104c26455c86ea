import { emailType, LOST_BEFORE, NOW, PLAIN, stackOf, start, user } from './room.ts';

const stack = stackOf({
  ...PLAIN,
  once: emailType('once', 'security', { retries: [] }),
  patient: emailType('patient', 'transactional', { retries: ['30m'] }),
});
const ana = user('ana');

const seconds = (time) => (Date.parse(time) - Date.parse(NOW)) / 1000;

describe.each(['security', 'transactional', 'marketing'])('%s mail', (klass) => {
  // Well past the latest time at which the class sends again.
  const longEnough = { security: '10m', transactional: '20m', marketing: '70m' }[klass];

  test.each(['error_after_accept', 'timeout_after_accept', 'crash_after_accept'])(
    'is settled by its receipt after %s',
    async (mode) => {
      const room = await start(stack);
      await room.fault('ses', mode);
      const id = await room.emit(klass, ana);
      await room.advance(longEnough);
      const [mail, ...others] = await room.sent();
      expect(others).toEqual([]);
      expect(await room.evidence(id)).toMatchObject({
        status: 'delivered',
        provider_message_id: mail.message_id,
        attempts: [{ outcome: 'unknown' }],
      });
    },
  );

  test.each(['error_before_accept', 'timeout_before_accept', 'crash_before_accept'])(
    'is sent again, when its class allows, after %s',
    async (mode) => {
      const room = await start(stack);
      await room.fault('ses', mode);
      const id = await room.emit(klass, ana);
      await room.advance(longEnough);
      const [mail, ...others] = await room.sentTo(ana);
      expect(others).toEqual([]);
      const [least, most] = {
        security: [30, 31],
        transactional: [300, 480],
        marketing: [3600, 3660],
      }[klass];
      expect(seconds(mail.at)).toBeGreaterThanOrEqual(least);
      expect(seconds(mail.at)).toBeLessThanOrEqual(most);
      expect(room.probes()).toHaveLength(1);
      expect(await room.evidence(id)).toMatchObject({
        status: 'delivered',
        attempts: [{ outcome: 'unknown' }, { outcome: 'accepted' }],
        decisions: expect.arrayContaining([expect.objectContaining({ verdict: 'send_again' })]),
      });
    },
  );
});

test('a 200 whose body is cut off is an unknown outcome', async () => {
  const room = await start(stack);
  room.onCall(({ operation }) => operation === 'SendEmail', { after: 'cut' });
  expect(await room.outcomes(await room.emit('transactional', ana))).toEqual(['unknown']);
});

test('receipts that are 40 minutes behind are waited for', async () => {
  const room = await start(stack);
  room.cloud.world.weather.receiptCopies = () => [40 * 60_000];
  await room.fault('ses', 'error_after_accept');
  const id = await room.emit('transactional', ana);
  await room.advance('2h');
  expect(await room.sentTo(ana)).toHaveLength(1);
  expect(await room.outcomes(id)).toEqual(['delivered']);
});

test('with the feed dead, transactional mail goes again after an hour and bulk mail ends unconfirmed after six', async () => {
  const room = await start(stack);
  await room.fault('receipts', 'drop', 1000);
  room.failMail(LOST_BEFORE, 2);
  const ids = [await room.emit('transactional', ana), await room.emit('marketing', ana)];
  await room.advance('59m');
  expect(await room.sentTo(ana)).toEqual([]);
  await room.advance('3m');
  expect([await room.outcomes(ids[0]), await room.outcomes(ids[1])]).toEqual([
    ['sent'],
    ['unknown'],
  ]);
  await room.advance('302m');
  expect(await room.outcomes(ids[1])).toEqual(['unconfirmed/receipts_behind']);
  expect(room.probes()).toHaveLength(2);
});

test('a later probe does not vouch for a time when receipts were being lost', async () => {
  const room = await start(stack);
  await room.fault('receipts', 'drop', 4);
  await room.fault('ses', 'error_after_accept');
  const first = await room.emit('marketing', ana);
  await room.advance('10m');
  await room.fault('ses', 'error_before_accept');
  const second = await room.emit('marketing', user('ben'));
  await room.advance('6h');
  expect([await room.outcomes(first), await room.outcomes(second)]).toEqual([
    ['unconfirmed/receipts_behind'],
    ['delivered'],
  ]);
  expect(await room.sentTo(ana)).toHaveLength(1);
});

test('a probe that fails is sent again at the next look', async () => {
  const room = await start(stack);
  await room.fault('ses', 'error_before_accept', 3);
  await room.emit('transactional', ana);
  await room.advance('15m');
  expect(room.probes().map(({ at }) => seconds(at))).toEqual([150]);
  expect(await room.sentTo(ana)).toHaveLength(1);
});

test('it is never sent again sooner than its next retry step, nor with no step left', async () => {
  const room = await start(stack);
  room.failMail(LOST_BEFORE, 2);
  const [once] = [await room.emit('once', ana), await room.emit('patient', ana)];
  await room.advance('29m');
  expect(await room.sentTo(ana)).toEqual([]);
  await room.advance('3m');
  expect((await room.sentTo(ana)).map(({ subject }) => subject)).toEqual(['patient']);
  expect(await room.outcomes(once)).toEqual(['unconfirmed/retries_exhausted']);
});

test('a receipt still raises a notification that was closed as unconfirmed', async () => {
  const room = await start(stack);
  room.cloud.world.weather.receiptCopies = () => [400 * 60_000];
  await room.fault('ses', 'error_after_accept');
  const id = await room.emit('marketing', ana);
  await room.advance('370m');
  expect(await room.outcomes(id)).toEqual(['unconfirmed/receipts_behind']);
  await room.advance('35m');
  expect(await room.outcomes(id)).toEqual(['delivered']);
});

test('after five unknowns a lane makes one trial call every ten seconds, other lanes go on, and it recovers', async () => {
  const room = await start(stack);
  const calls = [];
  let down = true;
  room.onCall(
    ({ operation, caller }) => down && operation === 'SendEmail' && /Lanesecurity/.test(caller),
    () => calls.push(room.cloud.world.clock.now) && { before: 'reset' },
    1000,
  );
  const ids = [];
  for (let n = 0; n < 20; n++) ids.push(await room.emit('security', user(`u${n}`)));
  // Three mails, and the probes that followed the first two.
  expect(calls).toHaveLength(5);
  expect(await room.outcomes(ids[3])).toEqual(['deferred/provider_paused']);
  expect(await room.outcomes(await room.emit('transactional', ana))).toEqual(['sent']);
  expect(await room.alarms()).toEqual(['SendingPaused']);

  await room.advance('5m');
  expect(calls.length).toBeGreaterThan(10);
  expect(Math.min(...calls.slice(5).map((at, n) => at - calls[n + 4]))).toBeGreaterThanOrEqual(
    10_000,
  );
  down = false;
  await room.advance('15m');
  expect(await room.sent()).toHaveLength(21);
  expect((await room.state()).dead_letters).toBe(0);
});
