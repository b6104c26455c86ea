// What Postroom tells the bus and its webhooks. The writer of a change and the stream's reader each work it out, and get the same.

import { hash } from '../../base/hash.ts';
import { usesEndpoints } from '../../channels/specs.ts';
import { EVERY_TOPIC, type HistoryEntry } from '../people/preferences.ts';
import type { Campaign } from '../policy/campaign.ts';
import type { CountName } from '../stack/metrics.ts';
import { HOOK_PREFIX } from './lanes.ts';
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
  /** These are counted as it is published, so that an alarm is no easier to lose than the outcome. */
  metrics: CountName[];
  /** For an unsubscribe: the mail whose link was followed. */
  mail?: HistoryEntry['mail'];
}

const idOf = (...identity: unknown[]): string => `out_${hash(...identity)}`;

/** A dead device, a user's broken endpoint, a STOP and a provider's own list are one recipient's trouble, and not an operator's. */
function isRecipientsTrouble({ channel, device, attempts, receipts }: Notification): boolean {
  if (usesEndpoints(channel)) return attempts.length > 0 && !device?.startsWith(HOOK_PREFIX);
  return (
    attempts.at(-1)?.blocked === true ||
    receipts.some(({ kind, listed }) => listed || kind === 'opted_out')
  );
}

function metricsOf(notification: Notification, status: Status): CountName[] {
  if (status === 'held') return ['Held'];
  const isUnsent = status === 'failed' || status === 'unconfirmed';
  return isUnsent && !isRecipientsTrouble(notification) ? ['Unsent'] : [];
}

export function notificationOutcome(
  old: (Notification & { rev?: string }) | undefined,
  next: Notification,
  statuses: Status[],
): Outcome | undefined {
  const { status, reason = null } = statusOf(next);
  const unchanged = old && JSON.stringify(statusOf(old)) === JSON.stringify(statusOf(next));
  if (unchanged || !statuses.includes(status)) return undefined;
  const {
    id,
    type,
    channel,
    userId = null,
    address = null,
    campaign = null,
    eventId = null,
  } = next;
  return {
    id: idOf(id, old?.rev ?? next.createdAt),
    type: `notification.${status}`,
    detail: {
      notification_id: id,
      status,
      reason,
      type,
      class: next.class,
      channel,
      user_id: userId,
      address,
      campaign,
      source_event: next.event,
      source_event_id: eventId,
    },
    happenedAt: next.happenedAt,
    messageId: next.attempts.findLast(({ messageId }) => messageId)?.messageId,
    metrics: metricsOf(next, status),
  };
}

export function unsubscribeOutcome(
  entry: HistoryEntry & { pk: string; sk: string },
): Outcome | undefined {
  const { optedOut, userId = null, via, mail, change, at } = entry;
  if (!optedOut) return undefined;
  const off = change.choices.filter(({ on }) => !on);
  const from = off.map(({ topic, channel }) => ({
    topic: topic === EVERY_TOPIC ? null : topic,
    channel,
  }));
  return {
    id: idOf(entry.pk, entry.sk),
    type: 'user.unsubscribed',
    detail: { user_id: userId, from, via, notification_id: mail?.notificationId ?? null },
    happenedAt: at,
    metrics: [
      ...new Set(
        from.map(({ topic }): CountName => (topic === null ? 'ChannelsTurnedOff' : 'Unsubscribes')),
      ),
    ],
    mail,
  };
}

export function campaignOutcome(old: Campaign | undefined, next: Campaign): Outcome | undefined {
  const { id, status, reason, inputs = null } = next;
  if (status !== 'paused' || old?.status === 'paused') return undefined;
  return {
    id: idOf('campaign', id, next.round),
    type: 'campaign.paused',
    detail: { campaign: id, reason, inputs },
    metrics: reason === 'operator' ? [] : ['Held'],
  };
}
