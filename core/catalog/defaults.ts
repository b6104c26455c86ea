import { DAY } from '../../base/time.ts';
import type { Class } from '../notification/classes.ts';
import type { Type } from './compiled.ts';

/** For a type that does not say. Each rule has the defaults of its own keys. */
export const LIFETIMES: Record<Class, Pick<Type, 'expiresAfter' | 'retainFor'>> = {
  // A security type must state its own expiry.
  security: { expiresAfter: 0, retainFor: 30 * DAY },
  transactional: { expiresAfter: 3 * DAY, retainFor: 90 * DAY },
  marketing: { expiresAfter: 7 * DAY, retainFor: 90 * DAY },
  digest: { expiresAfter: 3 * DAY, retainFor: 30 * DAY },
};
