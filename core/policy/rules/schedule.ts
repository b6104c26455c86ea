// Nothing goes before its `send_at`, its `delay` or its digest's time.

import * as v from 'valibot';
import { described } from '../../../base/shape.ts';
import { formatDuration } from '../../../base/words.ts';
import { Duration } from '../../catalog/fields.ts';
import { defer, defineRule } from '../rule.ts';

declare module '../../catalog/compiled.ts' {
  interface Type {
    delay?: number;
  }
}

export const schedule = defineRule({
  keys: { delay: described('How long after the event to send', v.optional(Duration)) },

  settings: ({ delay }) => ({ delay }),

  describe: ({ delay }) => ({ delay: delay === undefined ? undefined : formatDuration(delay) }),

  // A notification is made already waiting, so it is early only after an approval or a retry.
  // This comes before the rules about the recipient, since those must be asked on the day.
  check({ notification: { notBefore = 0 }, now }) {
    return now < notBefore ? defer('scheduled', notBefore) : undefined;
  },

  explain: {
    scheduled({ detail, evidence }) {
      if (evidence.digest_items !== null) return 'the digest is still collecting';
      if (detail === 'unless_read') return 'they may yet read it in their inbox';
      return "the event's send_at or the type's delay sets a later time";
    },
  },
});
