import type { Draft } from '../catalog/plan.ts';
import { addressHash } from '../contract/address.ts';
import { hash } from '../contract/hash.ts';
import type { Notification } from '../contract/notification.ts';
import { notificationId } from '../ledger/keys.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { newNotification } from '../policy/birth.ts';
import { type Cause, depthAfter, holdFor } from '../policy/loops.ts';
import { withAddress, withRuling } from '../policy/transitions.ts';
import { chunks, together } from '../runtime/async.ts';

export interface Arrival {
  event: string;
  /** The event's own time, or else when the bus or the gateway took it. */
  happenedAt: number;
  cause?: Cause;
  now: number;
}

const AT_ONCE = 10;

/** Gives each draft's notification: a new one, or the one that it duplicates. */
export async function createNotifications(ledger: Ledger, drafts: Draft[], arrival: Arrival): Promise<Notification[]> {
  const notifications: Notification[] = [];
  for (const groups of chunks([...Map.groupBy(drafts, idOf).values()], AT_ONCE)) {
    notifications.push(...(await together(groups.map((group) => createForUser(ledger, group, arrival)))).flat());
  }
  return notifications;
}

function idOf({ type, dedupKey, content: { user } }: Draft): string {
  const who = user.user_id ? `user:${user.user_id}` : `address:${user.email?.toLowerCase() ?? user.phone}`;
  return notificationId(type.name, dedupKey, who, 'email');
}

/**
 * A user has one notification, whatever address a repeat of the event gives. Only an event that itself lists
 * the user at several addresses makes more: one for each address that the first does not cover.
 */
async function createForUser(ledger: Ledger, drafts: Draft[], arrival: Arrival): Promise<Notification[]> {
  const addressed = Map.groupBy(
    drafts.filter(({ content }) => content.user.email),
    ({ content }) => addressHash(content.user.email ?? ''),
  );
  const [lead] = [...addressed.values(), drafts].flat();
  if (!lead) return [];
  const create = async (
    id: string,
    draft: Draft,
    extraAddress?: true,
  ): Promise<{ notification: Notification; isNew: boolean }> => {
    const fresh = { ...fromDraft(id, draft, arrival), extraAddress };
    const { written, row } = await ledger.notifications.create(fresh, draft.content);
    return { notification: row ?? fresh, isNew: written };
  };

  const { notification: first, isNew } = await create(idOf(lead), lead);
  await ledger.cancellations.noteNewest(first, isNew);
  if (addressed.size < 2 || first.erased) return [first];
  const others = [...addressed].filter(([address]) => address !== first.addressHash);
  const further = await together(
    others.map(([address, [draft = lead]]) => create(notificationId(first.id, address), draft, true)),
  );
  return [first, ...further.map(({ notification }) => notification)];
}

function fromDraft(
  id: string,
  { type, dedupKey, cancelKey, content, event }: Draft,
  { happenedAt, cause, now, ...arrival }: Arrival,
): Notification {
  const origin = {
    id,
    event: arrival.event,
    eventId: event.id,
    dedupKey,
    userId: content.user.user_id,
    campaign: event.campaign,
    cancelKey: cancelKey && hash(cancelKey),
    depth: depthAfter(cause),
    happenedAt,
  };
  // Expiry counts from here, so that neither a redrive nor a replayed outbox can revive stale mail.
  const firstDue = event.sendAt === undefined ? happenedAt + (type.delay ?? 0) : Math.max(event.sendAt, happenedAt);
  const notification = withAddress(newNotification(type, origin, firstDue, now), content.user.email);
  const hold = holdFor(type, cause);
  return hold ? withRuling(notification, hold, now) : notification;
}
