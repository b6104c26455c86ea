import { isOutcomeCall } from '../../core/notification/lanes.ts';
import type { Notification, Status } from '../../core/notification/model.ts';
import { statusOf } from '../../core/notification/status.ts';
import type { CountName } from '../../core/stack/metrics.ts';
import { count } from '../runtime/metrics.ts';

const GONE: Status[] = ['sent', 'delivered', 'bounced', 'complained'];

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

/** Counts what a write changed, so a repeated message or receipt counts once. A call to a webhook for outcomes is no user's. */
export function countStatusChange(old: Notification, next: Notification): void {
  if (isOutcomeCall(next)) return;
  const [was, is] = [statusOf(old), statusOf(next)];
  if (GONE.includes(is.status) && !GONE.includes(was.status)) count('Sent', { class: next.class });
  const byStatus = is.status !== was.status && BY_STATUS[is.status];
  if (byStatus) count(byStatus, { class: next.class });
  if (is.status === 'complained' && was.status !== 'complained') count('Complaints');
  const byReason = is.reason !== was.reason && BY_REASON[is.reason ?? ''];
  if (byReason) count(byReason);
}
