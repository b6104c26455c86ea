// What goes on the rejected queue when an event has failed for only some of its recipients.

import { isObject } from '../../base/problem.ts';
import type { Envelope } from '../../core/events/event.ts';
import { namesList } from '../../core/events/event.ts';

/**
 * The event with only the recipients at the `failed` places of its `to`, so that the queue keeps
 * nobody else's data. A failed user's other entries stay, so that a redrive sends to each address.
 */
export function withOnlyFailed(envelope: Envelope, failed: number[]): Envelope {
  const { detail } = envelope;
  if (!isObject(detail) || !Array.isArray(detail.to)) return envelope;

  const failedUsers = detail.to.filter((_, place) => failed.includes(place)).map(userIdOf);
  const isFailedUser = (userId: string): boolean => userId !== '' && failedUsers.includes(userId);
  const to = detail.to.filter(
    (recipient, place) => failed.includes(place) || isFailedUser(userIdOf(recipient)),
  );
  const hasList = to.some(namesList);
  const mayReach = (userId: unknown): boolean => hasList || isFailedUser(`${userId}`);
  const except = [detail.except ?? []].flat().filter(mayReach);
  return { ...envelope, detail: { ...detail, to, except: except.length > 0 ? except : undefined } };
}

/** Empty for a recipient that has none. */
const userIdOf = (recipient: unknown): string =>
  isObject(recipient) ? `${recipient.user_id ?? ''}` : '';
