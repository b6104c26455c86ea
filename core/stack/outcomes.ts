import type { Status } from '../notification/model.ts';

/** The statuses that go on the bus as `notification.<status>` unless more are asked for. */
export const DEFAULT_OUTCOMES: Status[] = [
  'bounced',
  'complained',
  'failed',
  'unconfirmed',
  'held',
];

/** The sort keys by which the stream's filter knows the rows, other than notifications, that relay acts on. */
export const HISTORY_PREFIX = 'history#';
export const CAMPAIGN_STATE = 'state';
