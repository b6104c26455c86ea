// A user's preferences, and the copies of them at their addresses, change together or not at all.
import { isDeepStrictEqual } from 'node:util';
import { passingFault } from '../../base/fault.ts';
import { unsubscribeOutcome } from '../../core/notification/outcomes.ts';
import { isFormer, type KnownAddresses } from '../../core/people/known-addresses.ts';
import {
  type Choice,
  type HistoryEntry,
  type Preferences,
  withCopies,
} from '../../core/people/preferences.ts';
import { type Key, keys } from './keys.ts';
import { owing } from './outcomes.ts';
import type { Companion, Row, Table } from './table.ts';

export type PreferencesRow = Key & Preferences & KnownAddresses & { edits?: number };
export type ReadRow = (PreferencesRow & Row) | undefined;

export interface Rewrite {
  /** For a user: what their addresses become. */
  relink?(known: KnownAddresses): KnownAddresses;
  /** Opt-outs that are to hold at one address, whoever is written to there. */
  forAllAt?: { address: string; choices: Choice[] };
  /** Sees the owner's row, and each address's by its partition. */
  edit?(
    own: ReadRow,
    addresses: Map<string, ReadRow>,
  ): { next?: Preferences; entry?: HistoryEntry };
  companions?: Companion[];
}

const TRIES = 10;

export async function readRows(table: Table, owners: string[]): Promise<Map<string, ReadRow>> {
  const rows = await table.getAll<PreferencesRow & Row>(owners.map(keys.preferences));
  return new Map(owners.map((owner) => [owner, rows.find(({ pk }) => pk === owner)]));
}

/** As DynamoDB would give it back, with nothing undefined. */
const isSame = (a: unknown, b: unknown): boolean =>
  isDeepStrictEqual(JSON.parse(JSON.stringify(a)), JSON.parse(JSON.stringify(b)));

/** Works out the write that a rewrite needs, from the rows as they now are. It has no `row` if nothing would change. */
export async function planRewrite(
  table: Table,
  owner: string,
  { relink, forAllAt, edit, companions = [] }: Rewrite,
): Promise<{ own: ReadRow; row?: PreferencesRow; others: Companion[] }> {
  const own = await table.get<PreferencesRow & Row>(keys.preferences(owner));
  const before = { linked: own?.linked ?? [], former: own?.former ?? [] };
  const known = relink?.(before) ?? before;
  const { linked = [] } = known;
  const isRelinked = !isSame(known, before);
  if (!edit && !isRelinked && companions.length === 0) return { own, others: [] };

  const givenUp = before.linked.filter((address) => isFormer(known, address));
  const touched = [...new Set([...linked, ...givenUp, ...(forAllAt ? [forAllAt.address] : [])])];
  // A user who has chosen nothing has nothing to copy.
  const addresses = await readRows(table, edit || own?.choices.length ? touched : []);
  const { next, entry } = edit?.(own, addresses) ?? {};
  const { choices = [], timeZone, quietHours } = next ?? own ?? {};

  const copies = [...addresses].flatMap(([address, old]): Companion[] => {
    const scope = {
      forAll: address === forAllAt?.address ? forAllAt.choices : [],
      isTheirs: linked.includes(address),
    };
    const row: PreferencesRow = {
      ...old,
      ...keys.preferences(address),
      choices: withCopies(old, owner, { choices }, scope),
    };
    const isCurrent =
      row.choices.length === (old?.choices.length ?? 0) &&
      row.choices.every((copy) => old?.choices.some((one) => isSame(one, copy)));
    return isCurrent ? [] : [{ replaces: old ?? null, row }];
  });
  const edits = (own?.edits ?? 0) + 1;
  const history = entry && { ...keys.history(owner, entry.at, edits), ...entry };
  const others = [
    ...copies,
    ...(history ? [{ row: history }, ...owing(unsubscribeOutcome(history))] : []),
    ...companions,
  ];
  if (!next && !isRelinked && others.length === 0) return { own, others };
  return {
    own,
    others,
    row: { ...keys.preferences(owner), choices, timeZone, quietHours, ...known, edits },
  };
}

/** `describe` is asked again for each try, since what it reads may be what had changed. */
export async function rewrite(
  table: Table,
  owner: string,
  describe: () => Rewrite | Promise<Rewrite>,
): Promise<boolean> {
  for (let tries = 0; tries < TRIES; tries++) {
    const { own, row, others } = await planRewrite(table, owner, await describe());
    if (!row) return false;
    if ((await table.swap(own, row, others)).written) return true;
  }
  throw passingFault('PreferencesTooContended');
}
