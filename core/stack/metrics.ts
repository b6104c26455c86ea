import type { Class } from '../notification/classes.ts';

export const METRIC_NAMESPACE = 'Postroom';

/** Powertools gives every metric this dimension. Its value is the ledger's table name. */
export const METRIC_DIMENSION = 'service';

/**
 * The counts, grouped by the dimensions that they have besides that one. Each combination of
 * dimensions is billed, for the hours in which it has data.
 */
export const COUNTS = {
  stack: [
    'Duplicates',
    'HardBounces',
    'SoftBounces',
    'Complaints',
    'InvalidTokens',
    'Unsubscribes',
    'ChannelsTurnedOff',
    'CapHits',
    'QuietHourDeferrals',
    'BadSignatures',
    'DeadLetters',
    'ReceiptsSilent',
    'SendingPaused',
    'Held',
    'Unsent',
  ],
  class: ['Sent', 'Skipped', 'Failed', 'Bounced'],
  provider: ['Accepted', 'Retried', 'Rejected', 'Unknown'],
} as const;

export type CountName = (typeof COUNTS)[keyof typeof COUNTS][number];

/** In seconds. `Delay` is by class. */
export type TimingName = 'OutboxLag' | 'Delay';

export type Dimensions =
  { class: Class } | { channel: string; provider: string } | Record<string, never>;

/** What the 95th percentile of `Delay` should stay within. */
export const DELAY_GOAL_SECONDS: Record<Class, number> = {
  security: 60,
  transactional: 300,
  marketing: 6 * 3600,
  digest: 3600,
};
