// How a notification begins: from an event, or as the digest that an item opens.

import type { Channel } from '../../channels/specs.ts';
import type { Type } from '../catalog/compiled.ts';
import type { PreferenceSet } from '../people/preferences.ts';
import { subscriptionTo } from '../people/preferences.ts';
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
  | 'happenedAt'
  | 'campaign'
  | 'cancelKey'
  | 'depth'
  | 'total'
  | 'address'
  | 'addressHash'
  | 'device'
  | 'standsBy'
>;

/** On what ground a message may go, as the evidence states it. */
export function basisOf(type: Type, channel: Channel, preferences: PreferenceSet): string {
  if (!type.topic) return `required:${type.class}`;
  return subscriptionTo(type.topic, channel, preferences).basis;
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
    basis: basisOf(type, channel, []),
    createdAt: now,
    dueAt: firstDue,
    expiresAt: firstDue + type.expiresAfter,
    retainUntil: Math.max(now, firstDue) + type.retainFor,
    attempts: [],
    receipts: [],
    decisions: [],
  };

  // A fallback stands by. The type's other channels get their head start even if the event is late.
  const headStart = type.fallback?.channel === channel ? type.fallback.after : 0;
  const until = headStart ? Math.max(firstDue, now) + headStart : firstDue;
  if (until <= now) return notification;

  const waiting: Notification = {
    ...notification,
    notBefore: until,
    parked: mayWaitInQueue(until - now) ? undefined : true,
  };
  const reason = headStart ? 'standby' : 'scheduled';
  return withDecision(waiting, { verdict: 'deferred', reason, until }, now);
}
