import type { CompiledCatalog, Type } from '../../core/catalog/compiled.ts';
import type { Attempt, Notification } from '../../core/notification/model.ts';
import {
  type Counted,
  countOf,
  countsFrom,
  FLOOD,
  LOOP_WINDOW,
  type LoopCounts,
  loopHold,
  needsCounting,
  withCounted,
} from '../../core/policy/loop-counts.ts';
import {
  poolOf,
  type Slot,
  slotFor,
  slotLife,
  slotsNeeded,
  takesSlot,
} from '../../core/policy/slots.ts';
import { log } from '../runtime/log.ts';
import { count } from '../runtime/metrics.ts';
import { type Key, keys, ownerOf } from './keys.ts';
import { type Companion, type Row, type Table, toTtl } from './table.ts';

export type SlotsRow = Key & { slots: Slot[]; loops?: LoopCounts; ttl?: number };
type ReadRow = (SlotsRow & Row) | undefined;

/** A message that is about to be claimed. */
export type Sending = Counted & { catalog: CompiledCatalog; attempt: Attempt };

export const loopsIn = (row: SlotsRow | undefined): LoopCounts =>
  row?.loops ?? countsFrom(row?.slots ?? []);

const keyOf = (notification: Notification, type: Type): Key =>
  keys.slots(ownerOf(notification) ?? '', notification, poolOf(type));

/** The row as it stands once this message is counted. */
function rowWith(old: ReadRow, sending: Sending): SlotsRow {
  const { catalog, type, notification, attempt } = sending;
  const own = slotFor(notification, attempt.id, attempt.at);
  const others = old?.slots.filter(({ id }) => id !== own.id) ?? [];
  const slots = takesSlot(catalog, type) ? [...others, own] : others;
  const loops = loopsIn(old);
  return {
    ...keyOf(notification, type),
    slots: slotsNeeded(slots, catalog, type, attempt.at),
    loops: needsCounting(loops, sending) ? withCounted(loops, sending, attempt.at) : loops,
    ttl: toTtl(attempt.at + Math.max(LOOP_WINDOW, slotLife(catalog, type))),
  };
}

function reportFlood(row: SlotsRow | undefined, { type, notification, attempt }: Sending): void {
  if (countOf(loopsIn(row), type, undefined, attempt.at) < FLOOD) return;
  count('Held');
  log.warn('A type is flooding one user', { type: type.name, notification_id: notification.id });
}

/** What each user has lately been sent, for caps, repeat windows and the loop guard. */
export class Slots {
  readonly #table: Table;
  /** The latest write under way to each row. */
  readonly #writes = new Map<string, Promise<ReadRow>>();

  constructor(table: Table) {
    this.#table = table;
  }

  /**
   * Gives what must go into the claim's transaction, which then fails if another mail has taken a
   * slot since `old` was read. Gives nothing if the rules must be asked again.
   */
  async take(old: ReadRow, sending: Sending): Promise<Companion[] | undefined> {
    const { catalog, type, notification } = sending;
    const needsSlot = takesSlot(catalog, type);
    if (!needsSlot && !needsCounting(loopsIn(old), sending)) return [];
    // A transaction costs double, so the loop guard's count is written by itself if it can be. A
    // cap needs the transaction to stay exact, and security mail has no time for a further call.
    const needsTransaction = needsSlot || notification.class === 'security';
    if (!needsTransaction) {
      const isCounted = await this.#countForLoopGuard(old, sending);
      return isCounted ? [] : undefined;
    }
    const row = rowWith(old, sending);
    reportFlood(row, sending);
    return [{ replaces: old ?? null, row }];
  }

  /** The slot is found by its attempt, so one that a later attempt has taken over stays taken. */
  async free(notification: Notification, type: Type, attemptId: string): Promise<void> {
    const asRead = await this.#table.get<SlotsRow & Row>(keyOf(notification, type));
    await this.#table.edit<SlotsRow>(asRead, (row) => {
      if (!row?.slots.some((slot) => slot.attempt === attemptId)) return undefined;
      return { ...row, slots: row.slots.filter((slot) => slot.attempt !== attemptId) };
    });
  }

  /** False if other messages have been counted since the rules ran, and the guard now objects. */
  async #countForLoopGuard(old: ReadRow, sending: Sending): Promise<boolean> {
    const addIfAllowed = (row: ReadRow): SlotsRow | undefined => {
      const loops = loopsIn(row);
      if (!needsCounting(loops, sending)) return undefined;
      if (loopHold(loops, sending, sending.attempt.at)) return undefined;
      return rowWith(row, sending);
    };
    // If a batch's messages to one user all wrote at once, all but one would fail their condition.
    // So each waits for the write before it, and starts from the row that that one left.
    const name = Object.values(keyOf(sending.notification, sending.type)).join();
    const previous = this.#writes.get(name)?.catch(() => old) ?? Promise.resolve(old);
    const write = previous.then((latest) => this.#table.edit<SlotsRow>(latest, addIfAllowed));
    this.#writes.set(name, write);
    try {
      const row = await write;
      reportFlood(row, sending);
      return !needsCounting(loopsIn(row), sending);
    } finally {
      if (this.#writes.get(name) === write) this.#writes.delete(name);
    }
  }
}
