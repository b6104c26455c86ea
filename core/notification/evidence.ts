import { maskAddressesIn } from '../../base/address.ts';
import { iso } from '../../base/time.ts';
import type { Evidence, SuppressionRemoval } from '../api/replies.ts';
import { whyNotRetry } from '../explain/retry.ts';
import { type Removal, reasonOf, type Suppression } from '../people/suppression.ts';
import { attemptTag } from '../sending/tags.ts';
import type { Decision, Notification, RecordedDecision } from './model.ts';
import { itemsIn } from './model.ts';
import { possibleActions } from './operator.ts';
import { isInDigest, isOpen, statusOf } from './status.ts';

/** What the evidence tells of, besides the notification itself. */
interface Around {
  now: number;
  /** A rule's decision to skip it, were it to come before the rules now. */
  obstacle?: Decision;
  /** Its address's. */
  suppression?: Suppression;
}

/** A notification as the API shows it. */
export function evidenceOf(notification: Notification, around: Around): Evidence {
  const { now, obstacle, suppression } = around;
  const record = recordOf(notification);
  const possible = possibleActions(notification, now);
  const isOfUse = {
    approve: !obstacle && now < notification.expiresAt,
    cancel: true,
    retry: !obstacle && !whyNotRetry(record),
  };
  const couldStillGo =
    isOpen(notification) || isInDigest(notification) || possible.includes('retry');
  const { reason = '', detail = null, inputs = null } = obstacle ?? {};
  return {
    ...record,
    suppression_removals: removalsBearingOn(notification, suppression).map(showRemoval),
    obstacle: obstacle && couldStillGo ? { reason, detail, inputs } : null,
    actions: possible.filter((name) => isOfUse[name]),
  };
}

const SUPPRESSING_RECEIPTS = ['hard_bounce', 'soft_bounce', 'complaint', 'opted_out'];

/**
 * The last removal before the notification, which is why it could go. Later ones bear on it only if
 * it was still to go, or was stopped by the suppression, or caused it.
 */
function removalsBearingOn(notification: Notification, suppression?: Suppression): Removal[] {
  const { createdAt, attempts, decisions, receipts } = notification;
  const removals = suppression?.removals ?? [];
  const isInvolved =
    isOpen(notification) ||
    decisions.some(({ reason }) => reason === 'suppressed') ||
    receipts.some(({ kind }) => SUPPRESSING_RECEIPTS.includes(kind));
  const until = isInvolved ? Number.POSITIVE_INFINITY : (attempts.at(-1)?.at ?? createdAt);
  const earlier = removals.filter(({ at }) => at < createdAt);
  const later = removals.filter(({ at }) => at >= createdAt && at <= until);
  return [...earlier.slice(-1), ...later];
}

export const showRemoval = ({ at, by, cause, since }: Removal): SuppressionRemoval => ({
  at: iso(at),
  by,
  reason: reasonOf(cause),
  suppressed_at: iso(since),
});

function recordOf(
  notification: Notification,
): Omit<Evidence, 'suppression_removals' | 'obstacle' | 'actions'> {
  const { id, attempts, receipts, decisions } = notification;
  const { status, reason } = statusOf(notification);
  const shownAttempt = attempts.findLast((attempt) => attempt.messageId) ?? attempts.at(-1);
  // What is held, or belongs to a paused campaign, waits for a person and not for a time.
  const waitsForPerson = status === 'held' || notification.parked === 'campaign';
  const hasDueTime = isOpen(notification) && !waitsForPerson;
  const receiptsInOrder = receipts.toSorted((a, b) => a.at - b.at);
  return {
    notification_id: id,
    source_event: notification.event,
    source_event_id: notification.eventId ?? null,
    user_id: notification.userId ?? null,
    tenant: notification.tenant ?? null,
    type: notification.type,
    class: notification.class,
    channel: notification.channel,
    campaign: notification.campaign ?? null,
    list: notification.list ?? null,
    address: notification.address ?? null,
    device_id: notification.device ?? null,
    dedup_key: shownKey(notification),
    digest_items: itemsIn(notification) ?? null,
    template_key: `${notification.type}.${notification.channel}`,
    template_version: notification.templateVersion,
    policy_version: notification.policyVersion,
    preference_basis: notification.basis,
    provider: shownAttempt?.provider ?? null,
    provider_message_id: shownAttempt?.messageId ?? null,
    status,
    reason: reason ?? null,
    created_at: iso(notification.createdAt),
    due_at: hasDueTime ? iso(notification.dueAt) : null,
    expires_at: iso(notification.expiresAt),
    attempts: attempts.map((attempt) => ({
      attempt_id: attemptTag(id, attempt.id),
      at: iso(attempt.at),
      provider: attempt.provider,
      outcome: attempt.outcome ?? (status === 'sending' ? null : 'unknown'),
      error_code: attempt.code ?? null,
      outage: attempt.outage,
    })),
    receipts: receiptsInOrder.map(({ attempt, kind, at, listed, failed }) => ({
      attempt_id: attemptTag(id, attempt),
      kind,
      at: iso(at),
      listed,
      failed,
    })),
    decisions: decisions.map(shownDecision),
    forgotten_retries: notification.forgottenRetries,
  };
}

/** A security type's own dedup key may be made of the secret that it sends, so it is not shown. */
function shownKey({ class: klass, dedupKey, eventId }: Notification): string | null {
  if (dedupKey === undefined) return null;
  const mayBeSecret = klass === 'security' && dedupKey !== eventId;
  return mayBeSecret ? null : maskAddressesIn(dedupKey);
}

function shownDecision(decision: RecordedDecision): Evidence['decisions'][number] {
  const isTimedWait = decision.verdict === 'deferred' && decision.reason !== 'campaign_paused';
  return {
    at: iso(decision.at),
    after_attempts: decision.after,
    verdict: decision.verdict,
    reason: decision.reason ?? null,
    detail: decision.detail ?? null,
    inputs: decision.provider ? { provider: decision.provider } : (decision.inputs ?? null),
    until: isTimedWait ? iso(decision.until) : null,
  };
}
