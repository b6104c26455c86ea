import { chunks, together } from '../../base/async.ts';
import { passingFault } from '../../base/fault.ts';
import type { InboxText, NotificationSummary } from '../../channels/adapter.ts';
import type { Item } from '../../core/api/inbox.ts';
import { isErasedBy } from '../../core/people/erasure.ts';
import type { ErasureRow } from './erasure.ts';
import type { Handle } from './handles.ts';
import { AFTER_ALL, indexKeys, type Key, keys } from './keys.ts';
import type { Listing, Paging } from './listing.ts';
import { type Companion, isLive, type Row, type Table, toTtl } from './table.ts';

/** An item's row, or a small row that points to it. `id` is the item's. */
type Entry = Row & { id: string };
/** `at` is the time of the user's latest item, or 0 if they have none yet. */
type Head = Row & { at: number };

/** When many items race to one user, each round has only one winner. */
const MOST_ROUNDS = 25;
const MARKED_AT_ONCE = 20;

/** The rows for a new item, which is dated `at`. */
function rowsOfItem(
  owner: Handle,
  notification: NotificationSummary,
  text: InboxText,
  at: number,
): Companion[] {
  const entry = { id: indexKeys.seq(at, notification.id), ttl: toTtl(notification.retainUntil) };
  const added = { ...keys.inboxed(owner, notification.id), ...entry };
  const unread = { ...keys.unread(owner, entry.id), ...entry };
  const item = {
    ...keys.inboxItem(owner, entry.id),
    ...entry,
    ...text,
    type: notification.type,
    at,
  };
  return [{ row: added, replaces: null }, { row: unread }, { row: item }];
}

/**
 * An item is written in one transaction with three small rows:
 * - `inboxed` says that its notification has been added, so that a repeat adds nothing.
 * - `unread` lets unread items be counted without reading all the others.
 * - The user's head has the time of their latest item. Writers race to replace it, and each dates
 *   its item later than the head. So no item can appear behind one that the user has already seen.
 */
export class Inbox {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  /** A repeat changes nothing, and neither does a notification that an erasure covers. */
  async add(owner: Handle, notification: NotificationSummary, text: InboxText): Promise<void> {
    const headKey = keys.inboxHead(owner);
    const ttl = toTtl(notification.retainUntil);
    for (let rounds = 0; rounds < MOST_ROUNDS; rounds++) {
      // An erasure may begin just after its mark is looked for. So the head is made to exist first:
      // that erasure then deletes it, and the swap below fails.
      const head = await this.#getOrCreateHead(headKey, ttl);
      const [mark, added] = await together([
        this.#table.get<ErasureRow & Row>(keys.erasure(owner)),
        this.#table.get(keys.inboxed(owner, notification.id)),
      ]);
      if (isErasedBy(notification, mark?.erasedAt)) {
        const isHeadUnused = head?.at === 0;
        if (isHeadUnused) await this.#table.delete(headKey);
        return;
      }
      if (added) return;

      const at = Math.max(Date.now(), (head?.at ?? 0) + 1);
      const nextHead = { ...headKey, at, ttl: Math.max(ttl, head?.ttl ?? 0) };
      const itemRows = rowsOfItem(owner, notification, text, at);
      const { written } = await this.#table.swap(head, nextHead, itemRows);
      if (written) return;
    }
    throw passingFault('RowTooContended');
  }

  async #getOrCreateHead(key: Key, ttl: number): Promise<Head | undefined> {
    const head = await this.#table.get<Head>(key);
    if (head) return head;
    // If another writer creates it first, this gives that one's.
    const { row } = await this.#table.swap(undefined, { ...key, at: 0, ttl });
    return row;
  }

  async list(owner: Handle, { limit, cursor = AFTER_ALL }: Paging): Promise<Listing<Item>> {
    // Two more are read: the cursor's own item, and one that shows whether there is another page.
    const found = await this.#newest<Item & Row>(keys.inboxItem(owner, ''), cursor, limit + 2);
    const rows = found.filter(({ id }) => id !== cursor);
    return {
      items: rows.slice(0, limit).filter(isLive),
      cursor: rows.length > limit ? rows[limit - 1]?.id : undefined,
    };
  }

  /** The items that these notifications made. */
  async madeBy(owner: Handle, notificationIds: string[]): Promise<Item[]> {
    const addedKeys = notificationIds.map((id) => keys.inboxed(owner, id));
    const added = await this.#table.getAll<Entry>(addedKeys);
    return this.#table.getAll<Item & Row>(added.map(({ id }) => keys.inboxItem(owner, id)));
  }

  /** Counts no further than `most`. */
  async countUnread(owner: Handle, most: number): Promise<number> {
    const unread = await this.#newest(keys.unread(owner, ''), AFTER_ALL, most);
    return unread.filter(isLive).length;
  }

  /** Says whether there is such an item. The first reading's time stays. */
  async markRead(owner: Handle, id: string): Promise<boolean> {
    const { written } = await this.#table.update(keys.inboxItem(owner, id), {
      set: ['readAt = if_not_exists(readAt, :now)'],
      when: 'attribute_exists(pk)',
      values: { ':now': Date.now() },
    });
    await this.#table.delete(keys.unread(owner, id));
    return written;
  }

  /** Marks up to `most` of the unread items at or before `id`, and says whether any are left. */
  async markReadThrough(owner: Handle, id: string, most: number): Promise<{ more: boolean }> {
    const unread = await this.#newest(keys.unread(owner, ''), id, most + 1);
    for (const batch of chunks(unread.slice(0, most), MARKED_AT_ONCE)) {
      await together(batch.map((row) => this.markRead(owner, row.id)));
    }
    return { more: unread.length > most };
  }

  /**
   * Rows whose keys begin with this key, from the id `through` backwards, expired ones included.
   */
  #newest<T extends Entry>({ pk, sk }: Key, through: string, limit: number): Promise<T[]> {
    return this.#table.query<T>({
      KeyConditionExpression: 'pk = :pk AND sk BETWEEN :first AND :last',
      ExpressionAttributeValues: { ':pk': pk, ':first': sk, ':last': sk + through },
      ScanIndexForward: false,
      Limit: limit,
    });
  }
}
