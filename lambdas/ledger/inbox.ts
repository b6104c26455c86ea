import { chunks, together } from '../../base/async.ts';
import { passingFault } from '../../base/fault.ts';
import type { InboxText, NotificationSummary } from '../../channels/adapter.ts';
import type { Item } from '../../core/api/inbox.ts';
import { isErasedBy } from '../../core/people/erasure.ts';
import type { ErasureRow } from './erasure.ts';
import type { Handle } from './handles.ts';
import { indexKeys, type Key, keys } from './keys.ts';
import type { Listing, Paging } from './listing.ts';
import { isLive, type Row, type Table, toTtl } from './table.ts';

type Entry = Row & { id: string };
type Head = Row & { at: number };

/** When many items race to one user, each round has only one winner. */
const MOST_ROUNDS = 25;

/**
 * An item is written with three small rows. One says that its notification has been added, and one that it is unread,
 * so that counting never reads the history. The user's head puts items in the order in which they become visible,
 * so that none can appear behind one that the user has already seen.
 */
export class Inbox {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  /** A repeat changes nothing, and neither does a notification that an erasure covers. */
  async add(owner: Handle, notification: NotificationSummary, text: InboxText): Promise<void> {
    const [headKey, addedKey] = [keys.inboxHead(owner), keys.inboxed(owner, notification.id)];
    const ttl = toTtl(notification.retainUntil);
    for (let rounds = 0; rounds < MOST_ROUNDS; rounds++) {
      // The head exists before the mark is read. So an erasure that begins later deletes it, which stops the write below.
      const head =
        (await this.#table.get<Head>(headKey)) ??
        (await this.#table.swap(undefined, { ...headKey, at: 0, ttl })).row;
      const [mark, added] = await together([
        this.#table.get<ErasureRow & Row>(keys.erasure(owner)),
        this.#table.get(addedKey),
      ]);
      if (isErasedBy(notification, mark?.erasedAt))
        return head?.at === 0 ? this.#table.delete(headKey) : undefined;
      if (added) return;
      const at = Math.max(Date.now(), (head?.at ?? 0) + 1);
      const id = indexKeys.seq(at, notification.id);
      const entry = (key: Key): Key & Partial<Entry> => ({ ...key, id, ttl });
      const item = { ...entry(keys.inboxItem(owner, id)), ...text, type: notification.type, at };
      const { written } = await this.#table.swap(
        head,
        { ...headKey, at, ttl: Math.max(ttl, head?.ttl ?? 0) },
        [
          { row: entry(addedKey), replaces: null },
          { row: entry(keys.unread(owner, id)) },
          { row: item },
        ],
      );
      if (written) return;
    }
    throw passingFault('RowTooContended');
  }

  async list(owner: Handle, { limit, cursor = '~' }: Paging): Promise<Listing<Item>> {
    const found = await this.#newest<Item & Row>(keys.inboxItem(owner, ''), cursor, limit + 2);
    const rows = found.filter(({ id }) => id !== cursor);
    return {
      items: rows.slice(0, limit).filter(isLive),
      cursor: rows.length > limit ? rows[limit - 1]?.id : undefined,
    };
  }

  /** The items that these notifications made. */
  async madeBy(owner: Handle, notificationIds: string[]): Promise<Item[]> {
    const added = await this.#table.getAll<Entry>(
      notificationIds.map((id) => keys.inboxed(owner, id)),
    );
    return this.#table.getAll<Item & Row>(added.map(({ id }) => keys.inboxItem(owner, id)));
  }

  /** Counts no further than `most`. */
  async countUnread(owner: Handle, most: number): Promise<number> {
    return (await this.#newest(keys.unread(owner, ''), '~', most)).filter(isLive).length;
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
    for (const batch of chunks(unread.slice(0, most), 20))
      await together(batch.map((row) => this.markRead(owner, row.id)));
    return { more: unread.length > most };
  }

  /** From `through` backwards, expired rows included. */
  #newest<T extends Entry>({ pk, sk }: Key, through: string, limit: number): Promise<T[]> {
    return this.#table.query<T>({
      KeyConditionExpression: 'pk = :pk AND sk BETWEEN :first AND :last',
      ExpressionAttributeValues: { ':pk': pk, ':first': sk, ':last': sk + through },
      ScanIndexForward: false,
      Limit: limit,
    });
  }
}
