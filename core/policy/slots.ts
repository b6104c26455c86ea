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
const SPARE = 20;
/** One is needed for each type and campaign. */
const MOST_FOR_REPEATS = 200;

/** Types of one class share their slots. Digests keep theirs apart, since they do not count towards the cap that fills them. */
export const poolOf = (type: Type): string => (type.when === undefined ? type.class : 'digests');

const sharingWith = (catalog: CompiledCatalog, type: Type): Type[] =>
  catalog.types.filter((other) => catalog.types.includes(type) && poolOf(other) === poolOf(type));

/** How long any cap or repeat window of the pool looks back. */
export const slotLife = (catalog: CompiledCatalog, type: Type): number =>
  Math.max(
    0,
    ...sharingWith(catalog, type).flatMap(({ cap, repeatWindow = 0 }) => [
      cap?.per ?? 0,
      repeatWindow,
    ]),
  );

const highestCap = (catalog: CompiledCatalog, type: Type): number =>
  Math.max(0, ...sharingWith(catalog, type).map(({ cap }) => cap?.limit ?? 0));

/** A cap counts the whole class's mail, and a repeat window only its own type's. */
export const takesSlot = (catalog: CompiledCatalog, type: Type): boolean =>
  type.repeatWindow !== undefined || highestCap(catalog, type) > 0;

/** Only the slots that could still change a verdict, so that the row does not grow with a user's traffic. */
export function slotsNeeded(
  slots: Slot[],
  catalog: CompiledCatalog,
  type: Type,
  now: number,
): Slot[] {
  const since = now - slotLife(catalog, type);
  const live = slots.filter(({ at }) => at > since);
  const messageOf = (slot: Slot): string => slot.of ?? slot.id;
  const forCaps = [...new Set(live.map(messageOf).reverse())].slice(
    0,
    highestCap(catalog, type) + SPARE,
  );
  const forRepeats = live.filter(
    (slot) => slot.at > now - (typeNamed(catalog, slot.type)?.repeatWindow ?? 0),
  );
  const kept = new Set([...forCaps, ...forRepeats.slice(-MOST_FOR_REPEATS).map(messageOf)]);
  return live.filter((slot) => kept.has(messageOf(slot)));
}

export const slotFor = (
  { id, parent, type, campaign, dedupKey }: Notification,
  attempt: string,
  at: number,
): Slot => ({
  id: id.slice(-12),
  of: parent?.slice(-12),
  attempt,
  at,
  type,
  event: hash(dedupKey).slice(0, 8),
  campaign: campaign && hash(campaign).slice(0, 8),
});

/** A message's own slots never count against it. */
export function othersWithin(
  slots: Slot[],
  { id, parent = id }: Notification,
  span: number,
  now: number,
): Slot[] {
  const messages = new Map(
    slots.filter(({ at }) => at > now - span).map((slot) => [slot.of ?? slot.id, slot]),
  );
  messages.delete(parent.slice(-12));
  return [...messages.values()];
}
