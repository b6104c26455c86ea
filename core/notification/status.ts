// A notification's status, which follows from its attempts, receipts and decisions.

import type { ReceiptKind } from '../../channels/receipt.ts';
import { type Notification, OPEN_STATUSES, type Status } from './model.ts';

interface StatusAndReason {
  status: Status;
  reason?: string;
}

/** Strongest first. Any of these proves that the provider took the mail. */
const RECEIPT_RANKS: [ReceiptKind, StatusAndReason][] = [
  ['complaint', { status: 'complained' }],
  ['hard_bounce', { status: 'bounced', reason: 'hard_bounce' }],
  ['delivered', { status: 'delivered' }],
  ['soft_bounce', { status: 'bounced', reason: 'soft_bounce' }],
  ['rejected', { status: 'failed', reason: 'provider_rejected' }],
  ['opted_out', { status: 'failed', reason: 'provider_rejected' }],
  ['delayed', { status: 'sent' }],
  ['sent', { status: 'sent' }],
];

export const affectsStatus = (kind: ReceiptKind): boolean =>
  RECEIPT_RANKS.some(([ranked]) => ranked === kind);

/** What has happened to a notification so far. */
type Progress = Pick<Notification, 'attempts' | 'receipts' | 'decisions'>;

/**
 * An operator's retry starts a notification afresh. Of what came before, only proof that the mail
 * arrived still counts.
 */
export function sinceRetry(progress: Progress): Progress {
  const retryIndex = progress.decisions.findLastIndex(({ verdict }) => verdict === 'retried');
  if (retryIndex < 0) return progress;

  const decisions = progress.decisions.slice(retryIndex);
  const attempts = progress.attempts.slice(decisions[0]?.after);
  const receipts = progress.receipts.filter(({ attempt, kind }) => {
    const provesArrival = kind === 'delivered' || kind === 'complaint';
    return provesArrival || attempts.some(({ id }) => id === attempt);
  });
  return { attempts, receipts, decisions };
}

const NOT_ARRIVED = ['hard_bounce', 'soft_bounce', 'rejected', 'opted_out'];

interface Calls {
  attempts: { id: string; outcome?: string | null }[];
  receipts: { attempt: string; kind: string }[];
}

/** Whether any attempt, even one before a retry, may have reached the recipient. */
export function mayHaveGone({ attempts, receipts }: Calls): boolean {
  return attempts.some(({ id, outcome }) => {
    if (outcome === 'retry' || outcome === 'rejected') return false;
    return !receipts.some(({ attempt, kind }) => attempt === id && NOT_ARRIVED.includes(kind));
  });
}

/** A server can take a mail, and only then find that the mailbox is full. */
function withoutFalseDeliveries(progress: Progress): Progress {
  const failures = progress.receipts.filter((receipt) => receipt.failed);
  const failedAttempts = failures.map(({ attempt }) => attempt);
  const receipts = progress.receipts.filter(
    ({ attempt, kind }) => kind !== 'delivered' || !failedAttempts.includes(attempt),
  );
  return { ...progress, receipts };
}

/**
 * Status is never set, only derived, so the order and repeats of outcomes and receipts cannot
 * change it. A message that may have gone never ends as `skipped` or `failed`.
 */
export function statusOf(progress: Progress): StatusAndReason {
  const { status, reason } = statusSinceRetry(withoutFalseDeliveries(progress));
  const saysUnsent = status === 'skipped' || status === 'failed';
  if (saysUnsent && mayHaveGone(progress)) return { status: 'unconfirmed', reason };
  return { status, reason };
}

function statusSinceRetry(progress: Progress): StatusAndReason {
  const { attempts, receipts, decisions } = sinceRetry(progress);

  // 1. Did a provider take it? That outranks every decision.
  for (const [kind, reported] of RECEIPT_RANKS) {
    if (receipts.some((receipt) => receipt.kind === kind)) return reported;
  }
  if (attempts.some((attempt) => attempt.outcome === 'accepted')) return { status: 'sent' };

  // 2. Did a decision close it?
  for (const status of ['skipped', 'unconfirmed', 'failed'] as const) {
    // Only a digest's item can have two: it is `digested`, and may then be left out.
    const closing = decisions.findLast((decision) => decision.verdict === status);
    if (closing) return { status, reason: closing.reason ?? closing.detail };
  }

  // 3. Is the last call under way, or was it refused for good?
  const lastAttempt = attempts.at(-1);
  if (lastAttempt && !lastAttempt.outcome) return { status: 'sending' };
  if (lastAttempt?.outcome === 'rejected') return { status: 'failed', reason: 'provider_rejected' };

  // 4. It is waiting. The latest decision since the last attempt says what for.
  // Decisions cannot race: each is written only if the row is still as it was read.
  const latest = decisions.findLast(({ after }) => after === progress.attempts.length);
  if (latest?.verdict === 'held') return { status: 'held', reason: latest.reason };
  const isInDoubt = lastAttempt?.outcome === 'unknown';
  if (isInDoubt && latest?.verdict !== 'approved') return { status: 'unknown' };
  if (latest?.verdict === 'deferred') return { status: 'deferred', reason: latest.reason };
  return { status: 'ready' };
}

export function isOpen(notification: Notification): boolean {
  const { status } = statusOf(notification);
  return OPEN_STATUSES.some((open) => open === status);
}

/** The attempts that count against the type's retries. */
export const spentAttempts = (progress: Progress): number =>
  sinceRetry(progress).attempts.filter(({ outage }) => !outage).length;

/** It is an item of a digest, and has not been left out again. */
export const isInDigest = (notification: Notification): boolean =>
  statusOf(notification).reason === 'digested';
