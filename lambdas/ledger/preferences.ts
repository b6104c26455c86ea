// What can be done with people's choices. preference-reading.ts reads their rows, and
// preference-rows.ts writes them.

import { together } from '../../base/async.ts';
import type { ImportOutcome } from '../../core/api/imports.ts';
import { isFormer, withAddressesSeen } from '../../core/people/known-addresses.ts';
import type { Preferences } from '../../core/people/preferences.ts';
import {
  type Author,
  asFirstImported,
  asUserMeansIt,
  bindingAt,
  changesSettings,
  type HistoryEntry,
  isBeatenBy,
  latestChoice,
  type MadeChoice,
  mayStopMail,
  type PreferenceChange,
  unappliedPartOf,
  withChange,
  withImported,
} from '../../core/people/preferences.ts';
import type { Chosen } from '../../core/people/subscription.ts';
import { HISTORY_PREFIX } from '../../core/stack/table.ts';
import type { Handle } from './handles.ts';
import { AFTER_ALL, indexKeys, indexOfOwner, keys, owners } from './keys.ts';
import { type Listing, listNewest, type Paging } from './listing.ts';
import type { Stored } from './notification-row.ts';
import type { PreferencesRow, ReadRow } from './preference-reading.ts';
import { bindingIn, readBinding, readRows } from './preference-reading.ts';
import type { Edit, Relink } from './preference-rows.ts';
import { rewrite, wouldWrite } from './preference-rows.ts';
import { addressesIn, type ProfileRow } from './profiles.ts';
import type { Row, Table } from './table.ts';
import { readTenant } from './tenants.ts';

/**
 * Whoever makes a choice: a user or, for mail that named none, an address. A user comes with an
 * address if they act through a mail's link, or are imported with one.
 */
export type Chooser = ({ userId?: string; address?: string } | { handles: Handle[] }) & {
  /** Where they choose. With none, it is everywhere. */
  tenant?: string;
};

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

const TENANTS_AT_ONCE = 50;

/** What a change makes of the chooser's preferences, and its entry in their history. */
function editForChange(
  { owner, address }: Partitions,
  change: PreferenceChange,
  author: Author,
): Edit {
  return (scope, everywhere) => {
    const scopes = everywhere ? [scope, everywhere] : [scope];
    const set = bindingIn(owner, scopes);
    const atLink = address ? [bindingAt(scope.addresses.get(address), true)] : undefined;
    // Only the row for everywhere has this.
    const { tenantOptInAt } = scope.own ?? {};
    const standing = { set, atLink, tenantOptInAt };
    const meant = author.by === 'user' ? asUserMeansIt(change, set) : change;
    const news = unappliedPartOf(meant, standing);
    const isNews = news.choices.length > 0 || changesSettings(news);

    // A repeated opt-in is no news, but it is written for its new time. Otherwise an imported
    // opt-out, dated between the two opt-ins, would beat it.
    const choices = change.choices.filter((choice) => choice.on || news.choices.includes(choice));
    if (!isNews && choices.length === 0) return {};

    // The newest choice wins, so these must be dated after the ones that they replace, even if this
    // function's clock is behind.
    const replacedAt = choices.map(({ topic, channel }) => latestChoice(set, topic, channel)?.at);
    const at = Math.max(Date.now(), ...[...replacedAt, tenantOptInAt].map((time = 0) => time + 1));
    const optedOut = choices.some((choice) => mayStopMail(choice, standing));
    return {
      next: withChange(scope.own, { ...news, choices }, at),
      entry: isNews ? { ...author, at: Date.now(), change: news, optedOut } : undefined,
    };
  };
}

/** Only a provider's report counts as unsubscribing. With an import, nobody did so just now. */
function entryForImport({ topic, channel }: MadeChoice, author: Author): HistoryEntry {
  const change = { choices: [{ topic, channel, on: false }] };
  return { ...author, at: Date.now(), change, optedOut: author.via === 'provider' };
}

/** Those that were made at the address itself, and are not copies of a user's. */
const choicesMadeAt = (address: ReadRow): MadeChoice[] =>
  address?.choices.filter(({ of }) => !of) ?? [];

const staysAfterErasure = ({ on, of }: MadeChoice): boolean => !on || Boolean(of);

export class PreferenceStore {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  /**
   * What holds for a chooser: their own preferences, and then those of the address that they came
   * with. If they came with none, it is those of each of their addresses.
   */
  async read(chooser: Chooser): Promise<Chosen> {
    const { owner, address } = partitionsOf(chooser);
    const addresses = address ? [address] : await this.#presentAddressesOf(owner);
    return this.#readAt(owner, addresses, chooser.tenant);
  }

  /** What the rules see for a message. One with no address, such as a push, has only its user's. */
  readForMessage(chooser: Chooser): Promise<Chosen> {
    const { owner, address } = partitionsOf(chooser);
    return this.#readAt(owner, address ? [address] : [], chooser.tenant);
  }

  async #readAt(owner: string, addresses: string[], tenantId?: string): Promise<Chosen> {
    const [preferences, tenant] = await together([
      readBinding(this.#table, owner, addresses, tenantId),
      readTenant(this.#table, tenantId),
    ]);
    return { preferences, tenant };
  }

  /** A user's own choices in each tenant in which they have made any, up to `most` tenants. */
  async inTenants(userId: string, most: number): Promise<(Preferences & { tenant?: string })[]> {
    return this.#table.range<PreferencesRow & Row>(
      keys.preferencesInTenants(owners.user(userId)),
      most,
    );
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
    const { tenant } = chooser;
    const edit = editForChange({ owner, address }, change, { ...author, tenant });
    const optOuts = change.choices.filter(({ on }) => !on);
    const forAllAt = address ? { address, choices: optOuts } : undefined;
    const relink = await this.#findUnlistedAddresses({ owner, address });
    await rewrite(this.#table, owner, () => ({ tenant, relink, forAllAt, edit }));
  }

  /** For an opt-out made elsewhere. It is `superseded` if a newer opt-in keeps mail going. */
  async import(
    chooser: Chooser,
    given: MadeChoice,
    author: Author,
    dryRun: boolean,
  ): Promise<ImportOutcome> {
    const { owner, address } = partitionsOf(chooser);
    const { tenant } = chooser;
    const [relink, usersChoices] = await together([
      this.#findUnlistedAddresses({ owner, address }),
      this.#choicesOfUsersAt(owner, tenant),
    ]);
    let isBeaten = false;
    const edit: Edit = ({ own, addresses }) => {
      const optOut = asFirstImported(given, own);
      const atAddresses = [...addresses.values()].flatMap(choicesMadeAt);
      isBeaten = isBeatenBy(optOut, [...(own?.choices ?? []), ...atAddresses, ...usersChoices]);
      const next = withImported(own, optOut);
      return { next, entry: next && entryForImport(optOut, { ...author, tenant }) };
    };
    const forAllAt = address ? { address, choices: [given] } : undefined;
    const wanted = { tenant, relink, edit, forAllAt };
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
    const before = await this.#rowOf(owner);
    const hasOptOutsInTenants = await this.#eraseInTenants(owner);
    const edit: Edit = ({ own }) => ({
      next: own && { choices: own.choices.filter(staysAfterErasure) },
      // If the row has changed, they may just have opted out in another.
      hasLeftTenants: !hasOptOutsInTenants && own?.rev === before?.rev,
    });
    await rewrite(this.#table, owner, () => ({ edit }));

    const own = await this.#rowOf(owner);
    const isNeeded = own?.choices.length || own?.tenantOptInAt !== undefined || own?.usersInTenants;
    if (own && !isNeeded) await this.#table.deleteIfUnchanged(own);
  }

  /** Says whether any row stays. One that does no longer names its tenant. */
  async #eraseInTenants(owner: string): Promise<boolean> {
    const erase = async (asRead: PreferencesRow & Row): Promise<boolean> => {
      const { pk, sk } = asRead;
      const row = await this.#table.edit<PreferencesRow>(
        asRead,
        (old) => old && { pk, sk, inTenant: true, choices: old.choices.filter(staysAfterErasure) },
      );
      if (row?.choices.length === 0) await this.#table.deleteIfUnchanged(row);
      return Boolean(row?.choices.length);
    };

    let doesAnyStay = false;
    const prefix = keys.preferencesInTenants(owner);
    for await (const page of this.#table.pages<PreferencesRow & Row>(prefix, TENANTS_AT_ONCE)) {
      const stays = await together(page.map(erase));
      doesAnyStay ||= stays.includes(true);
    }
    return doesAnyStay;
  }

  #rowOf(owner: string): Promise<ReadRow> {
    return this.#table.get(keys.preferences(owner));
  }

  async #presentAddressesOf(owner: string): Promise<string[]> {
    const [own, relink] = await together([
      this.#rowOf(owner),
      this.#findUnlistedAddresses({ owner }),
    ]);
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
  async #choicesOfUsersAt(owner: string, tenant: string | undefined): Promise<MadeChoice[]> {
    if (owners.isUser(owner)) return [];
    const latest = await this.#latestNotificationsOf(owner);
    const users = latest.flatMap(({ userId }) => (userId ? owners.user(userId) : []));
    const rows = await readRows(this.#table, users);
    const stillThere = users.filter((user) => !isFormer(rows.get(user) ?? {}, owner));
    const inScope = tenant === undefined ? rows : await readRows(this.#table, stillThere, tenant);
    return stillThere.flatMap((user) => inScope.get(user)?.choices ?? []);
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
