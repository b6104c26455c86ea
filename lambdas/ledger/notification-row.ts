// How a notification and its content are stored, and under which keys the indexes list it.

import { MINUTE } from '../../base/time.ts';
import { laneOf } from '../../core/notification/lanes.ts';
import type { Content, Notification, Status } from '../../core/notification/model.ts';
import { isOpen, statusOf } from '../../core/notification/status.ts';
import { anonymous } from '../../core/people/erasure.ts';
import { campaignKeyOf, indexKeys, keys, prefixes } from './keys.ts';
import type { Row } from './table.ts';
import { toTtl } from './table.ts';

interface IndexKeys {
  /** A copy of the derived status, for the stream's filter. */
  status: Status;
  seq: string;
  userKey?: string;
  campaignKey?: string;
  statusKey?: string;
  dueKey?: string;
  wakeAt?: number;
}

/** A notification as the ledger gave it. Only such a one can be changed. */
export type Stored = Notification & Row & IndexKeys;

export type ContentRow = Row & { content: string };

/** Content whose notification could not be written. */
export type StrayContent = ContentRow & { userKey: string; seq: string; happenedAt: number };

/**
 * Nearly every notification passes through these, so indexing them would nearly double the writes.
 */
export const UNINDEXED_STATUSES: Status[] = ['ready', 'sending', 'sent', 'delivered'];

/** How long after it is due a notification's lane message is presumed lost. */
export const PRESUMED_LOST_AFTER = 2 * MINUTE;

export function toRow(given: Notification, old?: Stored): Omit<Stored, 'v'> {
  // A worker that was in flight during an erasure must not write back what it knew.
  const notification = given.erased ? anonymous(given) : given;
  const { id, userId } = notification;
  const campaign = campaignKeyOf(notification);
  const { status } = statusOf(notification);
  const dueKey = isOpen(notification) ? dueKeyOf(notification) : undefined;
  const indexedAt = old?.dueKey === dueKey ? old?.wakeAt : undefined;
  const isIndexedByStatus = !UNINDEXED_STATUSES.includes(status);
  return {
    ...notification,
    ...keys.notification(id),
    ttl: toTtl(notification.retainUntil),
    status,
    seq: indexKeys.seq(notification.createdAt, id),
    userKey: userId && indexKeys.user(userId),
    campaignKey: campaign && indexKeys.sharded(campaign, id),
    statusKey: isIndexedByStatus ? indexKeys.sharded(prefixes.status(status), id) : undefined,
    dueKey,
    wakeAt: dueKey ? wakeTime(notification, status, indexedAt) : undefined,
  };
}

function dueKeyOf(notification: Notification): string {
  const prefix = prefixes.due(laneOf(notification), waitingAs(notification));
  return indexKeys.sharded(prefix, notification.id);
}

/** A `Waiting`, or the key of the paused campaign that it waits for. */
function waitingAs(notification: Notification): string {
  const { parked, channel } = notification;
  if (parked === 'campaign') return campaignKeyOf(notification) ?? '';
  if (!parked) return 'queued';
  return channel === 'email' ? 'parked' : 'unpaced';
}

/** When sweep should look at it. `indexedAt` is the time that it has in that partition, if any. */
function wakeTime(notification: Notification, status: Status, indexedAt = 0): number {
  const { parked, dueAt, expiresAt } = notification;
  if (parked === 'campaign') return expiresAt;
  if (parked) return dueAt;
  // Moving an index entry costs two writes, so a claim keeps one that is already late enough.
  if (status === 'sending' && indexedAt > dueAt) return indexedAt;
  return dueAt + PRESUMED_LOST_AFTER;
}

/** As text, the data is safe from DynamoDB's limits on nesting and numbers. */
export function toContentRow(notification: Notification, content: Content): Omit<ContentRow, 'v'> {
  return {
    ...keys.content(notification.id),
    content: JSON.stringify(content),
    ttl: toTtl(notification.expiresAt),
  };
}
