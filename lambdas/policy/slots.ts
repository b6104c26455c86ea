import type { CompiledCatalog, Type } from '../catalog/compiled.ts';
import { hash } from '../contract/hash.ts';
import type { Notification } from '../contract/notification.ts';
import { HOUR } from '../contract/time.ts';

/** One mail that has gone to a user, or may have. Caps, repeat windows and the loop guard all count these. */
export interface Slot {
  /** The end of the notification's id. */
  id: string;
  attempt: string;
  at: number;
  type: string;
  campaign?: string;
  /** Shared by the mails that one event sends to a user's several addresses. */
  event: string;
}

export const LOOP_WINDOW = HOUR;

/** Types of one class share their slots. Digests keep theirs apart, since they do not count towards the cap that fills them. */
export const poolOf = (type: Type): string => (type.when === undefined ? type.class : 'digests');

/** How long any rule of the pool looks back. Zero if none does, and then no slot is taken. */
export const slotLife = (catalog: CompiledCatalog, type: Type): number =>
  Math.max(
    ...catalog.types
      .filter((other) => poolOf(other) === poolOf(type))
      .flatMap(({ cap, repeatWindow = 0, loopLimit }) => [cap?.per ?? 0, repeatWindow, loopLimit ? LOOP_WINDOW : 0]),
  );

export const slotFor = ({ id, type, campaign, dedupKey }: Notification, attempt: string, at: number): Slot => ({
  id: id.slice(-12),
  attempt,
  at,
  type,
  event: hash(dedupKey).slice(0, 8),
  campaign: campaign && hash(campaign).slice(0, 8),
});

/** A notification's own slot never counts against it. */
export const othersWithin = (slots: Slot[], notification: Notification, span: number, now: number): Slot[] =>
  slots.filter(({ id, at }) => !notification.id.endsWith(id) && at > now - span);
