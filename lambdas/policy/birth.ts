// How a notification begins: from an event, or as the digest that an item opens.
import type { Type } from '../catalog/compiled.ts';
import type { Notification } from '../contract/notification.ts';
import { subscriptionTo } from './preferences.ts';
import { withRuling } from './transitions.ts';
import { mayHold } from './waits.ts';

type Origin = Pick<Notification, 'id' | 'event' | 'eventId' | 'dedupKey' | 'userId' | 'happenedAt'> &
  Partial<Pick<Notification, 'campaign' | 'cancelKey' | 'depth' | 'total' | 'address' | 'addressHash'>>;

export const requiredBasis = (type: Type): string => `required:${type.class}`;

/** Expiry and retention count from `firstDue`. */
export function newNotification(type: Type, origin: Origin, firstDue: number, now: number): Notification {
  const notification: Notification = {
    ...origin,
    type: type.name,
    class: type.class,
    channel: 'email',
    policyVersion: type.policyVersion,
    templateVersion: type.templateVersion,
    basis: type.topic ? subscriptionTo(type.topic, 'email', []).basis : requiredBasis(type),
    createdAt: now,
    dueAt: firstDue,
    expiresAt: firstDue + type.expiresAfter,
    retainUntil: Math.max(now, firstDue) + type.retainFor,
    attempts: [],
    receipts: [],
    decisions: [],
  };
  if (firstDue <= now) return notification;
  const scheduled = { ...notification, notBefore: firstDue, parked: mayHold(firstDue - now, 0) ? undefined : (true as const) };
  return withRuling(scheduled, { verdict: 'deferred', reason: 'scheduled', until: firstDue }, now);
}
