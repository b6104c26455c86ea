import type { DailyWindow } from '../../base/clock.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../base/time.ts';
import type { Channel } from '../../channels/specs.ts';
import { channelSpec } from '../../channels/specs.ts';
import type { Class } from '../notification/classes.ts';
import type { Type } from './compiled.ts';

export const LOOP_LIMIT = 20;

const BULK_RETRIES = [5 * MINUTE, 30 * MINUTE, 2 * HOUR];
export const PATIENT_RETRIES = [MINUTE, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 12 * HOUR];

export const DEFAULTS: Record<
  Class,
  Pick<Type, 'expiresAfter' | 'retainFor' | 'cap' | 'repeatWindow'> & { retries: number[] }
> = {
  // A security type must state its own expiry.
  security: {
    retries: [2 * SECOND, 10 * SECOND, 30 * SECOND, 2 * MINUTE, 10 * MINUTE, HOUR],
    expiresAfter: 0,
    retainFor: 30 * DAY,
  },
  transactional: { retries: PATIENT_RETRIES, expiresAfter: 3 * DAY, retainFor: 90 * DAY },
  marketing: {
    retries: BULK_RETRIES,
    expiresAfter: 7 * DAY,
    retainFor: 90 * DAY,
    cap: { limit: 2, per: DAY },
    repeatWindow: 6 * HOUR,
  },
  digest: {
    retries: BULK_RETRIES,
    expiresAfter: 3 * DAY,
    retainFor: 30 * DAY,
    cap: { limit: 3, per: DAY, onlyOverflows: true },
  },
};

/** What buzzes a phone is worth little half a day later. */
const PROMPT_RETRIES = [30 * SECOND, 2 * MINUTE, 10 * MINUTE, HOUR];

export function retriesFor(klass: Class, channel: Channel): number[] {
  const { retries } = channelSpec(channel);
  if (retries === 'patient') return PATIENT_RETRIES;
  return klass === 'transactional' && retries === 'prompt'
    ? PROMPT_RETRIES
    : DEFAULTS[klass].retries;
}

export function quietHoursFor(klass: Class, channel: Channel): DailyWindow | undefined {
  const applies =
    klass !== 'security' &&
    (klass !== 'transactional' || channelSpec(channel).quietHours === 'all');
  return applies ? { from: 22 * 60, to: 8 * 60 } : undefined;
}
