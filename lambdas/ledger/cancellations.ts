import { hash } from '../../base/hash.ts';
import { DAY } from '../../base/time.ts';
import type { Notification } from '../../core/notification/model.ts';
import type { Circumstances } from '../../core/policy/facts.ts';
import { type Key, keys, ownerOf } from './keys.ts';
import { type Companion, type Row, type Table, toTtl } from './table.ts';

/** A mark with no type covers every type. */
export type CancelRow = Key & {
  marks: { type?: string; at: number }[];
  seen: string[];
  ttl?: number;
};
export type NewestRow = Key & {
  newest: NonNullable<Circumstances['newest']>;
  queuedAt?: number;
  replaced?: string[];
  ttl?: number;
};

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
  async cancel(
    cancelKey: string,
    at: number,
    by?: { type: string; event: string; eventId: string },
  ): Promise<void> {
    const key = keys.cancel(cancelKey);
    const event = by && hash(by.type, by.event, by.eventId).slice(0, 12);
    await this.#table.edit<CancelRow>(await this.#table.get(key), (old) => {
      const { marks = [], seen = [] } = old ?? {};
      if (event && seen.includes(event)) return undefined;
      const mark = {
        type: by?.type,
        at: Math.max(at, marks.find(({ type }) => type === by?.type)?.at ?? 0),
      };
      const others = marks.filter(({ type }) => type !== by?.type);
      return {
        ...key,
        marks: [...others, mark],
        seen: [...seen, event ?? []].flat().slice(-EVENTS_REMEMBERED),
        ttl: toTtl(at + KEPT),
      };
    });
  }
}

/** How an event reached intake. */
export interface Arrival {
  /** When its queue took it. Unlike the bus's time, this is in milliseconds. */
  queuedAt?: number;
}

/**
 * Goes into the transaction that creates a notification with a `cancelKey`. Of events that happened at once, the one queued
 * later is the newer, and after that the one written later, so one that has been replaced cannot come back by its other rows.
 */
export async function becomingNewest(
  table: Table,
  notification: Notification,
  { queuedAt = 0 }: Arrival,
): Promise<Companion[]> {
  const { id, eventId, happenedAt, type, cancelKey } = notification;
  const owner = ownerOf(notification);
  if (!owner || !cancelKey) return [];
  const key = keys.newest(owner, type, cancelKey);
  const old = await table.get<NewestRow & Row>(key);
  const event = hash(eventId);
  const seen = [...(old?.replaced ?? []), ...(old ? [old.newest.event.slice(0, 8)] : [])];
  const later = old && (happenedAt - old.newest.happenedAt || queuedAt - (old.queuedAt ?? 0));
  const isNewer =
    later === undefined || later > 0 || (later === 0 && !seen.includes(event.slice(0, 8)));
  // The row must outlive every notification that it replaces, and an older one may be scheduled for later.
  const ttl = Math.max(toTtl(notification.expiresAt), old?.ttl ?? 0);
  if (old && !isNewer && ttl === old.ttl) return [];
  const newest = isNewer && {
    newest: { id, event, happenedAt },
    queuedAt,
    replaced: seen.slice(-EVENTS_REMEMBERED),
  };
  return [{ replaces: old ?? null, row: { ...old, ...key, ...newest, ttl } as Key }];
}
