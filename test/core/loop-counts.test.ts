import { HOUR, MINUTE, SECOND } from '../../base/time.ts';
import { countOf, withCounted } from '../../core/policy/loop-counts.ts';

const type = { name: 'order', loopLimit: 20, loopsIfIdentical: true };

function counting(messages) {
  return messages.reduce(
    (counts, [at, fingerprint], n) =>
      withCounted(counts, { type, notification: { id: `ntf_${n}` }, fingerprint }, at),
    { counters: [], latest: [] },
  );
}

test('a loop is still counted after a thousand other messages', () => {
  const others = Array.from({ length: 1000 }, (_, n) => [MINUTE, `other${n}`]);
  const counts = counting([[0, 'loop'], [0, 'loop'], ...others, [2 * MINUTE, 'loop']]);
  expect([
    countOf(counts, type, 'loop', 3 * MINUTE),
    countOf(counts, type, undefined, 3 * MINUTE),
  ]).toEqual([3, 1003]);
});

test('a message stops counting after an hour', () => {
  const counts = counting([
    [0, 'a'],
    [10 * MINUTE, 'a'],
  ]);
  expect([HOUR - 1, HOUR, 2 * HOUR].map((now) => countOf(counts, type, 'a', now))).toEqual([
    2, 1, 0,
  ]);
});

test('10,000 messages in two hours fit in 8 KB', () => {
  const counts = counting(
    Array.from({ length: 10_000 }, (_, n) => [n * 0.72 * SECOND, `print${n}`]),
  );
  expect(JSON.stringify(counts).length).toBeLessThan(8000);
});
