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

/** The sort keys by which the stream's filter knows the rows, other than notifications, that relay acts on. */
export const HISTORY_PREFIX = 'history#';
export const CAMPAIGN_STATE = 'state';
