import { preferenceBasis } from '../catalog/compiled.ts';
import type { Draft } from '../catalog/plan.ts';
import { addressHash } from '../contract/address.ts';
import type { Notification } from '../contract/notification.ts';
import { notificationId } from '../ledger/keys.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { withAddress } from '../policy/transitions.ts';
import { chunks, together } from '../runtime/async.ts';

interface Arrival {
  event: string;
  /** When the bus or the gateway took the event. Expiry counts from here, so that a redrive cannot revive stale mail. */
  arrivedAt: number;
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
  const create = (id: string, draft: Draft): Promise<Notification> =>
    ledger.notifications.create(fromDraft(id, draft, arrival), draft.content);

  const first = await create(idOf(lead), lead);
  if (addressed.size < 2) return [first];
  const others = [...addressed].filter(([address]) => address !== first.addressHash);
  return [
    first,
    ...(await together(others.map(([address, [draft = lead]]) => create(notificationId(first.id, address), draft)))),
  ];
}

function fromDraft(
  id: string,
  { type, dedupKey, content, eventId, campaign }: Draft,
  { event, arrivedAt, now }: Arrival,
): Notification {
  const notification: Notification = {
    id,
    type: type.name,
    class: type.class,
    channel: 'email',
    event,
    eventId,
    dedupKey,
    userId: content.user.user_id,
    campaign,
    policyVersion: type.policyVersion,
    templateVersion: type.templateVersion,
    basis: preferenceBasis(type),
    createdAt: now,
    dueAt: arrivedAt,
    expiresAt: arrivedAt + type.expiresAfter,
    retainUntil: now + type.retainFor,
    attempts: [],
    receipts: [],
    decisions: [],
  };
  return withAddress(notification, content.user.email);
}
