import { together } from '../../base/async.ts';
import type { ImportOutcome } from '../../core/api/imports.ts';
import { isFormer, type KnownAddresses, seeing } from '../../core/people/known-addresses.ts';
import {
  type Author,
  asFirstImported,
  bindingAt,
  changed,
  type HistoryEntry,
  isBeatenBy,
  latestChoice,
  type MadeChoice,
  newsIn,
  type PreferenceChange,
  type PreferenceSet,
  withImported,
} from '../../core/people/preferences.ts';
import { HISTORY_PREFIX } from '../../core/stack/table.ts';
import type { Handle } from './handles.ts';
import { indexKeys, keys, owners } from './keys.ts';
import { type Listing, listNewest, type Paging } from './listing.ts';
import type { Stored } from './notification-row.ts';
import { planRewrite, type ReadRow, type Rewrite, readRows, rewrite } from './preference-rows.ts';
import { addressesIn, type ProfileRow } from './profiles.ts';
import type { Row, Table } from './table.ts';

/**
 * Whoever makes a choice: a user or, for mail that named none, an address. A user comes with an
 * address if they act through a mail's link, or are imported with one.
 */
export type Chooser = { userId?: string; address?: string } | { handles: Handle[] };

/** A chooser, as partitions. `address` is set only beside a user's. */
interface Partitions {
  owner: string;
  address?: string;
}

function partitionsOf(chooser: Chooser): Partitions {
  if ('handles' in chooser) return { owner: chooser.handles[0] ?? '', address: chooser.handles[1] };
  const address = chooser.address && owners.at(chooser.address);
  return chooser.userId
    ? { owner: owners.user(chooser.userId), address }
    : { owner: address ?? '' };
}

/** How many of the latest notifications are asked whose address is whose. */
const LATEST = 20;

const setOf = (owner: string, own: ReadRow, addresses: Iterable<ReadRow>): PreferenceSet =>
  [own, ...addresses].map((row) => bindingAt(row, owners.isUser(owner)));

export class PreferenceBook {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  /** What holds for them: their own first, and then the link's address's or, with none, each of their addresses'. */
  async read(chooser: Chooser): Promise<PreferenceSet> {
    const { owner, address } = partitionsOf(chooser);
    const own = (await readRows(this.#table, [owner])).get(owner);
    const addresses = address
      ? [address]
      : ((await this.#relinker({ owner }))?.(own ?? {}).linked ?? []);
    return setOf(owner, own, (await readRows(this.#table, addresses)).values());
  }

  /** Notes that an event, which happened `at`, had these addresses for a user. It writes only if one is new. */
  async see(userId: string, addresses: string[], at: number): Promise<void> {
    await rewrite(this.#table, owners.user(userId), () => ({
      relink: (known) => seeing(known, addresses.map(owners.at), at),
    }));
  }

  async change(chooser: Chooser, change: PreferenceChange, author: Author): Promise<void> {
    const { owner, address } = partitionsOf(chooser);
    const edit: Rewrite['edit'] = (own, addresses) => {
      const set = setOf(owner, own, addresses.values());
      const news = newsIn(
        change,
        set,
        address ? [bindingAt(addresses.get(address), true)] : undefined,
      );
      const isNews =
        news.choices.length > 0 || news.timeZone !== undefined || news.quietHours !== undefined;
      // An opt-in that is said again is no news, but its time must move, or an import dated in between would beat it.
      const made = {
        ...news,
        choices: change.choices.filter((choice) => choice.on || news.choices.includes(choice)),
      };
      if (!isNews && made.choices.length === 0) return {};
      const before = made.choices.map(({ topic, channel, on }) => ({
        on,
        latest: latestChoice(set, topic, channel),
      }));
      const optedOut = before.some(({ on, latest }) => !on && latest?.on !== false);
      // It must come after whatever it replaces, even if this function's clock is behind.
      const at = Math.max(Date.now(), ...before.map(({ latest }) => (latest?.at ?? 0) + 1));
      return {
        next: changed(own, made, at),
        entry: isNews ? { ...author, at: Date.now(), change: news, optedOut } : undefined,
      };
    };
    const forAllAt = address
      ? { address, choices: change.choices.filter(({ on }) => !on) }
      : undefined;
    const relink = await this.#relinker({ owner, address });
    await rewrite(this.#table, owner, () => ({ relink, forAllAt, edit }));
  }

  /** The entry has `optedOut: false`, since nobody unsubscribed just now. It has no user id, which may have been erased. */
  async import(
    chooser: Chooser,
    given: MadeChoice,
    by: string,
    dryRun: boolean,
  ): Promise<ImportOutcome> {
    const { owner, address } = partitionsOf(chooser);
    const [relink, usersChoices] = await together([
      this.#relinker({ owner, address }),
      this.#choicesOfUsersAt(owner),
    ]);
    let isBeaten = false;
    const edit: Rewrite['edit'] = (own, addresses) => {
      const optOut = asFirstImported(given, own);
      const addressesOwn = [...addresses.values()].flatMap(
        (row) => row?.choices.filter(({ of }) => !of) ?? [],
      );
      isBeaten = isBeatenBy(optOut, [...(own?.choices ?? []), ...addressesOwn, ...usersChoices]);
      const next = withImported(own, optOut);
      const change = { choices: [{ topic: optOut.topic, channel: optOut.channel, on: false }] };
      return {
        next,
        entry: next && { by, via: 'import', at: Date.now(), change, optedOut: false },
      };
    };
    const wanted = { relink, edit, forAllAt: address ? { address, choices: [given] } : undefined };
    const isNew = dryRun
      ? (await planRewrite(this.#table, owner, wanted)).row
      : await rewrite(this.#table, owner, () => wanted);
    if (isBeaten) return 'superseded';
    return isNew ? 'imported' : 'unchanged';
  }

  /** Every address that has been a user's, for an erasure. */
  async addressesEverOf(owner: string): Promise<string[]> {
    const { linked = [], former = [] } = (await readRows(this.#table, [owner])).get(owner) ?? {};
    return [...linked, ...former.map(({ address }) => address)];
  }

  /** Only opt-outs stay. With them stay the addresses, by hash, so that an opt-in under the same id can still lift their copies. */
  async erase(owner: string): Promise<void> {
    const edit: Rewrite['edit'] = (own) => ({
      next: own && { choices: own.choices.filter(({ on, of }) => !on || of) },
    });
    await rewrite(this.#table, owner, () => ({ edit }));
    const own = (await readRows(this.#table, [owner])).get(owner);
    if (own?.choices.length === 0) await this.#table.deleteIfUnchanged(own);
  }

  /** Adds a user's addresses that their row may lack, because they were stored before it listed them all. */
  async #relinker({ owner, address }: Partitions): Promise<Rewrite['relink']> {
    if (!owners.isUser(owner)) return undefined;
    const [profile, latest] = await together([
      this.#table.get<ProfileRow>(keys.profile(owner)),
      this.#latestOf(owner),
    ]);
    const mailed = latest.flatMap(({ addressHash }) =>
      addressHash ? owners.address(addressHash) : [],
    );
    return (known: KnownAddresses) =>
      seeing(known, [...(address ? [address] : []), ...addressesIn(profile), ...mailed], 0);
  }

  async #choicesOfUsersAt(owner: string): Promise<MadeChoice[]> {
    if (owners.isUser(owner)) return [];
    const users = (await this.#latestOf(owner)).flatMap(({ userId }) =>
      userId ? owners.user(userId) : [],
    );
    const rows = [...(await readRows(this.#table, users)).values()];
    return rows.flatMap((row) => (row && !isFormer(row, owner) ? row.choices : []));
  }

  async #latestOf(owner: string): Promise<Stored[]> {
    const index = owners.isUser(owner) ? 'user' : 'address';
    return (
      await listNewest<Stored>(this.#table, index, [indexKeys.ownedBy(owner)], { limit: LATEST })
    ).items;
  }

  /** Newest first. */
  async history(userId: string, { limit, cursor }: Paging): Promise<Listing<HistoryEntry>> {
    const rows = await this.#table.query<Row & HistoryEntry>({
      KeyConditionExpression: 'pk = :owner AND sk BETWEEN :first AND :last',
      ExpressionAttributeValues: {
        ':owner': owners.user(userId),
        ':first': HISTORY_PREFIX,
        ':last': HISTORY_PREFIX + (cursor ?? '~'),
      },
      ScanIndexForward: false,
      Limit: limit + 1,
    });
    return { items: rows.slice(0, limit), cursor: rows[limit]?.sk.slice(HISTORY_PREFIX.length) };
  }
}
