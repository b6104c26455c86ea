import { NO_REACTIONS, reasonToPause } from '../../core/policy/campaign.ts';

const WEEK = { sent: 100_000, unsubscribed: 500 };
const reason = (reactions, baseline = WEEK) =>
  reasonToPause({ ...NO_REACTIONS, ...reactions }, baseline)?.reason;

test.each([
  [{ sent: 10, unsubscribed: 4 }, undefined],
  [{ sent: 10, unsubscribed: 5 }, 'unsubscribe_rate'],
  [{ sent: 1000, unsubscribed: 10 }, undefined],
  [{ sent: 10_000, unsubscribed: 100 }, 'unsubscribe_rate'],
  [{ sent: 1_000_000, unsubscribed: 6400 }, undefined],
  [{ sent: 1_000_000, unsubscribed: 6500 }, 'unsubscribe_rate'],
  [{ sent: 10_000, bounced: 399 }, undefined],
  [{ sent: 10_000, bounced: 400 }, 'bounce_rate'],
  [{ sent: 1000, complained: 2 }, undefined],
  [{ sent: 200_000, complained: 160 }, 'complaint_rate'],
])('%j gives %s', (reactions, expected) => {
  expect(reason(reactions)).toBe(expected);
});

test('a week with little or no mail counts as 1 %, and one with no unsubscribes does not make the first a reason', () => {
  const thin = { sent: 999, unsubscribed: 0 };
  expect([
    reason({ sent: 100_000, unsubscribed: 1200 }, thin),
    reason({ sent: 100_000, unsubscribed: 1300 }, thin),
  ]).toEqual([undefined, 'unsubscribe_rate']);
  expect(reason({ sent: 2000, unsubscribed: 4 }, { sent: 1000, unsubscribed: 0 })).toBeUndefined();
});
