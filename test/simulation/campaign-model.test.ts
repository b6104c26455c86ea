import { Random } from '../../sandbox/random.ts';
import { pausedAfter } from './campaign-model.ts';

const hundred = (multiple) => {
  const chance = new Random('1');
  return Array.from({ length: 100 }, () => pausedAfter(chance, 20_000, 0.01, multiple));
};

test('of a hundred ordinary campaigns, at most one pauses', () => {
  expect(hundred(1).filter(Boolean).length).toBeLessThanOrEqual(1);
});

test('of a hundred with twice the usual unsubscribes, nearly all pause before half has gone', () => {
  const after = hundred(2);
  expect(after.filter((sent) => sent < 10_000).length).toBeGreaterThanOrEqual(98);
});
