import { hash, hashIn } from '../../base/hash.ts';
import { DAY } from '../../base/time.ts';
import type { Notification } from '../../core/notification/model.ts';
import type { Facts } from '../../core/policy/facts.ts';
import { type Key, keys, ownerOf } from './keys.ts';
import { type Companion, type Row, type Table, toTtl } from './table.ts';

export type CancelRow = Key & {
  /** Up to when each type is cancelled. A mark with no type covers every type. */
  marks: { type?: string; at: number }[];
  /** Short hashes of the latest events that cancelled. */
  seen: string[];
  ttl?: number;
};

/** Of one user's notifications with the same type and `cancelKey`, the newest replaces the rest. */
export type NewestRow = Key & {
  newest: NonNullable<Facts['newest']>;
  queuedAt?: number;
  /** Short hashes of the latest events that were the newest before. */
  replaced?: string[];
  ttl?: number;
};

interface CancellingEvent {
  /** The type whose notifications it cancels. */
  type: string;
  event: string;
  eventId: string;
}

/** Longer than a notification can be scheduled for. */
const KEPT = 400 * DAY;
const EVENTS_REMEMBERED = 20;

/**
 * Cancelling leaves a mark that `deliver` reads at send time, so it does not matter whether the
 * cancel or the notification arrives first.
 */
export class Cancellations {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  /**
   * Cancels what happened up to `at` under a rendered `cancelKey`: for one type if an event says
   * so, and otherwise for all. A repeat of that event changes nothing, although it arrives later.
   */
  async cancel(
    { key: cancelKey, tenant }: { key: string; tenant?: string },
    at: number,
    by?: CancellingEvent,
  ): Promise<void> {
    const key = keys.cancel(hashIn(tenant, cancelKey));
    const event = by && hash(by.type, by.event, by.eventId).slice(0, 12);
    const asRead = await this.#table.get<CancelRow & Row>(key);
    await this.#table.edit<CancelRow>(asRead, (old) => {
      const { marks = [], seen = [] } = old ?? {};
      if (event && seen.includes(event)) return undefined;
      const earlier = marks.find(({ type }) => type === by?.type);
      const mark = { type: by?.type, at: Math.max(at, earlier?.at ?? 0) };
      return {
        ...key,
        marks: [...marks.filter((other) => other !== earlier), mark],
        seen: event ? [...seen, event].slice(-EVENTS_REMEMBERED) : seen,
        ttl: toTtl(at + KEPT),
      };
    });
  }
}

export function lastCancelledAt(
  row: CancelRow | undefined,
  typeNames: string[],
): number | undefined {
  const marks = row?.marks.filter(({ type }) => type === undefined || typeNames.includes(type));
  return marks?.length ? Math.max(...marks.map(({ at }) => at)) : undefined;
}

/**
 * Makes a notification the newest of its type, user and `cancelKey`, if it is. The row goes into
 * the transaction that admits the notification.
 */
export async function becomingNewest(
  table: Table,
  notification: Notification,
  queuedAt: number,
): Promise<Companion[]> {
  const { id, eventId, happenedAt, type, cancelKey, expiresAt, retainUntil } = notification;
  const owner = ownerOf(notification);
  if (!owner || !cancelKey) return [];
  const key = keys.newest(owner, type, cancelKey);
  const old = await table.get<NewestRow & Row>(key);
  const newest = { id, event: hash(eventId), happenedAt };
  // The row must outlive every notification that it replaces, and an older one may be due later.
  // An item waits in its digest past its own expiry.
  const neededUntil = notification.class === 'digest' ? retainUntil : expiresAt;
  const ttl = Math.max(toTtl(neededUntil), old?.ttl ?? 0);
  if (old && !isNewer(newest, queuedAt, old)) {
    if (ttl === old.ttl) return [];
    const keptLonger: NewestRow = { ...old, ttl };
    return [{ replaces: old, row: keptLonger }];
  }
  const replaced = old ? eventsSeen(old).slice(-EVENTS_REMEMBERED) : [];
  const row: NewestRow = { ...key, newest, queuedAt, replaced, ttl };
  return [{ replaces: old ?? null, row }];
}

const shortened = (eventHash: string): string => eventHash.slice(0, 8);

const eventsSeen = ({ replaced = [], newest }: NewestRow): string[] => [
  ...replaced,
  shortened(newest.event),
];

function isNewer(candidate: NewestRow['newest'], queuedAt: number, old: NewestRow): boolean {
  if (candidate.happenedAt !== old.newest.happenedAt) {
    return candidate.happenedAt > old.newest.happenedAt;
  }
  const oldQueuedAt = old.queuedAt ?? 0;
  if (queuedAt !== oldQueuedAt) return queuedAt > oldQueuedAt;
  // The one written later wins a tie. But an event that has been replaced must not come back, as it
  // could when the notification for its second channel is written.
  return !eventsSeen(old).includes(shortened(candidate.event));
}
