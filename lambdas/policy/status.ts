import { type Notification, OPEN_STATUSES, type Status } from '../contract/notification.ts';
import type { ReceiptKind } from '../contract/receipt.ts';

export interface Standing {
  status: Status;
  reason?: string;
}

/** Strongest first. Any of these proves that the provider took the mail. */
const RECEIPT_RANKS: [ReceiptKind, Standing][] = [
  ['complaint', { status: 'complained' }],
  ['hard_bounce', { status: 'bounced', reason: 'hard_bounce' }],
  ['delivered', { status: 'delivered' }],
  ['soft_bounce', { status: 'bounced', reason: 'soft_bounce' }],
  ['rejected', { status: 'failed', reason: 'provider_rejected' }],
  ['delayed', { status: 'sent' }],
  ['sent', { status: 'sent' }],
];

export const affectsStatus = (kind: ReceiptKind): boolean => RECEIPT_RANKS.some(([ranked]) => ranked === kind);

/** Status is never set, only derived: the order and repeats of what was recorded cannot change it. */
export function standingOf({
  attempts,
  receipts,
  decisions,
}: Pick<Notification, 'attempts' | 'receipts' | 'decisions'>): Standing {
  const reported = RECEIPT_RANKS.find(([kind]) => receipts.some((receipt) => receipt.kind === kind));
  if (reported) return reported[1];
  if (attempts.some((attempt) => attempt.outcome === 'accepted')) return { status: 'sent' };

  for (const status of ['skipped', 'unconfirmed', 'failed'] as const) {
    const closing = decisions.find((decision) => decision.verdict === status);
    if (closing) return { status, reason: closing.reason };
  }

  const last = attempts.at(-1);
  if (last && !last.outcome) return { status: 'sending' };
  if (last?.outcome === 'rejected') return { status: 'failed', reason: 'provider_rejected' };
  if (last?.outcome === 'unknown') return { status: 'unknown' };

  const [latestWait] = decisions
    .flatMap((decision) => (decision.verdict === 'deferred' && decision.after === attempts.length ? decision : []))
    .sort((a, b) => b.until - a.until);
  return latestWait ? { status: 'deferred', reason: latestWait.reason } : { status: 'ready' };
}

export const isOpen = (notification: Notification): boolean =>
  OPEN_STATUSES.some((open) => open === standingOf(notification).status);
