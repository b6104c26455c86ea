// A timeout, a 5xx or a dead worker leaves an attempt in doubt: it may have sent the message.

import { HOUR, iso, MINUTE, SECOND } from '../../base/time.ts';
import { providerSpec } from '../../channels/specs.ts';
import { type Class, isBulk } from '../notification/classes.ts';
import type { Attempt, Decision, Notification } from '../notification/model.ts';
import { sinceRetry, spentAttempts } from '../notification/status.ts';
import { LONGEST_ABSENCE } from '../stack/redelivery.ts';

/** The first probe or sampled mail that the provider accepted after the attempt. Once its receipt is old enough, it is a witness. */
export interface Witness {
  sentAt: number;
  receivedAt?: number;
}

export interface Doubt {
  class: Class;
  at: number;
  /** The least wait before another attempt. */
  step: number;
  /** The provider would drop or collapse a repeat. */
  dropsRepeats: boolean;
  canBeWitnessed: boolean;
  witness?: Witness;
}

export type AfterDoubt =
  { kind: 'wait'; until: number } | { kind: 'send_again' | 'unconfirmed'; why: string };

const SECURITY_PATIENCE = 30 * SECOND;
const PATIENCE = HOUR;
/** Receipts come in no order, so ours may be this far behind the witness's. */
const SETTLING = 5 * MINUTE;
const WITNESS_GIVEN_UP_AFTER = 6 * HOUR;
const LOOK_EVERY = 2 * MINUTE;

/** The attempts since the last `retry` whose outcome is unknown, oldest first. */
export const doubtsOf = (notification: Notification): Attempt[] =>
  sinceRetry(notification).attempts.filter(({ outcome }) => outcome === 'unknown');

/** When the provider last had the chance to send it. */
export const lastCalledAt = ({ at, repeatedAt }: Attempt): number => repeatedAt ?? at;

/** Only mail has probes that bring receipts, and security mail cannot wait for one. */
export const needsWitness = (klass: Class, provider: string): boolean =>
  klass !== 'security' && providerSpec(provider).channel === 'email';

/** The retry step that follows an attempt in doubt. */
export function stepAfter(doubt: Attempt, notification: Notification, retries: number[]): number {
  if (!doubt.outage) return retries[spentAttempts(notification) - 1] ?? 0;
  const { sink, idempotentFor } = providerSpec(doubt.provider);
  if (sink || idempotentFor) return 0;
  // Only a repeat can show that this provider is back, and each may be a copy, so they keep their distance.
  return retries[doubtsOf(notification).length - 1] ?? 0;
}

/** The more a missing message would hurt, the sooner we risk a second one. */
export function judgeDoubt(
  { class: klass, at, step, dropsRepeats, canBeWitnessed, witness }: Doubt,
  now: number,
): AfterDoubt {
  const againAfter = (wait: number, why: string): AfterDoubt => {
    const until = at + Math.max(wait, step);
    return now < until ? { kind: 'wait', until } : { kind: 'send_again', why };
  };
  if (dropsRepeats) return againAfter(0, 'idempotent');
  if (klass === 'security') return againAfter(SECURITY_PATIENCE, 'no_receipt_in_time');

  const witnessedAt = witness?.receivedAt === undefined ? undefined : witness.receivedAt + SETTLING;
  if (witnessedAt !== undefined && now >= witnessedAt)
    return againAfter(isBulk(klass) ? PATIENCE : 0, 'receipts_up_to_date');
  const nextLook = witnessedAt ?? now + LOOK_EVERY;

  if (!isBulk(klass)) {
    const verdict = againAfter(PATIENCE, 'no_receipt_in_time');
    return verdict.kind === 'wait' && canBeWitnessed
      ? { kind: 'wait', until: Math.min(verdict.until, nextLook) }
      : verdict;
  }
  if (!canBeWitnessed) return { kind: 'unconfirmed', why: 'no_witness_possible' };
  // Until the provider has accepted something, it is down, and the six hours have not begun.
  if (!witness) return { kind: 'wait', until: nextLook };
  if (witnessedAt === undefined && now >= witness.sentAt + WITNESS_GIVEN_UP_AFTER)
    return { kind: 'unconfirmed', why: 'receipts_behind' };
  return { kind: 'wait', until: Math.max(nextLook, at + PATIENCE) };
}

/** What is in the queue that the attempt's receipt would come by. */
export interface Backlog {
  waiting: number;
  /** Being worked on, or hidden after a failure. */
  inFlight: number;
}

const BACKLOG_LOOK_EVERY = 10 * SECOND;
/** A look that is later than sweep would make it shows that the ledger was down again. */
const LONGEST_GAP = 90 * SECOND;

/**
 * Waits while the attempt's receipt may be in our own queue. A busy queue always has some in flight, so those are
 * waited for only until every one that was hidden at the first look must have come back.
 */
export function awaitBacklog(
  { decisions, attempts }: Notification,
  { waiting, inFlight }: Backlog,
  now: number,
): Decision | undefined {
  if (waiting + inFlight === 0) return undefined;
  const last = decisions.findLast(
    ({ reason, after }) => reason === 'receipts_backlog' && after === attempts.length,
  );
  const since = last && now - last.at <= LONGEST_GAP ? Date.parse(String(last.inputs?.since)) : now;
  if (waiting === 0 && now > since + LONGEST_ABSENCE) return undefined;
  const inputs = { since: iso(since), receipts: waiting + inFlight };
  return {
    verdict: 'deferred',
    reason: 'receipts_backlog',
    until: now + BACKLOG_LOOK_EVERY,
    inputs,
  };
}
