import { together } from '../../base/async.ts';
import { passingFault } from '../../base/fault.ts';
import { MINUTE } from '../../base/time.ts';
import type { ImportOutcome } from '../../core/api/imports.ts';
import type { List, Member } from '../../core/people/list.ts';
import type { DueEntry } from './due.ts';
import type { Handle } from './handles.ts';
import { CHORES, keys, listKey, listKeyPrefix, owners } from './keys.ts';
import type { ListRow, MemberRow, MembershipRow } from './list-rows.ts';
import { generationOf, isCurrent, isOnAny, memberRows, removing } from './list-rows.ts';
import type { Listing, Paging } from './listing.ts';
import type { Companion, Row, Table } from './table.ts';

const MOST_TRIES = 10;
const REMOVED_AT_ONCE = 25;
/** By then the API request that deleted a list has finished or died, so sweep may take over. */
const TAKEN_OVER_AFTER = MINUTE;

/** Who is on which list. Every read is consistent, so a fan-out misses nobody who had joined. */
export class Lists {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  /** A repeat changes nothing. */
  async join(list: List, userId: string): Promise<Member> {
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const { member, joining } = await this.#planJoin(list, userId);
      if (!joining || (await this.#table.transact(joining))) return member;
    }
    throw passingFault('RowTooContended');
  }

  /** An import brings back neither a user who has left the list, nor one who was erased. */
  async import(list: List, userId: string, dryRun: boolean): Promise<ImportOutcome> {
    const user = owners.user(userId);
    const obstacles = [keys.departure(user, listKey(list)), keys.erasure(user)];
    const stillNone = obstacles.map((row): Companion => ({ row, mustBeAbsent: true }));
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const [{ joining }, found] = await together([
        this.#planJoin(list, userId),
        this.#table.getAll(obstacles),
      ]);
      if (!joining) return 'unchanged';
      if (found.length > 0) return 'superseded';
      if (dryRun || (await this.#table.transact([...joining, ...stillNone]))) return 'imported';
    }
    throw passingFault('RowTooContended');
  }

  /** It has no `joining` if the user is a member already. */
  async #planJoin(list: List, userId: string): Promise<{ member: Member; joining?: Companion[] }> {
    const key = listKey(list);
    const user = owners.user(userId);
    const [head, old] = await together([
      this.#headOf(key),
      this.#table.get<MemberRow & Row>(keys.member(key, user)),
    ]);
    if (old && isCurrent(old, head)) return { member: old };

    const generation = generationOf(head);
    const member: MemberRow = {
      ...keys.member(key, user),
      userId,
      joinedAt: Date.now(),
      generation,
    };
    const { name, tenant } = list;
    const membership: MembershipRow = { ...keys.membership(user, key), name, tenant, generation };
    return { member, joining: [{ row: member, replaces: old ?? null }, { row: membership }] };
  }

  /** It leaves a row that says so, for `import`. */
  async leave(list: Handle, user: Handle): Promise<void> {
    await this.#table.transact([...removing(list, user), { row: keys.departure(user, list) }]);
  }

  isOnAny(lists: Handle[], user: Handle): Promise<boolean> {
    return isOnAny(this.#table, user, lists);
  }

  async members(list: List, paging: Paging): Promise<Listing<Member>> {
    const key = listKey(list);
    const [head, page] = await together([this.#headOf(key), memberRows(this.#table, key, paging)]);
    return { ...page, items: page.items.filter((member) => isCurrent(member, head)) };
  }

  /** A user's lists in one tenant or, with none, all of them. */
  async ofUser(userId: string, tenant: string | undefined, paging: Paging): Promise<Listing<List>> {
    const { limit, cursor } = paging;
    const user = owners.user(userId);
    const start = tenant === undefined ? '' : listKeyPrefix(tenant);
    if (cursor !== undefined && !cursor.startsWith(start)) return { items: [] };
    const after = cursor && keys.membership(user, cursor).sk;
    const prefix = keys.membership(user, start);
    const rows = await this.#table.range<MembershipRow & Row>(prefix, limit + 1, { after });

    const page = rows.slice(0, limit);
    const heads = await together(page.map((row) => this.#headOf(listKey(row))));
    const current = page.filter((row, place) => isCurrent(row, heads[place]));
    const last = rows.length > limit ? page.at(-1) : undefined;
    return {
      items: current.filter((row) => tenant === undefined || row.tenant === tenant),
      cursor: last && listKey(last),
    };
  }

  /** Empties the list at once, and deletes as many of its rows as it can by `stopAt`. */
  async delete(list: List, stopAt: number): Promise<void> {
    const key = listKey(list);
    await this.#table.edit<ListRow>(await this.#headOf(key), (old) => ({
      ...keys.list(key),
      generation: generationOf(old) + 1,
      dueKey: CHORES.list,
      wakeAt: Date.now() + TAKEN_OVER_AFTER,
    }));
    await this.#clear(key, stopAt);
  }

  /** For sweep. If time runs out, the next sweep goes on with what is left. */
  resumeDeleting({ pk }: DueEntry, stopAt: number): Promise<void> {
    return this.#clear(pk.slice(keys.list('').pk.length), stopAt);
  }

  async #clear(key: string, stopAt: number): Promise<void> {
    const head = await this.#headOf(key);
    if (!head?.dueKey) return;
    let { cursor } = head;
    do {
      const page = await memberRows(this.#table, key, { limit: REMOVED_AT_ONCE, cursor });
      const former = page.items.filter(({ generation }) => generation < head.generation);
      // One who joins again meanwhile has a new row, which fails the condition and so stays.
      const removals = former.map((row) => removing(key, owners.user(row.userId), row));
      await together(removals.map((removal) => this.#table.transact(removal)));
      cursor = page.cursor;
    } while (cursor && Date.now() < stopAt);

    const finished: ListRow = { ...keys.list(key), generation: head.generation };
    await this.#table.swap(head, cursor ? { ...head, cursor } : finished);
  }

  #headOf(key: string): Promise<(ListRow & Row) | undefined> {
    return this.#table.get(keys.list(key));
  }
}
