import { isOutcomeCall } from '../../core/notification/lanes.ts';
import type { Notification, Status } from '../../core/notification/model.ts';
import { statusOf } from '../../core/notification/status.ts';
import type { CountName } from '../../core/stack/metrics.ts';
import { count } from '../runtime/metrics.ts';

const SENT: Status[] = ['sent', 'delivered', 'bounced', 'complained'];

const BY_STATUS: Partial<Record<Status, CountName>> = {
  skipped: 'Skipped',
  failed: 'Failed',
  unconfirmed: 'Failed',
  bounced: 'Bounced',
};

const BY_REASON: Record<string, CountName> = {
  hard_bounce: 'HardBounces',
  soft_bounce: 'SoftBounces',
  frequency_cap: 'CapHits',
  quiet_hours: 'QuietHourDeferrals',
};

/** Counts what a write changed, so a repeated message or receipt counts once. */
export function countStatusChange(old: Notification, next: Notification): void {
  // A call to a webhook for outcomes is not a message to a user.
  if (isOutcomeCall(next)) return;
  const was = statusOf(old);
  const is = statusOf(next);
  if (SENT.includes(is.status) && !SENT.includes(was.status)) count('Sent', { class: next.class });
  if (is.status !== was.status) {
    const metric = BY_STATUS[is.status];
    if (metric) count(metric, { class: next.class });
    if (is.status === 'complained') count('Complaints');
  }
  if (is.reason !== was.reason) {
    const metric = BY_REASON[is.reason ?? ''];
    if (metric) count(metric);
  }
}
