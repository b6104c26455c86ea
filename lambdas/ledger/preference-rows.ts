// Mail that names no user has only its address to go by, so a user's choices are copied to each of
// their addresses. The user's row and those copies change together or not at all.

import { isDeepStrictEqual } from 'node:util';
import { passingFault } from '../../base/fault.ts';
import { unsubscribeOutcome } from '../../core/notification/outcomes.ts';
import { isFormer, type KnownAddresses } from '../../core/people/known-addresses.ts';
import {
  type Choice,
  type HistoryEntry,
  type MadeChoice,
  type Preferences,
  withCopies,
} from '../../core/people/preferences.ts';
import { type Key, keys } from './keys.ts';
import { owing } from './outcomes.ts';
import type { Companion, Row, Table } from './table.ts';

/** `edits` counts the row's writes, which orders history entries of the same millisecond. */
type PreferencesRow = Key & Preferences & KnownAddresses & { edits?: number };
export type ReadRow = (PreferencesRow & Row) | undefined;

/** What a user's list of addresses becomes. */
export type Relink = (known: KnownAddresses) => KnownAddresses;

/**
 * Is given the owner's row, and each address's by its partition. Gives the owner's new preferences
 * and an entry for their history, if there are any.
 */
export type Edit = (
  own: ReadRow,
  addresses: Map<string, ReadRow>,
) => { next?: Preferences; entry?: HistoryEntry };

/** What a caller wants changed. The copies at addresses follow from it. */
export interface Rewrite {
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

export async function readRows(table: Table, owners: string[]): Promise<Map<string, ReadRow>> {
  const rows = await table.getAll<PreferencesRow & Row>(owners.map(keys.preferences));
  return new Map(owners.map((owner) => [owner, rows.find(({ pk }) => pk === owner)]));
}

/** Compares them as DynamoDB would give them back, without their undefined fields. */
const isSame = (a: unknown, b: unknown): boolean =>
  isDeepStrictEqual(JSON.parse(JSON.stringify(a)), JSON.parse(JSON.stringify(b)));

/** The write that gives an address these choices, unless it has them already, in any order. */
function updateOfAddress(address: string, old: ReadRow, choices: MadeChoice[]): Companion[] {
  const before = old?.choices ?? [];
  const isCurrent =
    choices.length === before.length &&
    choices.every((choice) => before.some((one) => isSame(one, choice)));
  if (isCurrent) return [];
  const row: PreferencesRow = { ...old, ...keys.preferences(address), choices };
  return [{ replaces: old ?? null, row }];
}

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
  const { relink, forAllAt, edit, companions = [] } = wanted;
  const own = await table.get<PreferencesRow & Row>(keys.preferences(owner));
  const before = { linked: own?.linked ?? [], former: own?.former ?? [] };
  const known = relink?.(before) ?? before;
  const { linked = [] } = known;
  const isRelinked = !isSame(known, before);
  if (!edit && !isRelinked && companions.length === 0) return undefined;

  const givenUp = before.linked.filter((address) => isFormer(known, address));
  const touched = new Set([...linked, ...givenUp]);
  if (forAllAt) touched.add(forAllAt.address);
  // A user who has chosen nothing has nothing to copy.
  const mayHaveChoices = edit !== undefined || Boolean(own?.choices.length);
  const addresses = await readRows(table, mayHaveChoices ? [...touched] : []);
  const { next, entry } = edit?.(own, addresses) ?? {};
  const { choices = [], timeZone, quietHours } = next ?? own ?? {};

  const copies = [...addresses].flatMap(([address, old]) => {
    const scope = {
      forAll: address === forAllAt?.address ? forAllAt.choices : [],
      isTheirs: linked.includes(address),
    };
    return updateOfAddress(address, old, withCopies(old, owner, { choices }, scope));
  });
  const edits = (own?.edits ?? 0) + 1;
  const others = [...copies, ...historyRows(owner, entry, edits), ...companions];
  if (!next && !isRelinked && others.length === 0) return undefined;
  const row = { ...keys.preferences(owner), choices, timeZone, quietHours, ...known, edits };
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
