// The record of what a user has lately been sent, which caps and repeat windows count.

import { hash } from '../../base/hash.ts';
import { type CompiledCatalog, type Type, typeNamed } from '../catalog/compiled.ts';
import type { Notification } from '../notification/model.ts';

/** One mail that has gone to a user, or may have. Caps and repeat windows count these. */
export interface Slot {
  /** The end of the notification's id. */
  id: string;
  /** The end of its parent's. A message counts once, however many devices it goes to. */
  of?: string;
  attempt: string;
  at: number;
  type: string;
  campaign?: string;
  /** Shared by the mails that one event sends to a user's several addresses. */
  event: string;
}

/** Kept beyond the highest cap, since a slot whose call is under way may be given back. */
const SPARE_SLOTS = 20;
/** The most that are kept for repeat windows, which need one for each type and campaign. */
const MOST_FOR_REPEATS = 200;

const shortId = (id: string): string => id.slice(-12);
const shortHash = (text: string | undefined): string => hash(text).slice(0, 8);

/** The same for the slots of one message's several devices. */
const messageOf = (slot: Slot): string => slot.of ?? slot.id;

/**
 * Types of one class share a pool of slots. Digests have a pool of their own, since they do not
 * count towards the cap that fills them.
 */
export const poolOf = (type: Type): string => (type.when === undefined ? type.class : 'digests');

function typesInPoolOf(catalog: CompiledCatalog, type: Type): Type[] {
  // The type of an outcome's webhook is in no catalog, and shares no pool.
  if (!catalog.types.includes(type)) return [];
  return catalog.types.filter((other) => poolOf(other) === poolOf(type));
}

/** How long any cap or repeat window of the pool looks back. */
export function slotLife(catalog: CompiledCatalog, type: Type): number {
  const types = typesInPoolOf(catalog, type);
  const spans = types.flatMap(({ cap, repeatWindow }) => [cap?.per ?? 0, repeatWindow ?? 0]);
  return Math.max(0, ...spans);
}

function highestCap(catalog: CompiledCatalog, type: Type): number {
  const limits = typesInPoolOf(catalog, type).map(({ cap }) => cap?.limit ?? 0);
  return Math.max(0, ...limits);
}

/** A cap counts the whole class's mail, and a repeat window only its own type's. */
export const takesSlot = (catalog: CompiledCatalog, type: Type): boolean =>
  type.repeatWindow !== undefined || highestCap(catalog, type) > 0;

/**
 * Only the slots that could still change a verdict, so that the row does not grow with a user's
 * traffic. Slots are oldest first.
 */
export function slotsNeeded(
  slots: Slot[],
  catalog: CompiledCatalog,
  type: Type,
  now: number,
): Slot[] {
  const since = now - slotLife(catalog, type);
  const live = slots.filter(({ at }) => at > since);

  const newestMessages = [...new Set(live.map(messageOf).reverse())];
  const forCaps = newestMessages.slice(0, highestCap(catalog, type) + SPARE_SLOTS);

  const inRepeatWindow = live.filter((slot) => {
    const repeatWindow = typeNamed(catalog, slot.type)?.repeatWindow ?? 0;
    return slot.at > now - repeatWindow;
  });
  const forRepeats = inRepeatWindow.slice(-MOST_FOR_REPEATS).map(messageOf);

  const needed = new Set([...forCaps, ...forRepeats]);
  return live.filter((slot) => needed.has(messageOf(slot)));
}

export function slotFor(notification: Notification, attempt: string, at: number): Slot {
  const { id, parent, type, campaign, dedupKey } = notification;
  return {
    id: shortId(id),
    of: parent && shortId(parent),
    attempt,
    at,
    type,
    event: shortHash(dedupKey),
    campaign: campaign && shortHash(campaign),
  };
}

/** One slot for each other message of the last `span`. A message's own never count against it. */
export function othersWithin(
  slots: Slot[],
  notification: Notification,
  span: number,
  now: number,
): Slot[] {
  const recent = slots.filter(({ at }) => at > now - span);
  const byMessage = new Map(recent.map((slot) => [messageOf(slot), slot]));
  byMessage.delete(shortId(notification.parent ?? notification.id));
  return [...byMessage.values()];
}
