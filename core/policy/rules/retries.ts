// A notification has one attempt, and one more after each of its retry steps.

import * as v from 'valibot';
import { described } from '../../../base/shape.ts';
import { HOUR, MINUTE, SECOND } from '../../../base/time.ts';
import { counted, formatDuration } from '../../../base/words.ts';
import type { Channel } from '../../../channels/specs.ts';
import { channelSpec } from '../../../channels/specs.ts';
import type { Type } from '../../catalog/compiled.ts';
import { channelsIn } from '../../catalog/entry-channels.ts';
import { needsChannels } from '../../catalog/fault.ts';
import { Duration } from '../../catalog/fields.ts';
import type { Class } from '../../notification/classes.ts';
import { isBulk } from '../../notification/classes.ts';
import { spentAttempts } from '../../notification/status.ts';
import { defineRule, describeByChannel } from '../rule.ts';

declare module '../../catalog/compiled.ts' {
  interface Type {
    retries?: Partial<Record<Channel, number[]>>;
  }
}

export const PATIENT_STEPS = [MINUTE, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 12 * HOUR];
/** What buzzes a phone is worth little half a day later. */
const PROMPT_STEPS = [30 * SECOND, 2 * MINUTE, 10 * MINUTE, HOUR];
const BULK_STEPS = [5 * MINUTE, 30 * MINUTE, 2 * HOUR];
const SECURITY_STEPS = [2 * SECOND, 10 * SECOND, 30 * SECOND, 2 * MINUTE, 10 * MINUTE, HOUR];

function defaultSteps(klass: Class, channel: Channel): number[] {
  const style = channelSpec(channel).retries;
  if (style === 'patient') return PATIENT_STEPS;
  if (klass === 'security') return SECURITY_STEPS;
  if (isBulk(klass)) return BULK_STEPS;
  return style === 'prompt' ? PROMPT_STEPS : PATIENT_STEPS;
}

/** The wait before each further attempt. */
export const retrySteps = (type: Type, channel: Channel): number[] => type.retries?.[channel] ?? [];

export const retries = defineRule({
  keys: {
    retries: described(
      'The wait before each further attempt',
      v.optional(v.pipe(v.array(Duration), v.maxLength(20))),
    ),
  },
  digestKeys: ['retries'],

  settings(entry) {
    const steps = channelsIn(entry).map((channel) => [
      channel,
      entry.retries ?? defaultSteps(entry.class, channel),
    ]);
    return { retries: Object.fromEntries(steps) };
  },

  keyChecks: (entry) => [needsChannels(entry, 'retries')],

  describe: (type) => ({
    retries: describeByChannel(
      type,
      (channel) => retrySteps(type, channel).map(formatDuration).join(' ') || undefined,
    ),
  }),

  check({ notification, type }) {
    const isExhausted = spentAttempts(notification) > retrySteps(type, notification.channel).length;
    return isExhausted ? { verdict: 'failed', reason: 'retries_exhausted' } : undefined;
  },

  explain: {
    backoff: () => 'the last attempt failed in a way that may pass',
    retries_exhausted: ({ evidence }) =>
      `it ran out of retries after ${counted(evidence.attempts.length, 'attempt')}`,
  },
});
