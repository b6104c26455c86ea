import type { Notification } from '../../core/notification/model.ts';
import { withDecision } from '../../core/notification/transitions.ts';
import { notificationId } from '../ledger/keys.ts';
import type { Known } from './facts.ts';
import type { Work } from './work.ts';

/**
 * Gives the notification to the user's first device, and makes a sibling for each of the others, so that each has
 * its own attempts and retries. Gives the siblings' ids, or nothing if the notification had changed meanwhile.
 */
export async function fanOut(
  { ledger }: Work,
  { facts, stored }: Known,
): Promise<string[] | undefined> {
  const [first, ...others] = facts.devices.filter(({ blocked }) => !blocked);
  const allowed = withDecision(
    facts.notification,
    { verdict: 'allowed', inputs: { devices: others.length + 1 } },
    facts.now,
  );
  const siblings = others.map(
    ({ id }): Notification => ({
      ...allowed,
      id: notificationId(stored.id, id),
      device: id,
      parent: stored.id,
      attempts: [],
      decisions: allowed.decisions.map((decision) => ({ ...decision, after: 0 })),
    }),
  );
  const ids = siblings.map(({ id }) => id);
  const bound = { ...allowed, device: first?.id, siblings: ids.length > 0 ? ids : undefined };
  const added = siblings.flatMap((sibling) => ledger.notifications.asCompanions(sibling));
  return (await ledger.notifications.swap(stored, bound, added)).written ? ids : undefined;
}
