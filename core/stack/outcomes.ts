import type { Status } from '../notification/model.ts';

/** The statuses that go on the bus as `notification.<status>` unless more are asked for. */
export const DEFAULT_OUTCOMES: Status[] = [
  'bounced',
  'complained',
  'failed',
  'unconfirmed',
  'held',
];
