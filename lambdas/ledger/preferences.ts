// Reads and changes what people have chosen. preference-rows.ts does the writing.

import { together } from '../../base/async.ts';
import type { ImportOutcome } from '../../core/api/imports.ts';
import { isFormer, withAddressesSeen } from '../../core/people/known-addresses.ts';
import {
  type Author,
  asFirstImported,
  bindingAt,
  type HistoryEntry,
  isBeatenBy,
  latestChoice,
  type MadeChoice,
  type PreferenceChange,
  type PreferenceSet,
  unappliedPartOf,
  withChange,
  withImported,
} from '../../core/people/preferences.ts';
import { HISTORY_PREFIX } from '../../core/stack/table.ts';
import type { Handle } from './handles.ts';
import { AFTER_ALL, indexKeys, indexOfOwner, keys, owners } from './keys.ts';
import { type Listing, listNewest, type Paging } from './listing.ts';
import type { Stored } from './notification-row.ts';
import type { Edit, ReadRow, Relink } from './preference-rows.ts';
import { readRows, rewrite, wouldWrite } from './preference-rows.ts';
import { addressesIn, type ProfileRow } from './profiles.ts';
import type { Row, Table } from './table.ts';

/**
 * Whoever makes a choice: a user or, for mail that named none, an address. A user comes with an
 * address if they act through a mail's link, or are imported with one.
 */
export type Chooser = { userId?: string; address?: string } | { handles: Handle[] };

/** A chooser, as partitions. `address` is set only if `owner` is a user. */
interface Partitions {
  owner: string;
  address?: string;
}

function partitionsOf(chooser: Chooser): Partitions {
  if ('handles' in chooser) return { owner: chooser.handles[0] ?? '', address: chooser.handles[1] };
  const address = chooser.address && owners.at(chooser.address);
  if (chooser.userId) return { owner: owners.user(chooser.userId), address };
  return { owner: address ?? '' };
}

/** How many of an owner's latest notifications are read, to learn which user has which address. */
const NOTIFICATIONS_READ = 20;

/** The choices in these rows that hold for the owner, their own first. */
function bindingFor(owner: string, own: ReadRow, addresses: Iterable<ReadRow>): PreferenceSet {
  return [own, ...addresses].map((row) => bindingAt(row, owners.isUser(owner)));
}

/** What a change makes of the chooser's preferences, and its entry in their history. */
function editForChange(
  { owner, address }: Partitions,
  change: PreferenceChange,
  author: Author,
): Edit {
  return (own, addresses) => {
    const set = bindingFor(owner, own, addresses.values());
    const atLinksAddress = address ? [bindingAt(addresses.get(address), true)] : undefined;
    const news = unappliedPartOf(change, set, atLinksAddress);
    const isNews =
      news.choices.length > 0 || news.timeZone !== undefined || news.quietHours !== undefined;
    // A repeated opt-in is no news, but it is written for its new time. Otherwise an imported
    // opt-out, dated between the two opt-ins, would beat it.
    const choices = change.choices.filter((choice) => choice.on || news.choices.includes(choice));
    if (!isNews && choices.length === 0) return {};

    const replacements = choices.map(({ topic, channel, on }) => ({
      on,
      replaced: latestChoice(set, topic, channel),
    }));
    const optedOut = replacements.some(({ on, replaced }) => !on && replaced?.on !== false);
    // The newest choice wins, so these must be dated after the ones that they replace, even if this
    // function's clock is behind.
    const justAfterReplaced = replacements.map(({ replaced }) => (replaced?.at ?? 0) + 1);
    const at = Math.max(Date.now(), ...justAfterReplaced);
    return {
      next: withChange(own, { ...news, choices }, at),
      entry: isNews ? { ...author, at: Date.now(), change: news, optedOut } : undefined,
    };
  };
}

/**
 * It has `optedOut: false`, since nobody unsubscribed just now. It has no user id, since that user
 * may have been erased.
 */
function entryForImport({ topic, channel }: MadeChoice, by: string): HistoryEntry {
  const change = { choices: [{ topic, channel, on: false }] };
  return { by, via: 'import', at: Date.now(), change, optedOut: false };
}

/** Those that were made at the address itself, and are not copies of a user's. */
const choicesMadeAt = (address: ReadRow): MadeChoice[] =>
  address?.choices.filter(({ of }) => !of) ?? [];

export class PreferenceStore {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  /**
   * What holds for a chooser: their own preferences, and then those of the address that they came
   * with. If they came with none, it is those of each of their addresses.
   */
  async read(chooser: Chooser): Promise<PreferenceSet> {
    const { owner, address } = partitionsOf(chooser);
    const own = await this.#rowOf(owner);
    const addresses = address ? [address] : await this.#presentAddressesOf(owner, own);
    const addressRows = await readRows(this.#table, addresses);
    return bindingFor(owner, own, addressRows.values());
  }

  /**
   * Notes that an event, which happened `at`, had these addresses for a user. It writes only if one
   * is new.
   */
  async noteAddresses(userId: string, addresses: string[], at: number): Promise<void> {
    const relink: Relink = (known) => withAddressesSeen(known, addresses.map(owners.at), at);
    await rewrite(this.#table, owners.user(userId), () => ({ relink }));
  }

  async change(chooser: Chooser, change: PreferenceChange, author: Author): Promise<void> {
    const { owner, address } = partitionsOf(chooser);
    const edit = editForChange({ owner, address }, change, author);
    const optOuts = change.choices.filter(({ on }) => !on);
    const forAllAt = address ? { address, choices: optOuts } : undefined;
    const relink = await this.#findUnlistedAddresses({ owner, address });
    await rewrite(this.#table, owner, () => ({ relink, forAllAt, edit }));
  }

  /** Imports one opt-out. It is `superseded` if a newer opt-in keeps some mail going. */
  async import(
    chooser: Chooser,
    given: MadeChoice,
    by: string,
    dryRun: boolean,
  ): Promise<ImportOutcome> {
    const { owner, address } = partitionsOf(chooser);
    const [relink, usersChoices] = await together([
      this.#findUnlistedAddresses({ owner, address }),
      this.#choicesOfUsersAt(owner),
    ]);
    let isBeaten = false;
    const edit: Edit = (own, addresses) => {
      const optOut = asFirstImported(given, own);
      const atAddresses = [...addresses.values()].flatMap(choicesMadeAt);
      isBeaten = isBeatenBy(optOut, [...(own?.choices ?? []), ...atAddresses, ...usersChoices]);
      const next = withImported(own, optOut);
      return { next, entry: next && entryForImport(optOut, by) };
    };
    const forAllAt = address ? { address, choices: [given] } : undefined;
    const wanted = { relink, edit, forAllAt };
    const isNew = dryRun
      ? await wouldWrite(this.#table, owner, wanted)
      : await rewrite(this.#table, owner, () => wanted);
    if (isBeaten) return 'superseded';
    return isNew ? 'imported' : 'unchanged';
  }

  /** Every address that has been a user's, for an erasure. */
  async addressesEverOf(owner: string): Promise<string[]> {
    const { linked = [], former = [] } = (await this.#rowOf(owner)) ?? {};
    return [...linked, ...former.map(({ address }) => address)];
  }

  /**
   * Only opt-outs stay and, at an address, the copies of its users' choices. A user with opt-outs
   * also keeps their list of addresses, by hash, so that a later opt-in under the same id can still
   * lift the copies there.
   */
  async erase(owner: string): Promise<void> {
    const stays = ({ on, of }: MadeChoice): boolean => !on || Boolean(of);
    const edit: Edit = (own) => ({ next: own && { choices: own.choices.filter(stays) } });
    await rewrite(this.#table, owner, () => ({ edit }));
    const own = await this.#rowOf(owner);
    if (own?.choices.length === 0) await this.#table.deleteIfUnchanged(own);
  }

  #rowOf(owner: string): Promise<ReadRow> {
    return this.#table.get(keys.preferences(owner));
  }

  async #presentAddressesOf(owner: string, own: ReadRow): Promise<string[]> {
    const relink = await this.#findUnlistedAddresses({ owner });
    return relink?.(own ?? {}).linked ?? [];
  }

  /**
   * A user's row may lack some of their addresses, if those were stored before such rows listed
   * them all. This looks in their profile and latest notifications, and gives a `Relink` that adds
   * what it found.
   */
  async #findUnlistedAddresses({ owner, address }: Partitions): Promise<Relink | undefined> {
    if (!owners.isUser(owner)) return undefined;
    const [profile, latest] = await together([
      this.#table.get<ProfileRow>(keys.profile(owner)),
      this.#latestNotificationsOf(owner),
    ]);
    const given = address ? [address] : [];
    const mailed = latest.flatMap(({ addressHash }) =>
      addressHash ? owners.address(addressHash) : [],
    );
    // As seen at time 0, none of them brings back an address that the user has given up.
    return (known) => withAddressesSeen(known, [...given, ...addressesIn(profile), ...mailed], 0);
  }

  /** For an address: the choices of users who were lately written to there, and still have it. */
  async #choicesOfUsersAt(owner: string): Promise<MadeChoice[]> {
    if (owners.isUser(owner)) return [];
    const latest = await this.#latestNotificationsOf(owner);
    const users = latest.flatMap(({ userId }) => (userId ? owners.user(userId) : []));
    const rows = await readRows(this.#table, users);
    return [...rows.values()].flatMap((row) => (row && !isFormer(row, owner) ? row.choices : []));
  }

  async #latestNotificationsOf(owner: string): Promise<Stored[]> {
    const index = indexOfOwner(owner);
    const partitions = [indexKeys.ownedBy(owner)];
    const paging = { limit: NOTIFICATIONS_READ };
    const { items } = await listNewest<Stored>(this.#table, index, partitions, paging);
    return items;
  }

  /** Newest first. */
  async history(userId: string, { limit, cursor }: Paging): Promise<Listing<HistoryEntry>> {
    const rows = await this.#table.query<Row & HistoryEntry>({
      KeyConditionExpression: 'pk = :owner AND sk BETWEEN :first AND :last',
      ExpressionAttributeValues: {
        ':owner': owners.user(userId),
        ':first': HISTORY_PREFIX,
        ':last': HISTORY_PREFIX + (cursor ?? AFTER_ALL),
      },
      ScanIndexForward: false,
      Limit: limit + 1,
    });
    return { items: rows.slice(0, limit), cursor: rows[limit]?.sk.slice(HISTORY_PREFIX.length) };
  }
}
