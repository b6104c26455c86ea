import { SECOND } from '../../base/time.ts';
import type { Class } from '../notification/classes.ts';

/** The SES account as sweep last saw it. */
export interface Quota {
  measuredAt: number;
  /** Mails a second: our share of the account's rate. */
  rate: number;
  /** What the whole account may send, and has sent, in 24 hours. No limit when `daily` is absent. */
  daily?: number;
  sent: number;
  enabled: boolean;
}

/** Until sweep has first asked SES, assume the rate of a new account. */
export const UNMEASURED: Quota = { measuredAt: 0, rate: 1, sent: 0, enabled: true };

/** The part of the rate and of the daily quota at which a class stops. What is above it is kept for the classes before it. */
const CEILINGS: Record<Class, number> = {
  security: 1,
  transactional: 0.95,
  marketing: 0.8,
  digest: 0.8,
};

export const allowedRate = (quota: Quota, klass: Class): number => quota.rate * CEILINGS[klass];

export const dailyRoom = (quota: Quota, klass: Class): number =>
  quota.daily === undefined
    ? Number.POSITIVE_INFINITY
    : Math.max(0, Math.floor(quota.daily * CEILINGS[klass] - quota.sent));

/**
 * Until when a class cannot have reached its daily ceiling, even if the account has sent at full rate, and one
 * second's burst more, since it was measured.
 * Each measurement moves this on, so the ceiling holds with no counter to write.
 */
export const roomUntil = (quota: Quota, klass: Class): number =>
  quota.measuredAt + (dailyRoom(quota, klass) / quota.rate - 1) * SECOND;
