// Each of these gives the same notification when applied twice, because a write may be retried after it succeeded.
import { addressHash, maskAddress } from '../../base/address.ts';
import { SECOND } from '../../base/time.ts';
import type { CallResult } from '../../channels/adapter.ts';
import type { Receipt } from '../../channels/receipt.ts';
import { backoff, type Moment, waitOut } from '../sending/waits.ts';
import { type Attempt, type Decision, LEASE_SECONDS, type Notification } from './model.ts';
import { mayHaveGone, spentAttempts } from './status.ts';

export const withAddress = (
  notification: Notification,
  address: string | undefined,
): Notification =>
  address
    ? { ...notification, address: maskAddress(address), addressHash: addressHash(address) }
    : notification;

/** Nothing waits past its expiry, so that it is closed on time. */
export const waitingUntil = (notification: Notification, time: number): Notification => ({
  ...notification,
  dueAt: Math.min(time, notification.expiresAt),
});

/** A decision replaces an earlier one of its kind, so that days of being paused do not grow the row. */
export function withDecision(
  notification: Notification,
  decision: Decision,
  now: number,
): Notification {
  const after = notification.attempts.length;
  const others = notification.decisions.filter(
    (old) =>
      old.after !== after ||
      old.verdict !== decision.verdict ||
      old.reason !== decision.reason ||
      old.provider !== decision.provider,
  );
  const next = { ...notification, decisions: [...others, { ...decision, at: now, after }] };
  if (decision.reason === 'campaign_paused') return { ...next, dueAt: now, parked: 'campaign' };
  if (decision.verdict === 'held') return { ...next, dueAt: next.expiresAt, parked: true };
  return decision.verdict === 'deferred' ? waitingUntil(next, decision.until) : next;
}

export const withDecisions = (
  notification: Notification,
  decisions: Decision[],
  now: number,
): Notification =>
  decisions.reduce((next, decision) => withDecision(next, decision, now), notification);

export const withAttempt = (notification: Notification, attempt: Attempt): Notification => ({
  ...notification,
  attempts: [...notification.attempts.filter(({ id }) => id !== attempt.id), attempt],
  dueAt: attempt.at + LEASE_SECONDS * SECOND,
});

const amend = (
  notification: Notification,
  attemptId: string,
  change: Partial<Attempt>,
): Notification => ({
  ...notification,
  attempts: notification.attempts.map((attempt) =>
    attempt.id === attemptId ? { ...attempt, ...change } : attempt,
  ),
});

/** For a notification whose lease has run out: its worker died, before or after the call. */
export function presumingWorkerDead(notification: Notification): Notification {
  const last = notification.attempts.at(-1);
  return last && !last.outcome
    ? amend(notification, last.id, { outcome: 'unknown', code: 'WorkerLost' })
    : notification;
}

export const failedOver = (provider: string, detail: string): Decision => ({
  verdict: 'failed_over',
  provider,
  detail,
});

/** A call that surely sent nothing, and is not the notification's fault, spends no attempt. A decision is left in its place. */
export function withdrawn(
  notification: Notification,
  attemptId: string,
  decision: Decision,
  now: number,
): Notification {
  const last = notification.attempts.at(-1);
  if (last?.id !== attemptId || last.outcome) return notification;
  return withDecision(
    { ...notification, attempts: notification.attempts.slice(0, -1), dueAt: now },
    decision,
    now,
  );
}

export function withResult(
  notification: Notification,
  attemptId: string,
  outcome: CallResult,
  retries: number[],
  moment: Moment,
): Notification {
  if (outcome.kind === 'accepted')
    return amend(notification, attemptId, {
      outcome: 'accepted',
      code: undefined,
      messageId: outcome.providerMessageId,
    });

  const last = notification.attempts.at(-1);
  if (last?.id !== attemptId || last.outcome) return notification;
  const notSooner = (wait: Decision): Decision =>
    'until' in wait && 'after' in outcome
      ? { ...wait, until: Math.max(wait.until, moment.now + (outcome.after ?? 0)) }
      : wait;
  if (outcome.kind === 'retry' && outcome.obstacle)
    return withdrawn(
      notification,
      attemptId,
      notSooner(waitOut(outcome.obstacle, outcome.code, notification.class, moment)),
      moment.now,
    );

  // An unknown outcome is looked at again when the lease ends, by which time a receipt has usually settled it.
  const blocked = outcome.kind === 'rejected' && outcome.blocks ? true : undefined;
  const recorded = amend(notification, attemptId, {
    outcome: outcome.kind,
    code: outcome.code,
    blocked,
  });
  if (outcome.kind === 'rejected' && mayHaveGone(recorded))
    return withDecision(
      recorded,
      { verdict: 'unconfirmed', detail: 'provider_rejected' },
      moment.now,
    );
  if (outcome.kind !== 'retry') return recorded;
  const step = retries[spentAttempts(recorded) - 1];
  const decision: Decision =
    step === undefined
      ? { verdict: 'failed', reason: 'retries_exhausted' }
      : notSooner(backoff(step, moment));
  return withDecision(recorded, decision, moment.now);
}

/**
 * For a call that failed while its provider failed for everyone, which spends no attempt.
 * It stays on record only if it leaves a new doubt: `isRepeat` says that it went under the key of an earlier one.
 */
export function withOutage(
  notification: Notification,
  attemptId: string,
  { kind, code }: CallResult & { code: string },
  isRepeat: boolean,
  moment: Moment,
): Notification {
  if (kind === 'unknown' && !isRepeat)
    return amend(notification, attemptId, { outcome: kind, code, outage: true });
  const waiting = withdrawn(
    notification,
    attemptId,
    waitOut('provider_paused', code, notification.class, moment),
    moment.now,
  );
  const earlier =
    kind === 'unknown' && waiting.attempts.findLast(({ outcome }) => outcome === 'unknown');
  return earlier ? amend(waiting, earlier.id, { repeatedAt: moment.now }) : waiting;
}

export function withReceipt(
  notification: Notification,
  attempt: Attempt,
  { kind, at, listed, failed, providerMessageId }: Receipt,
): Notification {
  if (
    notification.receipts.some(
      (old) => old.attempt === attempt.id && old.kind === kind && old.failed === failed,
    )
  )
    return notification;
  // The provider's reply has said as much already.
  const isKnown = notification.attempts.some(
    ({ id, outcome, sampled }) => id === attempt.id && outcome === 'accepted' && !sampled,
  );
  if (kind === 'sent' && isKnown) return notification;
  const known = amend(notification, attempt.id, {
    messageId: attempt.messageId ?? providerMessageId,
  });
  return {
    ...known,
    receipts: [...notification.receipts, { attempt: attempt.id, kind, at, listed, failed }],
  };
}
