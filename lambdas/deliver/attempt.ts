import { randomBytes } from 'node:crypto';
import { addressHash } from '../../base/address.ts';
import { together } from '../../base/async.ts';
import { SECOND } from '../../base/time.ts';
import type { Call, CallResult } from '../../channels/adapter.ts';
import { delayOf } from '../../core/notification/delay.ts';
import type { Attempt, Notification } from '../../core/notification/model.ts';
import { isOpen, mayHaveGone } from '../../core/notification/status.ts';
import {
  failedOver,
  withAttempt,
  withDecision,
  withdrawn,
  withOutage,
  withOutcome,
} from '../../core/notification/transitions.ts';
import { suppressed } from '../../core/people/suppression.ts';
import type { Go } from '../../core/policy/decide.ts';
import { takesSlot } from '../../core/policy/slots.ts';
import { isUnanswered } from '../../core/sending/health.ts';
import { mayFailOver, repeatable } from '../../core/sending/route.ts';
import { attemptTag } from '../../core/sending/tags.ts';
import type { Stored } from '../ledger/notifications.ts';
import { log } from '../runtime/log.ts';
import { count, time } from '../runtime/metrics.ts';
import type { Known } from './facts.ts';
import type { Probe } from './probe.ts';
import { disposalOf, handedOver, LOOK_AGAIN, moment, type Step, type Work } from './work.ts';

/** An opt-out that is five seconds old must stop a send, so no call is made on reads older than this. */
export const FACTS_LAST = 4 * SECOND;

/** The provider to call, and whether another stands behind it. */
interface Choice {
  provider: string;
  call: Call;
  probe?: Probe;
  hasSpare: boolean;
}

const CALLS = {
  accepted: 'Accepted',
  retry: 'Retried',
  rejected: 'Rejected',
  unknown: 'Unknown',
} as const;

const TOO_SLOW: CallResult = { kind: 'retry', code: 'ClaimTooSlow', obstacle: 'throttled' };

/** A try that fails is timed too, so that mail which never leaves still misses its goal. */
export function timeDelay(notification: Notification): void {
  const delay = delayOf(notification, Date.now());
  if (delay !== undefined) time('Delay', delay, { class: notification.class });
}

/** Claims the attempt, calls the provider once, and records what came of it. */
export async function attempt(
  work: Work,
  known: Known,
  go: Go,
  { provider, call, probe, hasSpare }: Choice,
): Promise<Step> {
  const { ledger, batch } = work;
  const { notification, device, now: readAt } = known.facts;
  const monitor = batch.monitorOf(provider, device);
  const sampled = (await monitor?.wantsSample(notification.id)) || undefined;
  const [id, at] = [randomBytes(6).toString('hex'), Date.now()];
  const claimed = await claim(work, known, go, {
    id,
    at,
    provider,
    to: addressHash(go.to),
    sampled,
  });
  if (!claimed) return LOOK_AGAIN;

  const earlier = repeatable(notification, at);
  const isRepeat = earlier?.provider === provider;
  const tags = {
    deployment: ledger.deployment,
    attempt: attemptTag(claimed.id, isRepeat ? earlier.id : id),
  };
  const isCalled = Date.now() - readAt <= FACTS_LAST && isOpen(claimed);
  const outcome = isCalled ? await call(tags) : TOO_SLOW;
  const code = 'code' in outcome ? outcome.code : undefined;
  const obstacle = outcome.kind === 'retry' ? outcome.obstacle : undefined;
  timeDelay(notification);
  if (obstacle === 'provider_paused') count('SendingPaused');
  if (isCalled) {
    count(CALLS[outcome.kind], { channel: claimed.channel, provider });
    await monitor?.note(outcome, claimed.id, at);
  }
  // First, so that evidence never shows a dead address that is not yet blocked.
  if (outcome.kind === 'rejected' && outcome.blocks)
    await block(work, notification, go.to, outcome.blocks, outcome.code);

  const movesOn = isCalled && hasSpare && mayFailOver(outcome, claimed.class);
  const metOutage = !movesOn && isUnanswered(outcome) && (await monitor?.isOutage(at, probe));
  const when = moment();
  const withResult = (latest: Notification): Notification => {
    if (movesOn) return withdrawn(latest, id, failedOver(provider, `${code}`), when.now);
    if (metOutage)
      return handedOver(withOutage(latest, id, outcome, isRepeat, when), work.canWaitInQueue);
    return handedOver(
      withOutcome(latest, id, outcome, go.type.channels[claimed.channel]?.retries ?? [], when),
      work.canWaitInQueue,
    );
  };
  const surelyUnsent =
    (outcome.kind === 'retry' || outcome.kind === 'rejected') && !mayHaveGone(notification);
  const [recorded] = await together([
    ledger.notifications.record(claimed, withResult),
    surelyUnsent &&
      takesSlot(work.catalog, go.type) &&
      ledger.slots.free(notification, go.type, id),
    isCalled && !obstacle && batch.pacerOf(provider)?.noteSend(),
  ]);
  log.info('Attempted', {
    notification_id: claimed.id,
    attempt_id: id,
    provider,
    outcome: outcome.kind,
    code,
  });
  return movesOn ? LOOK_AGAIN : disposalOf(recorded);
}

/** Writes the attempt, and the message's place in the caps and counts. Gives nothing if anything had changed meanwhile. */
async function claim(
  { ledger, catalog }: Work,
  known: Known,
  { type, decisions }: Go,
  made: Attempt,
): Promise<Stored | undefined> {
  const { facts, stored } = known;
  const { notification, fingerprint } = facts;
  const companions = await ledger.slots.take(known.slots, {
    catalog,
    type,
    notification,
    fingerprint,
    attempt: made,
  });
  if (!companions) return undefined;

  const decided = decisions.reduce(
    (next: Notification, decision) => withDecision(next, decision, facts.now),
    notification,
  );
  const next = {
    ...decided,
    templateVersion: type.templateVersion,
    round: facts.campaign?.round || undefined,
    counted: true as const,
  };
  const { row } = await ledger.notifications.swap(stored, withAttempt(next, made), companions);
  // The attempt's own id shows whose claim it is, even if the reply was lost and the row has changed again since.
  return row?.attempts.at(-1)?.id === made.id ? row : undefined;
}

async function block(
  { ledger }: Work,
  { userId, device, addressHash }: Notification,
  address: string,
  cause: 'hard_bounce' | 'opted_out',
  code: string,
): Promise<void> {
  if (device) count('InvalidTokens');
  if (userId && device) await ledger.devices.block(userId, device, code);
  else if (addressHash)
    await ledger.suppressions.change(address, (old) =>
      suppressed(old, { cause, address }, Date.now()),
    );
}
