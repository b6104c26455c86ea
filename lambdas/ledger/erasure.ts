import { chunks, together } from '../../base/async.ts';
import { passingFault } from '../../base/fault.ts';
import { MINUTE } from '../../base/time.ts';
import type { Notification } from '../../core/notification/model.ts';
import { erased, isErasedBy } from '../../core/people/erasure.ts';
import type { IndexName } from '../../core/stack/table.ts';
import type { Version } from './deliveries.ts';
import type { Devices } from './devices.ts';
import type { DueEntry } from './due.ts';
import type { Handle } from './handles.ts';
import { CHORES, indexKeys, type Key, keys, ownerOf, owners } from './keys.ts';
import { listNewest } from './listing.ts';
import type { Stored, StrayContent } from './notification-row.ts';
import type { Notifications } from './notifications.ts';
import type { PreferenceBook } from './preferences.ts';
import { addressesIn, type ProfileRow } from './profiles.ts';
import type { Suppressions } from './suppressions.ts';
import type { Row, Table } from './table.ts';

export type ErasureRow = Key & {
  erasedAt: number;
  /** The profile, devices and other rows of the owner's own have yet to be deleted. */
  hasRowsLeft?: true;
  /** Where the second pass has come to. */
  cursor?: string;
  dueKey?: string;
  wakeAt?: number;
};

/** When some people were last erased, if they were. */
export interface ErasureTimes {
  ofUser(userId: string): number | undefined;
  ofRecipient(notification: Notification): number | undefined;
}

interface Parts {
  notifications: Notifications;
  suppressions: Suppressions;
  preferences: PreferenceBook;
  devices: Devices;
}

/** By then the request that began it has ended, one way or another. */
const TAKEN_OVER_AFTER = MINUTE;
/** By then every function that was running has ended, and the indexes have caught up with what it wrote. */
const SECOND_PASS_AFTER = 10 * MINUTE;

const indexOf = (owner: string): IndexName => (owners.isUser(owner) ? 'user' : 'address');

/**
 * An erasure begins with marks, which intake and `deliver` obey from then on: one for the user, and one at each of the profile's
 * addresses, for mail that names no user. All else follows from a mark, so sweep can finish what the API began.
 */
export class Erasure {
  readonly #table: Table;
  readonly #parts: Parts;

  constructor(table: Table, parts: Parts) {
    this.#table = table;
    this.#parts = parts;
  }

  /** Erases as much as it can by `stopAt`. Gives the time up to which it covers events. */
  async erase(userId: string, stopAt: number): Promise<number> {
    const owner = owners.user(userId);
    const [profile, old] = await together([
      this.#table.get<ProfileRow>(keys.profile(owner)),
      this.#markOf(owner),
    ]);
    const erasedAt = Date.now();
    const markFor = (one: string): ErasureRow => ({
      ...keys.erasure(one),
      erasedAt,
      hasRowsLeft: true,
      dueKey: CHORES.erasure,
      wakeAt: erasedAt + TAKEN_OVER_AFTER,
    });
    const addresses = addressesIn(profile);
    const companions = addresses.map((address) => ({ row: markFor(address) }));
    if (!(await this.#table.swap(old, markFor(owner), companions)).written)
      throw passingFault('RowTooContended');
    for (const one of [owner, ...addresses]) await this.#takeNextPass(one, stopAt);
    return erasedAt;
  }

  /** For sweep. If time runs out, the next sweep goes on with what is left. */
  carryOn(chore: DueEntry, stopAt: number): Promise<void> {
    return this.#takeNextPass(chore.id, stopAt);
  }

  async #takeNextPass(owner: string, stopAt: number): Promise<void> {
    const mark = await this.#markOf(owner);
    if (mark?.hasRowsLeft) {
      await this.#eraseOwnRows(owner);
      await this.#table.swap(mark, {
        ...mark,
        hasRowsLeft: undefined,
        wakeAt: mark.erasedAt + SECOND_PASS_AFTER,
      });
      await this.#eraseMail(mark, stopAt);
    } else if (mark?.wakeAt && mark.wakeAt <= Date.now()) {
      const cursor = await this.#eraseMail(mark, stopAt);
      await this.#table.swap(
        mark,
        cursor ? { ...mark, cursor } : { ...keys.erasure(owner), erasedAt: mark.erasedAt },
      );
    }
  }

  /** Whether the ledger has anything of a user with this id. */
  async knows(userId: string): Promise<boolean> {
    const owner = owners.user(userId);
    const [rows, mail] = await together([
      this.#table.partition(owner, 1),
      listNewest(this.#table, 'user', [indexKeys.ownedBy(owner)], { limit: 1, withExpired: true }),
    ]);
    return rows.length + mail.items.length > 0;
  }

  async erasedAt(owner: Handle): Promise<number | undefined> {
    return (await this.#markOf(owner))?.erasedAt;
  }

  /** A recipient with no user id is looked up by their addresses. */
  async lookUp(recipients: { userId?: string; addresses: string[] }[]): Promise<ErasureTimes> {
    const all = recipients.flatMap(({ userId, addresses }) =>
      userId ? owners.user(userId) : addresses.map(owners.at),
    );
    const marks = await this.#table.getAll<ErasureRow & Row>([...new Set(all)].map(keys.erasure));
    const times = new Map(marks.map(({ pk, erasedAt }) => [pk, erasedAt]));
    return {
      ofUser: (userId) => times.get(owners.user(userId)),
      ofRecipient: (notification) => times.get(ownerOf(notification) ?? ''),
    };
  }

  /**
   * Erases those of `notifications` that `times` cover. An erasure that began after the look-up is
   * left to `deliver`, and to its own second pass.
   */
  async applyTo(notifications: Notification[], times: ErasureTimes): Promise<void> {
    const covered = notifications.filter((one) => isErasedBy(one, times.ofRecipient(one)));
    const rows = await this.#parts.notifications.getAll(covered.map(({ id }) => id));
    await together(rows.map((stored) => this.#eraseOne(stored)));
  }

  /** For one that `deliver` finds to be covered. */
  eraseNotification({ row }: Version): Promise<void> {
    return this.#eraseOne(row);
  }

  /** The row is rewritten last: that takes it out of the index by which a later pass would find it. */
  async #eraseOne(stored: Stored, forget = this.#forgetter()): Promise<void> {
    await this.#table.delete(keys.content(stored.id));
    const deleteItems = (): Promise<void> => this.#deleteAll(keys.item(stored.id, 0, 0).pk, []);
    if (stored.total) await deleteItems();
    const addresses = [stored.addressHash, ...stored.attempts.map(({ to }) => to)];
    for (const address of addresses) if (address) await forget(address);
    const { total } = await this.#parts.notifications.record(stored, (latest) =>
      erased(latest, Date.now()),
    );
    // An item joined the digest in between.
    if (total !== stored.total) await deleteItems();
  }

  #markOf(owner: string): Promise<(ErasureRow & Row) | undefined> {
    return this.#table.get(keys.erasure(owner));
  }

  /** A user's notifications mostly share one address, so a pass forgets the spellings of each only once. */
  #forgetter(): (addressHash: string) => Promise<void> {
    const begun = new Map<string, Promise<void>>();
    return (hashed) => {
      const forgetting = begun.get(hashed) ?? this.#parts.suppressions.forgetSpellings(hashed);
      begun.set(hashed, forgetting);
      return forgetting;
    };
  }

  /** Gives where it stopped, if time ran out. At an address, mail that names a user is that user's, and is left. */
  async #eraseMail(
    { pk: owner, erasedAt, cursor }: ErasureRow,
    stopAt: number,
  ): Promise<string | undefined> {
    for await (const page of this.#pages<StrayContent>('user', indexKeys.strayContent(owner)))
      await together(
        page.items
          .filter((row) => isErasedBy(row, erasedAt))
          .map((row) => this.#table.deleteIfUnchanged(row)),
      );

    const forget = this.#forgetter();
    for await (const page of this.#pages<Stored>(
      indexOf(owner),
      indexKeys.ownedBy(owner),
      cursor,
    )) {
      const covered = page.items.filter(
        (stored) => ownerOf(stored) === owner && isErasedBy(stored, erasedAt),
      );
      for (const batch of chunks(covered, 10))
        await together(batch.map((stored) => this.#eraseOne(stored, forget)));
      if (Date.now() >= stopAt) return page.cursor;
    }
    return undefined;
  }

  async *#pages<T extends Row>(
    index: IndexName,
    partition: string,
    from?: string,
  ): AsyncGenerator<{ items: T[]; cursor?: string }> {
    let cursor = from;
    do {
      const page = await listNewest<T>(this.#table, index, [partition], {
        limit: 50,
        cursor,
        withExpired: true,
      });
      yield page;
      cursor = page.cursor;
    } while (cursor);
  }

  /** Only opt-outs and suppressions stay, under hashes. Each step can be repeated, and what names an address goes after its use. */
  async #eraseOwnRows(owner: string): Promise<void> {
    const { suppressions, preferences, devices } = this.#parts;
    const addresses = owners.isUser(owner) ? await preferences.addressesEverOf(owner) : [owner];
    await together(
      addresses.map((address) => suppressions.forgetSpellings(indexKeys.ownedBy(address))),
    );
    await preferences.erase(owner);
    if (owners.isUser(owner)) await devices.release(owner);
    await this.#deleteAll(owner, [
      keys.erasure(owner),
      keys.preferences(owner),
      keys.suppression(''),
    ]);
  }

  async #deleteAll(pk: string, spared: Key[]): Promise<void> {
    for (;;) {
      const rows = (await this.#table.partition(pk, 50)).filter(
        (row) => !spared.some(({ sk }) => sk === row.sk),
      );
      if (rows.length === 0) return;
      await together(rows.map((row) => this.#table.delete(row)));
    }
  }
}
