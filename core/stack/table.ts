/**
 * The ledger's indexes, as [partition key, sort key]. All are sparse and hold keys only.
 * CloudFormation adds only one index for each update, so they exist from the first release.
 */
export const INDEXES = {
  user: ['userKey', 'seq'],
  address: ['addressHash', 'seq'],
  campaign: ['campaignKey', 'seq'],
  status: ['statusKey', 'seq'],
  due: ['dueKey', 'wakeAt'],
} as const;

export type IndexName = keyof typeof INDEXES;

/**
 * Besides notifications, relay acts on preference history, campaigns and fan-outs. The stream's
 * filter knows those rows by these sort keys.
 */
export const HISTORY_PREFIX = 'history#';
export const CAMPAIGN_STATE = 'state';
export const FAN_OUT_PREFIX = 'fanout#';
