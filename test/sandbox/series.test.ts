import { DAY, HOUR, MINUTE } from '../../base/time.ts';
import { Series } from '../../sandbox/aws/series.ts';

test('a series gives each statistic of a period, and nothing for one with no data', () => {
  const series = new Series();
  for (let value = 1; value <= 100; value++) series.add(value * 1000, value);
  const read = (statistic) => series.read(statistic, 0, 2 * MINUTE);
  expect(['Sum', 'Average', 'Maximum', 'SampleCount', 'p95', 'p99'].map(read)).toEqual([
    5050, 50.5, 100, 100, 95, 99,
  ]);
  expect(series.read('Maximum', 0, MINUTE)).toBe(59);
  expect(series.read('Sum', 2 * MINUTE, 3 * MINUTE)).toBeUndefined();
});

test('it forgets minutes after three days, and hours after 93', () => {
  const series = new Series();
  const first = () => [MINUTE, HOUR].map((period) => series.read('Sum', 0, period));
  series.add(0, 7);
  series.add(4 * DAY, 1);
  expect(first()).toEqual([undefined, 7]);
  series.add(94 * DAY, 1);
  expect(first()).toEqual([undefined, undefined]);
});
