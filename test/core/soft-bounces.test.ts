import fc from 'fast-check';
import { DAY } from '../../base/time.ts';
import { isBouncing, withBounce, withDelivery } from '../../core/people/soft-bounces.ts';

const bounce =
  (day, mail = `m${day}`) =>
  (record) =>
    withBounce(record, mail, day * DAY + 2, true);
const delivery =
  (day, mail = `m${day}`) =>
  (record) =>
    record && withDelivery(record, mail, day * DAY + 1);
const after = (receipts) => receipts.reduce((record, receipt) => receipt(record), undefined);
const onDays = (...days) => days.map((day) => bounce(day));

test.each([
  ['four days', onDays(1, 2, 3, 4), 5, false],
  ['twelve on one day', Array.from({ length: 12 }, (_, n) => bounce(1, `m${n}`)), 2, false],
  ['five days', onDays(1, 2, 3, 5, 9), 38, true],
  ['five days, 30 days after the last', onDays(1, 2, 3, 5, 9), 40, false],
  [
    'five days with a delivery between',
    [...onDays(1, 2), delivery(3, 'other'), ...onDays(4, 5, 6)],
    7,
    false,
  ],
  ['five days, and then a delivery', [...onDays(1, 2, 3, 4, 5), delivery(6)], 7, false],
  [
    'five days, and a late receipt for an earlier delivery',
    [...onDays(2, 3, 4, 5, 6), delivery(1)],
    7,
    true,
  ],
])('after %s', (_, receipts, day, expected) =>
  expect(isBouncing(after(receipts), day * DAY)).toBe(expected),
);

test('five mails that were each delivered and then failed suppress, in whatever order their receipts come', () => {
  const receipts = [1, 2, 3, 4, 5].flatMap((day) => [delivery(day), bounce(day)]);
  const orders = fc.shuffledSubarray(receipts, { minLength: receipts.length });
  fc.assert(
    fc.property(orders, (order) => isBouncing(after(order), 6 * DAY)),
    { seed: 1 },
  );
});

test('the record goes once enough mail has been delivered', () => {
  expect(after([bounce(1), ...[2, 3, 4, 5, 6, 7].map((day) => delivery(day))])).toBeUndefined();
});
