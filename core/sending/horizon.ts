// How far ahead a class may book its turns at a provider, and how long a worker tries to.

import { SECOND } from '../../base/time.ts';
import type { Class } from '../notification/classes.ts';

/**
 * Below this many messages a second, bulk mail leaves less than one a second free. The provider may
 * then throttle a security message, which must wait behind every turn that is already booked.
 */
const SLOW_RATE = 5;

/**
 * In seconds. A more urgent class may book further ahead, so it still finds a turn when the others
 * find none. At a slow provider the others book so little that security mail is soon next.
 */
const HORIZONS: Record<Class, { usual: number; slow: number; longestWait: number }> = {
  security: { usual: 15, slow: 15, longestWait: 15 },
  transactional: { usual: 7, slow: 2, longestWait: 14 },
  marketing: { usual: 4, slow: 1, longestWait: 8 },
  digest: { usual: 4, slow: 1, longestWait: 8 },
};

/** Milliseconds. `rate` is the provider's, for all classes together. */
export const horizonOf = (klass: Class, rate: number): number =>
  HORIZONS[klass][rate < SLOW_RATE ? 'slow' : 'usual'] * SECOND;

/** A worker sleeps for one horizon between tries, and its turn must come within `longestWait`. */
export const triesToBook = (klass: Class, rate: number): number =>
  Math.floor((HORIZONS[klass].longestWait * SECOND) / horizonOf(klass, rate));
