// Turns an event's drafts into notifications in the ledger.

import { addressHash } from '../../base/address.ts';
import { chunks, together } from '../../base/async.ts';
import { hashIn } from '../../base/hash.ts';
import type { Draft } from '../../core/events/draft.ts';
import { newNotification } from '../../core/notification/create.ts';
import { notificationId } from '../../core/notification/id.ts';
import type { Notification } from '../../core/notification/model.ts';
import { withAddress, withDecision } from '../../core/notification/transitions.ts';
import { addressOn } from '../../core/people/recipient.ts';
import { holdAtIntake } from '../../core/policy/decide.ts';
import type { Cause } from '../../core/policy/rule.ts';
import { depthAfter } from '../../core/policy/rules/loop-guard.ts';
import { waitsToBeRead } from '../../core/policy/rules/unless-read.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { handleOfList } from '../ledger/ledger.ts';
import { count } from '../runtime/metrics.ts';
import type { Arrival } from './arrival.ts';

type ArrivalWithCause = Arrival & { cause?: Cause };

/** The drafts that have the same notification id: one type, dedup key, user and channel. */
type DraftGroup = Draft[];

const GROUPS_AT_ONCE = 10;

/** Gives each draft's notification: a new one, or the one that it duplicates. */
export async function createNotifications(
  ledger: Ledger,
  drafts: Draft[],
  arrival: ArrivalWithCause,
): Promise<Notification[]> {
  /** By `messageKey`, the ids of the notifications that a fallback would stand by for. */
  const idsByMessage = new Map<string, string[]>();
  const idsOf = (message: string): string[] => idsByMessage.get(message) ?? [];

  async function createOrdinary(group: DraftGroup): Promise<Notification[]> {
    const created = await createForUser(ledger, group, arrival);
    // Nothing stands by for the inbox, since it never fails.
    const ids = created.filter(({ channel }) => channel !== 'inbox').map(({ id }) => id);
    for (const message of new Set(group.map(messageKey))) {
      idsByMessage.set(message, [...idsOf(message), ...ids]);
    }
    return created;
  }

  function createFallback(group: DraftGroup): Promise<Notification[]> {
    const standsBy = [...new Set(group.map(messageKey).flatMap(idsOf))];
    return createForUser(ledger, group, arrival, standsBy);
  }

  const groups = [...Map.groupBy(drafts, (draft) => idOf(draft)).values()];
  const ordinary = groups.filter((group) => !isFallback(group));
  const fallbacks = groups.filter(isFallback);
  // Fallbacks go last, since each names the notifications that it stands by for.
  return [
    ...(await inBatches(ordinary, createOrdinary)),
    ...(await inBatches(fallbacks, createFallback)),
  ];
}

async function inBatches(
  groups: DraftGroup[],
  create: (group: DraftGroup) => Promise<Notification[]>,
): Promise<Notification[]> {
  const notifications: Notification[] = [];
  for (const batch of chunks(groups, GROUPS_AT_ONCE)) {
    const created = await together(batch.map(create));
    notifications.push(...created.flat());
  }
  return notifications;
}

const isFallback = ([draft]: DraftGroup): boolean =>
  draft?.type.fallback?.channel === draft?.channel;

const addressOf = ({ channel, content }: Draft): string | undefined =>
  addressOn(channel, content.user);

/** Names one message to one recipient. Unlike the id, it is the same on every channel. */
const messageKey = ({ type, dedupKey, content, field }: Draft): string =>
  JSON.stringify([type.name, dedupKey, content.user.user_id ?? [field]]);

function idOf(draft: Draft, typeName = draft.type.name): string {
  const { dedupKey, channel, event } = draft;
  const { user_id: userId, email, phone } = draft.content.user;
  const address = (addressOf(draft) ?? email)?.toLowerCase() ?? phone;
  const recipient = userId ? `user:${userId}` : `address:${address}`;
  const inTenant = event.tenant === undefined ? [] : [event.tenant];
  return notificationId(typeName, dedupKey, recipient, channel, ...inTenant);
}

/**
 * A user has one notification, whatever address a repeat of the event gives. Only an event that
 * itself lists the user at several addresses makes more: one for each address that the first does
 * not cover.
 */
async function createForUser(
  ledger: Ledger,
  group: DraftGroup,
  arrival: ArrivalWithCause,
  standsBy?: string[],
): Promise<Notification[]> {
  async function create(id: string, draft: Draft, formerIds?: string[]): Promise<Notification> {
    const fresh = { ...fromDraft(id, draft, arrival), standsBy };
    const admission = { formerIds, queuedAt: arrival.queuedAt };
    const admitted = await ledger.notifications.admit(fresh, draft.content, admission);
    // A fan-out meets a user again if they are on two of its lists, or if a worker died.
    if (!admitted.isNew && !draft.lists) count('Duplicates');
    return admitted.notification;
  }

  const addressed = group.filter(addressOf);
  const firstDraft = addressed[0] ?? group[0];
  if (!firstDraft) return [];
  const formerIds = firstDraft.type.formerly?.map((name) => idOf(firstDraft, name));
  const first = await create(idOf(firstDraft), firstDraft, formerIds);

  const byAddressHash = Map.groupBy(addressed, (draft) => addressHash(addressOf(draft) ?? ''));
  if (byAddressHash.size < 2 || first.erased) return [first];
  const uncovered = [...byAddressHash].filter(([address]) => address !== first.addressHash);
  const others = uncovered.map(([address, [draft = firstDraft]]) =>
    create(notificationId(first.id, address), draft),
  );
  return [first, ...(await together(others))];
}

function fromDraft(id: string, draft: Draft, arrival: ArrivalWithCause): Notification {
  const { type, channel, cancelKey, event, lists } = draft;
  const { tenant } = event;
  const { user_id: userId, email, phone } = draft.content.user;
  const { happenedAt, cause, now } = arrival;
  const origin = {
    id,
    event: arrival.event,
    eventId: event.id,
    dedupKey: draft.maskedKey,
    userId,
    // With no user, it belongs to an address even on a channel that has none, so that an erasure
    // finds it.
    addressHash: userId ? undefined : addressHash(`${email ?? phone}`),
    tenant,
    campaign: event.campaign,
    cancelKey: cancelKey && hashIn(tenant, cancelKey),
    list: lists?.[0],
    lists: lists?.map((name) => handleOfList({ name, tenant })),
    inboxId: waitsToBeRead(type, channel) ? idOf({ ...draft, channel: 'inbox' }) : undefined,
    depth: depthAfter(cause),
    happenedAt,
  };
  const unaddressed = newNotification(type, channel, origin, firstDueAt(draft, happenedAt), now);
  const notification = withAddress(unaddressed, addressOf(draft));
  const hold = holdAtIntake(type, cause);
  return hold ? withDecision(notification, hold, now) : notification;
}

/**
 * Expiry counts from this time. It does not depend on when the event arrives, so that neither a
 * redrive nor a replayed outbox can revive stale mail.
 */
export function firstDueAt({ type, event }: Draft, happenedAt: number): number {
  if (event.sendAt !== undefined) return Math.max(event.sendAt, happenedAt);
  return happenedAt + (type.delay ?? 0);
}
