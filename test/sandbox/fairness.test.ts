import { Fairness } from '../../sandbox/aws/sqs-fairness.ts';

/** A queue whose messages are named after their groups, as `a1` is in `a`. `-` has none. */
function queue() {
  const fairness = new Fairness();
  const groupOf = (id) => (id[0] === '-' ? undefined : id[0]);
  let now = 0;
  let made = 0;
  return {
    send(group, count = 1) {
      for (let n = 0; n < count; n++) fairness.show(`${group}${made++}`, groupOf(group), now);
    },
    receive(count) {
      const taken = [];
      for (const id of fairness.inOrder(now)) {
        if (taken.length === count) break;
        fairness.take(id);
        fairness.fly(id, groupOf(id), now);
        taken.push(id);
      }
      return taken;
    },
    finish(ids, after = 0) {
      now += after;
      for (const id of ids) fairness.land(id, now);
    },
  };
}
const groups = (ids) => ids.map((id) => id[0]).join('');

test('a group is noisy from 30 in flight', () => {
  const { send, receive } = queue();
  send('a', 100);
  send('b');
  send('-');
  expect(groups(receive(33))).toBe(`${'a'.repeat(30)}b-a`);
});

test('a group is noisy with over a tenth of the recent processing time', () => {
  const { send, receive, finish } = queue();
  send('a', 100);
  finish(receive(10), 1000);
  send('b', 2);
  expect(groups(receive(3))).toBe('bba');
});

test('of two noisy groups, the one with fewer in flight is served first', () => {
  const { send, receive, finish } = queue();
  for (const group of 'abab') send(group);
  send('a', 20);
  finish(receive(4), 1000);
  receive(3);
  send('b', 20);
  expect(groups(receive(3))).toBe('bbb');
});

test.each([
  ['its backlog is gone', 1, 61_000],
  ['it has had nothing in flight for five minutes', 5, 300_000],
])('a group is quiet again once %s', (_, backlog, wait) => {
  const { send, receive, finish } = queue();
  send('a', 1 + backlog);
  finish(receive(1), 1000);
  finish(receive(1));
  finish([], wait);
  send('a');
  receive(0);
  send('b');
  expect(groups(receive(1))).toBe('a');
});

test('messages with no group keep their order', () => {
  const { send, receive, finish } = queue();
  send('-', 50);
  finish(receive(40), 1000);
  send('b');
  expect(groups(receive(11))).toBe('----------b');
});
