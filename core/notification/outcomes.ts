// What Postroom tells the bus and its webhooks. The function that writes a change and `relay`,
// which sees it on the stream, each work the outcome out, and must get the same.

import { hash } from '../../base/hash.ts';
import { usesEndpoints } from '../../channels/specs.ts';
import { EVERY_TOPIC, type HistoryEntry } from '../people/preferences.ts';
import type { Campaign } from '../policy/campaign.ts';
import type { CountName } from '../stack/metrics.ts';
import { isOutcomeCall } from './lanes.ts';
import type { Notification, Status } from './model.ts';
import { statusOf } from './status.ts';

export interface Outcome {
  /** The same for a repeat. */
  id: string;
  type: string;
  detail: Record<string, unknown>;
  /** When its cause happened. An erasure after that covers it. */
  happenedAt?: number;
  messageId?: string;
  /** Counted as it is published, so that an alarm is no easier to lose than the outcome. */
  metrics: CountName[];
  /** For an unsubscribe: the mail whose link was followed. */
  mail?: HistoryEntry['mail'];
}

const idOf = (...identity: unknown[]): string => `out_${hash(...identity)}`;

/**
 * A dead device, a user's broken endpoint, a STOP and a provider's own suppression list are one
 * recipient's trouble, and no reason to alarm an operator.
 */
function isRecipientsTrouble(notification: Notification): boolean {
  const { channel, attempts, receipts } = notification;
  if (usesEndpoints(channel)) return attempts.length > 0 && !isOutcomeCall(notification);
  if (attempts.at(-1)?.blocked) return true;
  return receipts.some(({ kind, listed }) => listed || kind === 'opted_out');
}

function metricsOf(notification: Notification, status: Status): CountName[] {
  if (status === 'held') return ['Held'];
  const isUnsent = status === 'failed' || status === 'unconfirmed';
  return isUnsent && !isRecipientsTrouble(notification) ? ['Unsent'] : [];
}

/** Nothing, unless the status or its reason has changed, and the status is among `announced`. */
export function notificationOutcome(
  old: (Notification & { rev?: string }) | undefined,
  next: Notification,
  announced: Status[],
): Outcome | undefined {
  const { status, reason } = statusOf(next);
  const before = old && statusOf(old);
  const isUnchanged = before?.status === status && before.reason === reason;
  if (isUnchanged || !announced.includes(status)) return undefined;
  return {
    id: idOf(next.id, old?.rev ?? next.createdAt),
    type: `notification.${status}`,
    detail: {
      notification_id: next.id,
      status,
      reason: reason ?? null,
      type: next.type,
      class: next.class,
      channel: next.channel,
      user_id: next.userId ?? null,
      tenant: next.tenant ?? null,
      address: next.address ?? null,
      campaign: next.campaign ?? null,
      source_event: next.event,
      source_event_id: next.eventId ?? null,
    },
    happenedAt: next.happenedAt,
    messageId: next.attempts.findLast(({ messageId }) => messageId)?.messageId,
    metrics: metricsOf(next, status),
  };
}

export function unsubscribeOutcome(
  entry: HistoryEntry & { pk: string; sk: string },
): Outcome | undefined {
  const { optedOut, userId = null, tenant = null, via, mail, change, at } = entry;
  if (!optedOut) return undefined;
  const optOuts = change.choices.filter(({ on }) => !on);
  const from = optOuts.map(({ topic, channel }) => ({
    topic: topic === EVERY_TOPIC ? null : topic,
    channel,
  }));
  const metrics = optOuts.map(
    ({ topic }): CountName => (topic === EVERY_TOPIC ? 'ChannelsTurnedOff' : 'Unsubscribes'),
  );
  return {
    id: idOf(entry.pk, entry.sk),
    type: 'user.unsubscribed',
    detail: { user_id: userId, tenant, from, via, notification_id: mail?.notificationId ?? null },
    happenedAt: at,
    metrics: [...new Set(metrics)],
    mail,
  };
}

export function campaignOutcome(old: Campaign | undefined, next: Campaign): Outcome | undefined {
  const { id, tenant, status, reason, inputs = null } = next;
  if (status !== 'paused' || old?.status === 'paused') return undefined;
  return {
    id: idOf('campaign', tenant === undefined ? id : [tenant, id], next.round),
    type: 'campaign.paused',
    detail: { campaign: id, tenant: tenant ?? null, reason, inputs },
    metrics: reason === 'operator' ? [] : ['Held'],
  };
}
