import type { Decision, Notification } from '../notification/model.ts';
import { isOpen } from '../notification/status.ts';
import { withDecision } from '../notification/transitions.ts';

/**
 * An erasure covers all that happened up to it, however late that reaches the ledger. What happens
 * after it belongs to a new user.
 */
export const isErasedBy = (
  { happenedAt }: Pick<Notification, 'happenedAt'>,
  erasedAt: number | undefined,
): boolean => erasedAt !== undefined && happenedAt <= erasedAt;

/** Keeps the id, which is a hash, so that a repeat of the event is still a duplicate. */
export const anonymous = (notification: Notification): Notification => ({
  ...notification,
  erased: true,
  userId: undefined,
  address: undefined,
  addressHash: undefined,
  device: undefined,
  eventId: undefined,
  dedupKey: undefined,
  cancelKey: undefined,
  list: undefined,
  lists: undefined,
  inboxId: undefined,
  attempts: notification.attempts.map((attempt) => ({
    ...attempt,
    to: undefined,
    messageId: undefined,
  })),
  decisions: notification.decisions.map((decision) => ({ ...decision, inputs: undefined })),
});

/** Cancels it, if it is still open, and makes it anonymous. */
export function erased(notification: Notification, now: number): Notification {
  if (!isOpen(notification)) return anonymous(notification);
  const cancellation: Decision = { verdict: 'skipped', reason: 'cancelled', detail: 'erased' };
  return anonymous(withDecision(notification, cancellation, now));
}
