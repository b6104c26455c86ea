// A user does not get one type twice, from one campaign, within its window.

import { described } from '../../../base/shape.ts';
import { HOUR, iso, SECOND } from '../../../base/time.ts';
import { formatDuration, spanInWords, timeInWords } from '../../../base/words.ts';
import { namesOf } from '../../catalog/compiled.ts';
import { needsChannels } from '../../catalog/fault.ts';
import { Duration, orOff } from '../../catalog/fields.ts';
import type { Class } from '../../notification/classes.ts';
import { defineRule, pass, skip } from '../rule.ts';
import type { Slot } from '../slots.ts';
import { othersWithin, slotFor } from '../slots.ts';

declare module '../../catalog/compiled.ts' {
  interface Type {
    repeatWindow?: number;
  }
}

const DEFAULTS: Partial<Record<Class, number>> = { marketing: 6 * HOUR };

export const repeatWindow = defineRule({
  keys: {
    repeatWindow: described(
      'How long before a user may get this type again; or false',
      orOff(Duration),
    ),
  },

  settings: (entry) => ({
    repeatWindow: (entry.repeatWindow ?? DEFAULTS[entry.class]) || undefined,
  }),

  keyChecks: (entry) => [needsChannels(entry, 'repeatWindow')],

  describe: (type) => ({
    repeatWindow: type.repeatWindow ? formatDuration(type.repeatWindow) : undefined,
  }),

  check({ type, slots, notification, now }) {
    if (!type.repeatWindow) return undefined;
    const own = slotFor(notification, '', now);
    // One event's mails to a user's several addresses do not repeat each other.
    const isRepeated = (slot: Slot): boolean =>
      namesOf(type).includes(slot.type) &&
      slot.campaign === own.campaign &&
      slot.event !== own.event;
    const last = othersWithin(slots, notification, type.repeatWindow, now).findLast(isRepeated);
    const inputs = {
      repeat_seconds: type.repeatWindow / SECOND,
      last_sent_at: last && iso(last.at),
    };
    return last ? skip('repeat_window', inputs) : pass(inputs);
  },

  explain: {
    repeat_window: ({ inputs }) =>
      `the same type went to them at ${timeInWords(inputs.last_sent_at)}, ` +
      `and may not repeat within ${spanInWords(inputs.repeat_seconds)}`,
  },

  explainPass({ repeat_seconds }) {
    return repeat_seconds ? `it was no repeat within ${spanInWords(repeat_seconds)}` : undefined;
  },
});
