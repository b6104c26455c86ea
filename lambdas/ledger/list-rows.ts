// A member has two rows, which are written and deleted together: one among the list's members, and
// one among the user's own rows, where their lists are found.

import { together } from '../../base/async.ts';
import type { List, Member } from '../../core/people/list.ts';
import type { Key } from './keys.ts';
import { keys, LIST_SHARDS, listShardOf } from './keys.ts';
import type { Listing, Paging } from './listing.ts';
import type { Companion, Row, Table } from './table.ts';

/**
 * Only a list that has been deleted has this row. Deleting it begins a new generation, and a member
 * of an earlier one no longer counts. So one write empties a list of any size.
 */
export type ListRow = Key & {
  generation: number;
  /** These are set while rows of earlier generations have yet to be deleted. */
  cursor?: string;
  dueKey?: string;
  wakeAt?: number;
};

export type MemberRow = Key & Member & { generation: number };
export type MembershipRow = Key & List & { generation: number };

export const generationOf = (list: ListRow | undefined): number => list?.generation ?? 0;

export const isCurrent = (row: { generation: number } | undefined, list?: ListRow): boolean =>
  row?.generation === generationOf(list);

/** With `asRead`, the member's row must be unchanged. */
export function removing(key: string, user: string, asRead?: Row): Companion[] {
  return [
    { row: keys.member(key, user), deletes: true, replaces: asRead },
    { row: keys.membership(user, key), deletes: true },
  ];
}

/** The key of the list, if this is one of a user's rows for their lists. */
export function listKeyIn({ pk, sk }: Key): string | undefined {
  const prefix = keys.membership(pk, '').sk;
  return sk.startsWith(prefix) ? sk.slice(prefix.length) : undefined;
}

async function isOn(table: Table, user: string, key: string): Promise<boolean> {
  const [list, member] = await together([
    table.get<ListRow & Row>(keys.list(key)),
    table.get<MemberRow & Row>(keys.member(key, user)),
  ]);
  return isCurrent(member, list);
}

/** A user is nearly always still on the first, so the others are read only if they are not. */
export async function isOnAny(table: Table, user: string, listKeys: string[]): Promise<boolean> {
  for (const some of [listKeys.slice(0, 1), listKeys.slice(1)]) {
    const answers = await together(some.map((key) => isOn(table, user, key)));
    if (answers.includes(true)) return true;
  }
  return false;
}

/** Up to `limit` members' rows of any generation, from just past the user whose hash is `after`. */
export async function memberRows(
  table: Table,
  key: string,
  { limit, cursor: after }: Paging,
): Promise<Listing<MemberRow & Row>> {
  const rows: (MemberRow & Row)[] = [];
  const firstShard = after === undefined ? 0 : listShardOf(after);
  // One more is read, which shows whether there is another page.
  for (let shard = firstShard; shard < LIST_SHARDS && rows.length <= limit; shard++) {
    const from = { after: shard === firstShard ? after : undefined };
    const wanted = limit + 1 - rows.length;
    rows.push(...(await table.range<MemberRow & Row>(keys.members(key, shard), wanted, from)));
  }
  const items = rows.slice(0, limit);
  return { items, cursor: rows.length > limit ? items.at(-1)?.sk : undefined };
}
