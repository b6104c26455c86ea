import { addressHash } from '../../base/address.ts';
import { chunks, together } from '../../base/async.ts';
import { hash } from '../../base/hash.ts';
import type { Draft } from '../../core/events/interpret.ts';
import { newNotification } from '../../core/notification/create.ts';
import { notificationId } from '../../core/notification/id.ts';
import type { Notification } from '../../core/notification/model.ts';
import { withAddress, withDecision } from '../../core/notification/transitions.ts';
import { addressOn } from '../../core/people/recipient.ts';
import { holdAtIntake } from '../../core/policy/decide.ts';
import type { Cause } from '../../core/policy/rule.ts';
import { depthAfter } from '../../core/policy/rules/loop-guard.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { count } from '../runtime/metrics.ts';

interface Arrival {
  event: string;
  /** The event's own time, or else when the bus or the gateway took it. */
  happenedAt: number;
  queuedAt: number;
  cause?: Cause;
  now: number;
}

const AT_ONCE = 10;

/** Gives each draft's notification: a new one, or the one that it duplicates. */
export async function createNotifications(
  ledger: Ledger,
  drafts: Draft[],
  arrival: Arrival,
): Promise<Notification[]> {
  const notifications: Notification[] = [];
  const all = [...Map.groupBy(drafts, (draft) => idOf(draft)).values()];
  const isFallback = ([draft]: Draft[]): boolean =>
    draft?.type.fallback?.channel === draft?.channel;
  const byMessage = new Map<string, string[]>();
  // Fallbacks go last, since each names the notifications that it stands by for.
  for (const groups of [
    ...chunks(
      all.filter((group) => !isFallback(group)),
      AT_ONCE,
    ),
    ...chunks(all.filter(isFallback), AT_ONCE),
  ]) {
    const made = groups.map(async (group) => {
      const messages = [...new Set(group.map(messageOf))];
      const standsBy = isFallback(group)
        ? [...new Set(messages.flatMap((message) => byMessage.get(message) ?? []))]
        : undefined;
      const own = await createForUser(ledger, group, arrival, standsBy);
      const watched = own.flatMap(({ id, channel }) => (standsBy || channel === 'inbox' ? [] : id));
      for (const message of messages)
        byMessage.set(message, [...(byMessage.get(message) ?? []), ...watched]);
      return own;
    });
    notifications.push(...(await together(made)).flat());
  }
  return notifications;
}

const addressOf = ({ channel, content }: Draft): string | undefined =>
  addressOn(channel, content.user);

/** The same on every channel. */
const messageOf = ({ type, dedupKey, content: { user }, field }: Draft): string =>
  JSON.stringify([type.name, dedupKey, user.user_id ?? [field]]);

function idOf(draft: Draft, typeName = draft.type.name): string {
  const { user_id, email, phone } = draft.content.user;
  const who = user_id
    ? `user:${user_id}`
    : `address:${(addressOf(draft) ?? email)?.toLowerCase() ?? phone}`;
  return notificationId(typeName, draft.dedupKey, who, draft.channel);
}

/**
 * A user has one notification, whatever address a repeat of the event gives. Only an event that itself lists
 * the user at several addresses makes more: one for each address that the first does not cover.
 */
async function createForUser(
  ledger: Ledger,
  drafts: Draft[],
  arrival: Arrival,
  standsBy?: string[],
): Promise<Notification[]> {
  const addressed = Map.groupBy(drafts.filter(addressOf), (draft) =>
    addressHash(addressOf(draft) ?? ''),
  );
  const [lead] = [...addressed.values(), drafts].flat();
  if (!lead) return [];
  const create = async (id: string, draft: Draft, formerIds?: string[]): Promise<Notification> => {
    const fresh = { ...fromDraft(id, draft, arrival), standsBy };
    const { isNew, notification } = await ledger.notifications.admit(fresh, draft.content, {
      formerIds,
      queuedAt: arrival.queuedAt,
    });
    if (!isNew) count('Duplicates');
    return notification;
  };

  const formerIds = lead.type.formerly?.map((name) => idOf(lead, name));
  const first = await create(idOf(lead), lead, formerIds);
  if (addressed.size < 2 || first.erased) return [first];
  const others = [...addressed].filter(([address]) => address !== first.addressHash);
  return [
    first,
    ...(await together(
      others.map(([address, [draft = lead]]) => create(notificationId(first.id, address), draft)),
    )),
  ];
}

function fromDraft(
  id: string,
  { type, channel, maskedKey, cancelKey, content, event }: Draft,
  { happenedAt, cause, now, ...arrival }: Arrival,
): Notification {
  const { user_id: userId, email, phone } = content.user;
  const origin = {
    id,
    event: arrival.event,
    eventId: event.id,
    dedupKey: maskedKey,
    userId,
    // With no user, it belongs to an address even on a channel that has none, so that an erasure finds it.
    addressHash: userId ? undefined : addressHash(`${email ?? phone}`),
    campaign: event.campaign,
    cancelKey: cancelKey && hash(cancelKey),
    depth: depthAfter(cause),
    happenedAt,
  };
  // Expiry counts from here, so that neither a redrive nor a replayed outbox can revive stale mail.
  const firstDue =
    event.sendAt === undefined
      ? happenedAt + (type.delay ?? 0)
      : Math.max(event.sendAt, happenedAt);
  const notification = withAddress(
    newNotification(type, channel, origin, firstDue, now),
    addressOn(channel, content.user),
  );
  const hold = holdAtIntake(type, cause);
  return hold ? withDecision(notification, hold, now) : notification;
}
