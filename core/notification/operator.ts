// What an operator can do to one notification. Each gives it changed, unchanged if it is already so, or the reason why not.
import type { Notification } from './model.ts';
import { isOpen, statusOf } from './status.ts';
import { withDecision } from './transitions.ts';

export type Action = (notification: Notification, by: string, now: number) => Notification | string;

const released = (
  notification: Notification,
  verdict: 'approved' | 'retried',
  by: string,
  now: number,
): Notification => ({
  ...withDecision(notification, { verdict, inputs: { by } }, now),
  dueAt: now,
  parked: undefined,
});

const approve: Action = (notification, by, now) => {
  const { status } = statusOf(notification);
  if (status === 'held') return released(notification, 'approved', by, now);
  return notification.decisions.some(({ verdict }) => verdict === 'approved')
    ? notification
    : `it is ${status}, not held`;
};

/** A call that is under way cannot be stopped, but no other will follow it. */
const cancel: Action = (notification, by, now) => {
  const { status, reason } = statusOf(notification);
  if (isOpen(notification))
    return withDecision(
      notification,
      { verdict: 'skipped', reason: 'cancelled', detail: 'operator', inputs: { by } },
      now,
    );
  return reason === 'cancelled' ? notification : `it is already ${status}`;
};

/** It starts afresh: every rule applies again, and so do all its retry steps. */
const retry: Action = (notification, by, now) => {
  const { status, reason } = statusOf(notification);
  if (status === 'ready') return notification;
  if (['delivered', 'complained', 'sending', 'held'].includes(status)) return `it is ${status}`;
  const last = notification.attempts.at(-1);
  if (last && !last.outcome && now < notification.dueAt) return 'a call is under way';
  if (reason === 'digested') return 'it is in a digest; retry that instead';
  if (notification.erased) return 'its user has been erased';
  if (now >= notification.expiresAt) return 'it has expired';
  // A hold is ruled at intake, so it must be carried over, or a cancel and a retry would stand in for an approval.
  const hold = notification.decisions.findLast(
    ({ verdict }) => verdict === 'held' || verdict === 'approved',
  );
  const fresh = released(notification, 'retried', by, now);
  return hold?.verdict === 'held' ? withDecision(fresh, hold, now) : fresh;
};

export const ACTIONS = new Map(Object.entries({ approve, cancel, retry }));
