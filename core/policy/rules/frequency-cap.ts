// A user gets only so many messages of a class, on a channel, in a period.

import * as v from 'valibot';
import { described } from '../../../base/shape.ts';
import { DAY, SECOND } from '../../../base/time.ts';
import { formatDuration, spanInWords } from '../../../base/words.ts';
import type { Entry } from '../../catalog/entry.ts';
import { needsChannels } from '../../catalog/fault.ts';
import { Count, Duration, orOff } from '../../catalog/fields.ts';
import type { Decision, Inputs } from '../../notification/model.ts';
import { doubtsOf } from '../../sending/doubt.ts';
import type { RuleFacts } from '../facts.ts';
import { defineRule, pass, skip } from '../rule.ts';
import { othersWithin } from '../slots.ts';

interface Cap {
  limit: number;
  per: number;
  /** It applies only to a message that has a digest to go into, so it drops nothing. */
  onlyOverflows?: true;
}

declare module '../../catalog/compiled.ts' {
  interface Type {
    cap?: Cap;
  }
}

const Cap = v.strictObject({
  limit: described('How many may be sent', Count),
  per: described('In how long, such as 24h', Duration),
});

function defaultCap(entry: Entry): Cap | undefined {
  if (entry.class === 'marketing') return { limit: 2, per: DAY };
  const hasDigest = entry.class === 'digest' && entry.into !== undefined;
  return hasDigest ? { limit: 3, per: DAY, onlyOverflows: true } : undefined;
}

export const frequencyCap = defineRule({
  keys: {
    frequencyCap: described('How much a user may be sent in a period; or false', orOff(Cap)),
  },

  settings: (entry) => ({ cap: (entry.frequencyCap ?? defaultCap(entry)) || undefined }),

  keyChecks: (entry) => [
    {
      key: 'frequencyCap',
      fails: entry.class === 'security' && Boolean(entry.frequencyCap),
      cause: 'is not allowed for security mail.',
    },
    needsChannels(entry, 'frequencyCap'),
  ],

  describe({ cap, channels }) {
    // A type with no channels sends nothing by itself, so its default cap never applies.
    const applies = cap !== undefined && Object.keys(channels).length > 0;
    return { frequencyCap: applies ? `${cap.limit} per ${formatDuration(cap.per)}` : undefined };
  },

  check: checkCap,

  explain: {
    frequency_cap: ({ inputs }) => `the frequency cap was reached: ${capInWords(inputs)}`,
  },

  explainPass: (inputs) => (inputs.cap ? capInWords(inputs) : undefined),
});

export function checkCap(facts: RuleFacts): Decision | undefined {
  const { type, slots, notification, now } = facts;
  const { cap } = type;
  if (!cap || (cap.onlyOverflows && !canOverflow(facts))) return undefined;
  // A message that may have gone has its place in the count already.
  if (doubtsOf(notification).some(({ at }) => at > now - cap.per)) return undefined;

  const used = othersWithin(slots, notification, cap.per, now).length;
  const inputs = { cap: cap.limit, cap_seconds: cap.per / SECOND, cap_used: used };
  return used < cap.limit ? pass(inputs) : skip('frequency_cap', inputs);
}

/** Of a message to several devices, only the first device's notification goes into the digest. */
export const canOverflow = ({ type, notification }: RuleFacts): boolean =>
  type.digestChannels?.[notification.channel] !== undefined && !notification.parent;

export const capInWords = ({ cap, cap_seconds, cap_used }: Inputs): string =>
  `they had had ${cap_used} of the ${cap} allowed in ${spanInWords(cap_seconds)}`;
