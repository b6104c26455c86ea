// Reads the choices that hold for someone. An owner has one row for their choices everywhere, and
// one for each tenant in which they have chosen.

import { together } from '../../base/async.ts';
import type { KnownAddresses } from '../../core/people/known-addresses.ts';
import type { PreferenceSet, Preferences } from '../../core/people/preferences.ts';
import { bindingAt } from '../../core/people/preferences.ts';
import type { Key } from './keys.ts';
import { keys, owners } from './keys.ts';
import type { Row, Table } from './table.ts';

export type PreferencesRow = Key &
  Preferences &
  KnownAddresses & {
    /** Counts the owner's changes, which orders history entries of the same millisecond. */
    edits?: number;
    /** On a row for a tenant, until its owner is erased. */
    tenant?: string;
    /** The owner has rows for tenants. This is the time of the last opt-in in any, or else 0. */
    tenantOptInAt?: number;
    /** At an address: those of its users who have rows for tenants. */
    usersInTenants?: string[];
  };

export type ReadRow = (PreferencesRow & Row) | undefined;

/** An owner's row, and each of their addresses' by its partition: for one tenant, or everywhere. */
export interface Scope {
  own: ReadRow;
  addresses: Map<string, ReadRow>;
}

export async function readRows(
  table: Table,
  owners: string[],
  tenant?: string,
): Promise<Map<string, ReadRow>> {
  const wanted = owners.map((owner) => keys.preferences(owner, tenant));
  const rows = await table.getAll<PreferencesRow & Row>(wanted);
  return new Map(owners.map((owner) => [owner, rows.find(({ pk }) => pk === owner)]));
}

export async function readScope(
  table: Table,
  owner: string,
  addresses: string[],
  tenant?: string,
): Promise<Scope> {
  const [own, atAddresses] = await together([
    table.get<PreferencesRow & Row>(keys.preferences(owner, tenant)),
    readRows(table, addresses, tenant),
  ]);
  return { own, addresses: atAddresses };
}

/** The choices in these rows that hold for the owner. A tenant's scope comes first in `scopes`. */
export function bindingIn(owner: string, scopes: Scope[]): PreferenceSet {
  const isUser = owners.isUser(owner);
  const own = scopes.map((scope) => (isUser ? scope.own : bindingAt(scope.own, false)));
  const atAddresses = scopes.flatMap(({ addresses }) => [...addresses.values()]);
  return [...own, ...atAddresses.map((row) => bindingAt(row, isUser))];
}

/** What holds for an owner at these addresses: in the tenant, if there is one. */
export async function readBinding(
  table: Table,
  owner: string,
  addresses: string[],
  tenant: string | undefined,
): Promise<PreferenceSet> {
  if (tenant === undefined) return bindingIn(owner, [await readScope(table, owner, addresses)]);
  const [inTenant, everywhere] = await together([
    readScope(table, owner, addresses, tenant),
    readScope(table, owner, addresses),
  ]);

  // Mail that names no user obeys the opt-outs of the address's users. Those that hold everywhere
  // are copied to the address. Those in tenants could be too many to copy, and are looked up.
  const ofUsers = await readRows(table, everywhere.own?.usersInTenants ?? [], tenant);
  const choices = [...ofUsers.values()].flatMap((row) => row?.choices ?? []);
  const optOuts = choices.filter(({ on }) => !on);
  const set = bindingIn(owner, [inTenant, everywhere]);
  return [...set, { choices: optOuts, inTenant: true, atAddress: true }];
}
