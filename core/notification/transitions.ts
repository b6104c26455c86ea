// Each of these gives the same notification when applied twice, because a write may be retried after it succeeded.
import { addressHash, maskAddress } from '../../base/address.ts';
import { SECOND } from '../../base/time.ts';
import type { Receipt } from '../../channels/receipt.ts';
import { backoff, type Moment, waitOut } from '../sending/waits.ts';
import {
  type Attempt,
  LEASE_SECONDS,
  type Notification,
  type Ruling,
  type SendOutcome,
} from './model.ts';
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

/** A ruling replaces an earlier one of its kind, so that days of being paused do not grow the row. */
export function withRuling(notification: Notification, ruling: Ruling, now: number): Notification {
  const after = notification.attempts.length;
  const others = notification.decisions.filter(
    (old) =>
      old.after !== after ||
      old.verdict !== ruling.verdict ||
      old.reason !== ruling.reason ||
      old.provider !== ruling.provider,
  );
  const next = { ...notification, decisions: [...others, { ...ruling, at: now, after }] };
  if (ruling.reason === 'campaign_paused') return { ...next, dueAt: now, parked: 'campaign' };
  if (ruling.verdict === 'held') return { ...next, dueAt: next.expiresAt, parked: true };
  return ruling.verdict === 'deferred' ? waitingUntil(next, ruling.until) : next;
}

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

export const failedOver = (provider: string, detail: string): Ruling => ({
  verdict: 'failed_over',
  provider,
  detail,
});

/** A call that surely sent nothing, and is not the notification's fault, spends no attempt. A decision is left in its place. */
export function withdrawn(
  notification: Notification,
  attemptId: string,
  ruling: Ruling,
  now: number,
): Notification {
  const last = notification.attempts.at(-1);
  if (last?.id !== attemptId || last.outcome) return notification;
  return withRuling(
    { ...notification, attempts: notification.attempts.slice(0, -1), dueAt: now },
    ruling,
    now,
  );
}

export function withOutcome(
  notification: Notification,
  attemptId: string,
  outcome: SendOutcome,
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
  const notSooner = (wait: Ruling): Ruling =>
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
    return withRuling(
      recorded,
      { verdict: 'unconfirmed', detail: 'provider_rejected' },
      moment.now,
    );
  if (outcome.kind !== 'retry') return recorded;
  const step = retries[spentAttempts(recorded) - 1];
  const ruling: Ruling =
    step === undefined
      ? { verdict: 'failed', reason: 'retries_exhausted' }
      : notSooner(backoff(step, moment));
  return withRuling(recorded, ruling, moment.now);
}

/**
 * For a call that failed while its provider failed for everyone, which spends no attempt.
 * It stays on record only if it leaves a new doubt: `isRepeat` says that it went under the key of an earlier one.
 */
export function withOutage(
  notification: Notification,
  attemptId: string,
  { kind, code }: SendOutcome & { code: string },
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
