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

type Story = Pick<Notification, 'attempts' | 'receipts' | 'decisions'>;

/** An operator's retry starts the story again. Of what came before, only proof that the mail arrived still counts. */
export function sinceRetry(story: Story): Story {
  const index = story.decisions.findLastIndex(({ verdict }) => verdict === 'retried');
  if (index < 0) return story;
  const attempts = story.attempts.slice(story.decisions[index]?.after);
  const receipts = story.receipts.filter(
    ({ attempt, kind }) =>
      kind === 'delivered' || kind === 'complaint' || attempts.some(({ id }) => id === attempt),
  );
  return { attempts, receipts, decisions: story.decisions.slice(index) };
}

const NOT_ARRIVED: ReceiptKind[] = ['hard_bounce', 'soft_bounce', 'rejected', 'opted_out'];

/** Whether any attempt, even one before a retry, may have reached the recipient. */
export const mayHaveGone = ({ attempts, receipts }: Story): boolean =>
  attempts.some(
    ({ id, outcome }) =>
      outcome !== 'retry' &&
      outcome !== 'rejected' &&
      !receipts.some(({ attempt, kind }) => attempt === id && NOT_ARRIVED.includes(kind)),
  );

/** A server can take a mail, and only then find that the mailbox is full. */
function withoutFalseDeliveries(story: Story): Story {
  const failed = story.receipts.filter((receipt) => receipt.failed).map(({ attempt }) => attempt);
  return {
    ...story,
    receipts: story.receipts.filter(
      ({ attempt, kind }) => kind !== 'delivered' || !failed.includes(attempt),
    ),
  };
}

/** Status is never set, only derived: the order and repeats of outcomes and receipts cannot change it. */
export function statusOf(story: Story): StatusAndReason {
  const { status, reason } = statusSinceRetry(withoutFalseDeliveries(story));
  const saysUnsent = status === 'skipped' || status === 'failed';
  return { status: saysUnsent && mayHaveGone(story) ? 'unconfirmed' : status, reason };
}

function statusSinceRetry(story: Story): StatusAndReason {
  const { attempts, receipts, decisions } = sinceRetry(story);
  const reported = RECEIPT_RANKS.find(([kind]) =>
    receipts.some((receipt) => receipt.kind === kind),
  );
  if (reported) return reported[1];
  if (attempts.some((attempt) => attempt.outcome === 'accepted')) return { status: 'sent' };

  for (const status of ['skipped', 'unconfirmed', 'failed'] as const) {
    const closing = decisions.find((decision) => decision.verdict === status);
    if (closing) return { status, reason: closing.reason ?? closing.detail };
  }

  const last = attempts.at(-1);
  if (last && !last.outcome) return { status: 'sending' };
  if (last?.outcome === 'rejected') return { status: 'failed', reason: 'provider_rejected' };

  // Decisions cannot race: each is written only if the row is still as it was read.
  const latest = decisions.findLast(({ after }) => after === story.attempts.length);
  if (latest?.verdict === 'held') return { status: 'held', reason: latest.reason };
  if (last?.outcome === 'unknown' && latest?.verdict !== 'approved') return { status: 'unknown' };
  return latest?.verdict === 'deferred'
    ? { status: 'deferred', reason: latest.reason }
    : { status: 'ready' };
}

export const isOpen = (notification: Notification): boolean =>
  OPEN_STATUSES.some((open) => open === statusOf(notification).status);

/** The attempts that count against the type's retries. */
export const spentAttempts = (story: Story): number =>
  sinceRetry(story).attempts.filter(({ outage }) => !outage).length;
