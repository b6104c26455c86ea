// How a notification begins: from an event, or as the digest that an item opens.

import type { Channel } from '../../channels/specs.ts';
import type { Type } from '../catalog/compiled.ts';
import type { Chosen } from '../people/subscription.ts';
import { subscriptionTo, topicOfType } from '../people/subscription.ts';
import { mayWaitInQueue } from '../sending/waits.ts';
import type { Notification } from './model.ts';
import { withDecision } from './transitions.ts';

/** The fields of a new notification that do not follow from its type. */
export type Origin = Pick<
  Notification,
  | 'id'
  | 'event'
  | 'eventId'
  | 'dedupKey'
  | 'userId'
  | 'tenant'
  | 'happenedAt'
  | 'campaign'
  | 'cancelKey'
  | 'list'
  | 'lists'
  | 'inboxId'
  | 'depth'
  | 'total'
  | 'address'
  | 'addressHash'
  | 'device'
  | 'standsBy'
>;

/** On what ground a message may go, as the evidence states it. */
export function basisOf(type: Type, channel: Channel, chosen: Chosen): string {
  const topic = topicOfType(type);
  return topic ? subscriptionTo(topic, channel, chosen).basis : `required:${type.class}`;
}

/** Expiry and retention count from `firstDue`. */
export function newNotification(
  type: Type,
  channel: Channel,
  origin: Origin,
  firstDue: number,
  now: number,
): Notification {
  const notification: Notification = {
    ...origin,
    type: type.name,
    class: type.class,
    channel,
    policyVersion: type.policyVersion,
    templateVersion: type.templateVersion,
    basis: basisOf(type, channel, { preferences: [] }),
    createdAt: now,
    dueAt: firstDue,
    expiresAt: firstDue + type.expiresAfter,
    retainUntil: Math.max(now, firstDue) + type.retainFor,
    attempts: [],
    receipts: [],
    decisions: [],
  };

  // The inbox, and the channels that a fallback stands by for, get their head start even if the
  // event is late.
  const toRead = origin.inboxId ? (type.unlessRead ?? 0) : 0;
  const toStandBy = type.fallback?.channel === channel ? type.fallback.after : 0;
  const headStart = toRead + toStandBy;
  const until = headStart ? Math.max(firstDue, now) + headStart : firstDue;
  if (until <= now) return notification;

  const waiting: Notification = {
    ...notification,
    notBefore: until,
    parked: mayWaitInQueue(until - now) ? undefined : true,
  };
  const reason = toStandBy ? 'standby' : 'scheduled';
  const detail = toRead ? 'unless_read' : undefined;
  return withDecision(waiting, { verdict: 'deferred', reason, detail, until }, now);
}
