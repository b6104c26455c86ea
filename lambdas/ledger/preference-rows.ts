// Writes what people choose.
//
// Mail that names no user has only its address to go by, so a user's choices are copied to each of
// their addresses. The user's row and those copies change together or not at all.

import { isDeepStrictEqual } from 'node:util';
import { together } from '../../base/async.ts';
import { passingFault } from '../../base/fault.ts';
import { unsubscribeOutcome } from '../../core/notification/outcomes.ts';
import { isFormer, type KnownAddresses } from '../../core/people/known-addresses.ts';
import {
  type Choice,
  type HistoryEntry,
  type Preferences,
  withCopies,
} from '../../core/people/preferences.ts';
import { keys } from './keys.ts';
import { owing } from './outcomes.ts';
import type { PreferencesRow, ReadRow, Scope } from './preference-reading.ts';
import { readRows, readScope } from './preference-reading.ts';
import type { Companion, Row, Table } from './table.ts';

/** What a user's list of addresses becomes. */
export type Relink = (known: KnownAddresses) => KnownAddresses;

interface Edited {
  /** The owner's new preferences, in the scope that is being changed. */
  next?: Preferences;
  entry?: HistoryEntry;
  /** The owner no longer has a row for any tenant. */
  hasLeftTenants?: boolean;
}

/** Is given the rows to change and, if those are a tenant's, the rows for everywhere. */
export type Edit = (scope: Scope, everywhere?: Scope) => Edited;

/** What a caller wants changed. The copies at addresses follow from it. */
export interface Rewrite {
  /** The tenant that `edit` and `forAllAt` are for. With none, they hold everywhere. */
  tenant?: string;
  relink?: Relink;
  /** Opt-outs that are to hold at one address, whoever is written to there. */
  forAllAt?: { address: string; choices: Choice[] };
  edit?: Edit;
  companions?: Companion[];
}

/**
 * The transaction that a rewrite needs: the owner's row as read and as it becomes, and the rest.
 */
interface Plan {
  own: ReadRow;
  row: PreferencesRow;
  others: Companion[];
}

const MOST_TRIES = 10;

/** Compares them as DynamoDB would give them back, without their undefined fields. */
const isSame = (a: unknown, b: unknown): boolean =>
  isDeepStrictEqual(JSON.parse(JSON.stringify(a)), JSON.parse(JSON.stringify(b)));

/** The write that gives an address's row these fields, unless it has them already. */
function updateOfAddress(old: ReadRow, next: PreferencesRow): Companion[] {
  const before = old?.choices ?? [];
  const isCurrent =
    next.choices.length === before.length &&
    next.choices.every((choice) => before.some((one) => isSame(one, choice))) &&
    next.usersInTenants?.length === old?.usersInTenants?.length;
  return isCurrent ? [] : [{ replaces: old ?? null, row: { ...old, ...next } }];
}

/** All of a row that its owner chooses. What they have cleared is undefined. */
function chosenIn(preferences: Preferences | undefined): Preferences {
  const { choices = [], frequencies, timeZone, quietHours } = preferences ?? {};
  return { choices, frequencies, timeZone, quietHours };
}

const forAllAt = (address: string, { forAllAt: wanted }: Rewrite): Choice[] =>
  address === wanted?.address ? wanted.choices : [];

/** Brings each address up to date with the row that the user has for everywhere. */
function copiesEverywhere(row: PreferencesRow, { addresses }: Scope, wanted: Rewrite): Companion[] {
  const owner = row.pk;
  return [...addresses].flatMap(([address, old]) => {
    const isTheirs = row.linked?.includes(address) ?? false;
    const forAll = wanted.tenant === undefined ? forAllAt(address, wanted) : [];
    const users = old?.usersInTenants?.filter((user) => user !== owner) ?? [];
    if (isTheirs && row.tenantOptInAt !== undefined) users.push(owner);
    return updateOfAddress(old, {
      ...keys.preferences(address),
      choices: withCopies(old, owner, row, { forAll, isTheirs }),
      usersInTenants: users.length > 0 ? users : undefined,
    });
  });
}

/** The owner's row for a tenant, and the copies of opt-outs that hold for all at an address. */
function rowsInTenant(
  owner: string,
  { own, addresses }: Scope,
  next: Preferences | undefined,
  wanted: Rewrite,
): Companion[] {
  const { tenant } = wanted;
  const chosen = chosenIn(next ?? own);
  const copies = [...addresses].flatMap(([address, old]) => {
    const scope = { forAll: forAllAt(address, wanted), isTheirs: false };
    const choices = withCopies(old, owner, chosen, scope);
    return updateOfAddress(old, { ...keys.preferences(address, tenant), inTenant: true, choices });
  });
  if (!next) return copies;
  const row: PreferencesRow = {
    ...keys.preferences(owner, tenant),
    ...chosen,
    inTenant: true,
    tenant,
  };
  return [{ replaces: own ?? null, row }, ...copies];
}

/** The time of the last opt-in, counting one at `since`. */
const lastOptInAt = ({ choices }: Preferences, since = 0): number =>
  Math.max(since, ...choices.filter(({ on }) => on).map(({ at }) => at));

/** The entry's row, and the outcome that it causes if it is an unsubscribe. */
function historyRows(owner: string, entry: HistoryEntry | undefined, edits: number): Companion[] {
  if (!entry) return [];
  const row = { ...keys.history(owner, entry.at, edits), ...entry };
  return [{ row }, ...owing(unsubscribeOutcome(row))];
}

/** Reads the rows as they now are. Gives nothing if nothing would change. */
async function planRewrite(
  table: Table,
  owner: string,
  wanted: Rewrite,
): Promise<Plan | undefined> {
  const { tenant, relink, edit, companions = [] } = wanted;
  const own = await table.get<PreferencesRow & Row>(keys.preferences(owner));
  const before = { linked: own?.linked ?? [], former: own?.former ?? [] };
  const known = relink?.(before) ?? before;
  const { linked = [] } = known;
  const isRelinked = !isSame(known, before);
  if (!edit && !isRelinked && companions.length === 0) return undefined;

  const givenUp = before.linked.filter((address) => isFormer(known, address));
  const touched = new Set([...linked, ...givenUp]);
  if (wanted.forAllAt) touched.add(wanted.forAllAt.address);
  // A user who has chosen nothing has nothing to copy.
  const hasChosen = Boolean(own?.choices.length) || own?.tenantOptInAt !== undefined;
  const addresses = edit || hasChosen ? [...touched] : [];
  const [atAddresses, inTenant] = await together([
    readRows(table, addresses),
    tenant === undefined ? undefined : readScope(table, owner, addresses, tenant),
  ]);
  const everywhere = { own, addresses: atAddresses };
  const edited = inTenant ? edit?.(inTenant, everywhere) : edit?.(everywhere);
  const { next, entry, hasLeftTenants } = edited ?? {};

  // A change in a tenant rewrites this row too, so that no two of an owner's changes overlap.
  const row: PreferencesRow = {
    ...own,
    ...keys.preferences(owner),
    ...chosenIn(inTenant ? own : (next ?? own)),
    ...known,
    edits: (own?.edits ?? 0) + 1,
  };
  if (inTenant && next) row.tenantOptInAt = lastOptInAt(next, own?.tenantOptInAt);
  if (hasLeftTenants) row.tenantOptInAt = undefined;

  const others = [
    ...copiesEverywhere(row, everywhere, wanted),
    ...(inTenant ? rowsInTenant(owner, inTenant, next, wanted) : []),
    ...historyRows(owner, entry, row.edits ?? 0),
    ...companions,
  ];
  if (!next && !isRelinked && others.length === 0) return undefined;
  return { own, row, others };
}

/** For a dry run: what `rewrite` would answer. */
export async function wouldWrite(table: Table, owner: string, wanted: Rewrite): Promise<boolean> {
  const plan = await planRewrite(table, owner, wanted);
  return plan !== undefined;
}

/**
 * Says whether it wrote anything. If another writer changes one of the rows first, it starts again.
 * `describe` is then asked again too, since the row that changed may be one that it reads.
 */
export async function rewrite(
  table: Table,
  owner: string,
  describe: () => Rewrite | Promise<Rewrite>,
): Promise<boolean> {
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const plan = await planRewrite(table, owner, await describe());
    if (!plan) return false;
    const { written } = await table.swap(plan.own, plan.row, plan.others);
    if (written) return true;
  }
  throw passingFault('PreferencesTooContended');
}
