import { maskAddressesIn } from '../../base/address.ts';
import { iso } from '../../base/time.ts';
import type { Evidence } from '../api/replies.ts';
import { attemptTag } from '../sending/tags.ts';
import type { Notification } from './model.ts';
import { isOpen, statusOf } from './status.ts';

/** A security type's key may be made of its secret. */
function shownKey({ class: klass, dedupKey, eventId }: Notification): string | null {
  if (dedupKey === undefined || (klass === 'security' && dedupKey !== eventId)) return null;
  return maskAddressesIn(dedupKey);
}

/** A notification as the API shows it. */
export function evidenceOf(notification: Notification): Evidence {
  const { id, attempts, receipts, decisions } = notification;
  const { status, reason } = statusOf(notification);
  const sent = attempts.findLast((attempt) => attempt.messageId) ?? attempts.at(-1);
  return {
    notification_id: id,
    source_event: notification.event,
    source_event_id: notification.eventId ?? null,
    user_id: notification.userId ?? null,
    type: notification.type,
    class: notification.class,
    channel: notification.channel,
    campaign: notification.campaign ?? null,
    address: notification.address ?? null,
    device_id: notification.device ?? null,
    dedup_key: shownKey(notification),
    digest_items: notification.total ?? null,
    template_key: `${notification.type}.${notification.channel}`,
    template_version: notification.templateVersion,
    policy_version: notification.policyVersion,
    preference_basis: notification.basis,
    provider: sent?.provider ?? null,
    provider_message_id: sent?.messageId ?? null,
    status,
    reason: reason ?? null,
    created_at: iso(notification.createdAt),
    due_at:
      isOpen(notification) && status !== 'held' && notification.parked !== 'campaign'
        ? iso(notification.dueAt)
        : null,
    expires_at: iso(notification.expiresAt),
    attempts: attempts.map((attempt) => ({
      attempt_id: attemptTag(id, attempt.id),
      at: iso(attempt.at),
      provider: attempt.provider,
      outcome: attempt.outcome ?? (status === 'sending' ? null : 'unknown'),
      error_code: attempt.code ?? null,
      outage: attempt.outage,
    })),
    receipts: receipts
      .toSorted((a, b) => a.at - b.at)
      .map(({ attempt, kind, at, listed, failed }) => ({
        attempt_id: attemptTag(id, attempt),
        kind,
        at: iso(at),
        listed,
        failed,
      })),
    decisions: decisions.map((decision) => ({
      at: iso(decision.at),
      after_attempts: decision.after,
      verdict: decision.verdict,
      reason: decision.reason ?? null,
      detail: decision.detail ?? null,
      inputs: decision.provider ? { provider: decision.provider } : (decision.inputs ?? null),
      until:
        decision.verdict === 'deferred' && decision.reason !== 'campaign_paused'
          ? iso(decision.until)
          : null,
    })),
  };
}
