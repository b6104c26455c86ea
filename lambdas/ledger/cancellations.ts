import { hash } from '../contract/hash.ts';
import type { Notification } from '../contract/notification.ts';
import { DAY } from '../contract/time.ts';
import type { Circumstances } from '../policy/facts.ts';
import { type Key, keys, ownerOf } from './keys.ts';
import { type Table, toTtl } from './table.ts';

/** A mark with no type covers every type. */
export type CancelRow = Key & { marks: { type?: string; at: number }[]; seen: string[]; ttl?: number };
export type NewestRow = Key & { newest: NonNullable<Circumstances['newest']>; ttl?: number };

/** Longer than a notification can be scheduled for. */
const KEPT = 400 * DAY;
const EVENTS_REMEMBERED = 20;

/** Cancelling leaves a mark that `deliver` reads at send time, so it does not matter which arrives first. */
export class Cancellations {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  /** A repeat of an event changes nothing, although it arrives with a later time. */
  async cancel(cancelKey: string, at: number, by?: { type: string; event: string; eventId: string }): Promise<void> {
    const key = keys.cancel(cancelKey);
    const event = by && hash(by.type, by.event, by.eventId).slice(0, 12);
    await this.#table.edit<CancelRow>(await this.#table.get(key), (old) => {
      const { marks = [], seen = [] } = old ?? {};
      if (event && seen.includes(event)) return undefined;
      const mark = { type: by?.type, at: Math.max(at, marks.find(({ type }) => type === by?.type)?.at ?? 0) };
      const others = marks.filter(({ type }) => type !== by?.type);
      return {
        ...key,
        marks: [...others, mark],
        seen: [...seen, event ?? []].flat().slice(-EVENTS_REMEMBERED),
        ttl: toTtl(at + KEPT),
      };
    });
  }

  /** Of two that happened at once, the one written later is the newer. A duplicate is never that. */
  async noteNewest(notification: Notification, isNew: boolean): Promise<void> {
    const { id, eventId, happenedAt, type, cancelKey } = notification;
    const owner = ownerOf(notification);
    if (!owner || !cancelKey) return;
    const key = keys.newest(owner, type, cancelKey);
    await this.#table.edit<NewestRow>(await this.#table.get(key), (old) => {
      const newer =
        !old || happenedAt > old.newest.happenedAt || (isNew && happenedAt === old.newest.happenedAt && id !== old.newest.id);
      // The row must outlive every notification that it replaces, and an older one may be scheduled for later.
      const ttl = Math.max(toTtl(notification.expiresAt), old?.ttl ?? 0);
      if (newer) return { ...key, newest: { id, event: hash(eventId), happenedAt }, ttl };
      return ttl === old.ttl ? undefined : { ...old, ttl };
    });
  }
}
