// What came by a list goes only to those who are still on one of its event's lists.

import { defineRule, skip } from '../rule.ts';

export const leftList = defineRule({
  checkEvenInDigest: ({ hasLeftLists }) => (hasLeftLists ? skip('left_list') : undefined),

  explain: {
    left_list: ({ evidence }) =>
      `they are no longer on the list ${evidence.list}, or on any other of the event's`,
  },
});
