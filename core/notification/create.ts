// How a notification begins: from an event, or as the digest that an item opens.

import type { Channel } from '../../channels/specs.ts';
import type { Type } from '../catalog/compiled.ts';
import type { PreferenceSet } from '../people/preferences.ts';
import { subscriptionTo } from '../people/preferences.ts';
import { mayWaitInQueue } from '../sending/waits.ts';
import type { Notification } from './model.ts';
import { withDecision } from './transitions.ts';

export type Origin = Pick<
  Notification,
  'id' | 'event' | 'eventId' | 'dedupKey' | 'userId' | 'happenedAt'
> &
  Partial<
    Pick<
      Notification,
      | 'campaign'
      | 'cancelKey'
      | 'depth'
      | 'total'
      | 'address'
      | 'addressHash'
      | 'device'
      | 'standsBy'
    >
  >;

/** On what ground a message may go, as the evidence states it. */
export function basisOf(type: Type, channel: Channel, preferences: PreferenceSet): string {
  return type.topic
    ? subscriptionTo(type.topic, channel, preferences).basis
    : `required:${type.class}`;
}

/** Expiry and retention count from `firstDue`. */
export function newNotification(
  type: Type,
  channel: Channel,
  origin: Origin,
  firstDue: number,
  now: number,
): Notification {
  const standby = type.fallback?.channel === channel ? type.fallback.after : 0;
  // The others get their head start even if the event is late.
  const until = standby ? Math.max(firstDue, now) + standby : firstDue;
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
  if (until <= now) return notification;
  const waiting = {
    ...notification,
    notBefore: until,
    parked: mayWaitInQueue(until - now) ? undefined : (true as const),
  };
  return withDecision(
    waiting,
    { verdict: 'deferred', reason: standby ? 'standby' : 'scheduled', until },
    now,
  );
}
