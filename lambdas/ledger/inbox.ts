import { chunks, together } from '../../base/async.ts';
import { passingFault } from '../../base/fault.ts';
import type { InboxText, NotificationSummary } from '../../channels/adapter.ts';
import type { Item } from '../../core/api/inbox.ts';
import { isErasedBy } from '../../core/people/erasure.ts';
import type { ErasureRow } from './erasure.ts';
import type { Handle } from './handles.ts';
import { AFTER_ALL, indexKeys, type Key, keys, shelves } from './keys.ts';
import type { Listing, Paging } from './listing.ts';
import { type Companion, isLive, type Row, type Table, toTtl } from './table.ts';

/** An item's row, or a small row that points to it. `id` and `tenant` are the item's. */
type Entry = Row & Pick<Item, 'id' | 'tenant'>;
/** `at` is the time of the user's latest item, or 0 if they have none yet. */
type Head = Row & { at: number };

/** What one token sees: a tenant's items and those with none or, with no tenant, every item. */
export interface InboxView {
  owner: Handle;
  tenant?: string;
}

/** The shelf that has the item itself, and then any that only points to it. */
const shelvesHolding = (tenant: string | undefined): [string, ...string[]] =>
  tenant === undefined ? [shelves.none] : [shelves.all, shelves.of(tenant)];

const shelvesIn = ({ tenant }: InboxView): string[] => [
  shelves.none,
  tenant === undefined ? shelves.all : shelves.of(tenant),
];

const itemKey = (owner: Handle, { id, tenant }: Pick<Item, 'id' | 'tenant'>): Key =>
  keys.inboxItem(owner, shelvesHolding(tenant)[0], id);

/** When the item that a notification made was read, if it has been. */
export async function readTimeOf(
  table: Table,
  owner: Handle,
  notificationId: string,
): Promise<number | undefined> {
  const added = await table.get<Entry>(keys.inboxed(owner, notificationId));
  const item = added && (await table.get<Item & Row>(itemKey(owner, added)));
  return item?.readAt;
}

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
  const { tenant, type, retainUntil } = notification;
  const entry = { id: indexKeys.seq(at, notification.id), tenant, ttl: toTtl(retainUntil) };
  const [, ...pointing] = shelvesHolding(tenant);
  const entryKeys = [
    ...pointing.map((shelf) => keys.inboxItem(owner, shelf, entry.id)),
    ...shelvesHolding(tenant).map((shelf) => keys.unread(owner, shelf, entry.id)),
  ];
  const item = { ...itemKey(owner, entry), ...entry, ...text, type, at };
  return [
    { row: { ...keys.inboxed(owner, notification.id), ...entry }, replaces: null },
    ...entryKeys.map((key) => ({ row: { ...key, ...entry } })),
    { row: item },
  ];
}

/**
 * An item is written in one transaction with three small rows:
 * - `inboxed` says that its notification has been added, so that a repeat adds nothing.
 * - `unread` lets unread items be counted without reading all the others.
 * - The user's head has the time of their latest item. Writers race to replace it, and each dates
 *   its item later than the head. So no item can appear behind one that the user has already seen.
 *
 * A tenant's item has two more, on that tenant's shelf, so that one tenant's inbox can be read
 * without going through another's.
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

  async list(view: InboxView, { limit, cursor = AFTER_ALL }: Paging): Promise<Listing<Item>> {
    // Two more are read: the cursor's own item, and one that shows whether there is another page.
    const found = await this.#newestIn(view, keys.inboxItem, cursor, limit + 2);
    const entries = found.filter(({ id }) => id !== cursor);
    const items = await together(entries.slice(0, limit).map((one) => this.#itemOf(view, one)));
    return {
      items: items.filter((item) => item !== undefined).filter(isLive),
      cursor: entries.length > limit ? entries[limit - 1]?.id : undefined,
    };
  }

  async #itemOf({ owner }: InboxView, entry: Entry): Promise<(Item & Row) | undefined> {
    const key = itemKey(owner, entry);
    return entry.sk === key.sk ? (entry as Item & Row) : this.#table.get(key);
  }

  /** The items that these notifications made. */
  async madeBy(owner: Handle, notificationIds: string[]): Promise<Item[]> {
    const addedKeys = notificationIds.map((id) => keys.inboxed(owner, id));
    const added = await this.#table.getAll<Entry>(addedKeys);
    return this.#table.getAll<Item & Row>(added.map((entry) => itemKey(owner, entry)));
  }

  /** Counts no further than `most`. */
  async countUnread(view: InboxView, most: number): Promise<number> {
    // The keys of the shelf of all tenants begin as those of no tenant do, so one read serves both.
    const prefix = keys.unread(view.owner, shelves.none);
    const unread =
      view.tenant === undefined
        ? await this.#table.range(prefix, most, { newestFirst: true })
        : await this.#newestIn(view, keys.unread, AFTER_ALL, most);
    return unread.filter(isLive).length;
  }

  /** Says whether the view has such an item. */
  async markRead(view: InboxView, id: string): Promise<boolean> {
    if (await this.#mark(view.owner, { id })) return true;
    const ofTenant = await this.#table.get<Entry>(keys.inboxItem(view.owner, shelves.all, id));
    const isInView = view.tenant === undefined || view.tenant === ofTenant?.tenant;
    return ofTenant !== undefined && isInView && this.#mark(view.owner, ofTenant);
  }

  /** The first reading's time stays. */
  async #mark(owner: Handle, item: Pick<Item, 'id' | 'tenant'>): Promise<boolean> {
    const { written } = await this.#table.update(itemKey(owner, item), {
      set: ['readAt = if_not_exists(readAt, :now)'],
      when: 'attribute_exists(pk)',
      values: { ':now': Date.now() },
    });
    const unread = shelvesHolding(item.tenant).map((shelf) => keys.unread(owner, shelf, item.id));
    await together(unread.map((key) => this.#table.delete(key)));
    return written;
  }

  /** Marks up to `most` of the unread items at or before `id`, and says whether any are left. */
  async markReadThrough(view: InboxView, id: string, most: number): Promise<{ more: boolean }> {
    const unread = await this.#newestIn(view, keys.unread, id, most + 1);
    for (const batch of chunks(unread.slice(0, most), MARKED_AT_ONCE)) {
      await together(batch.map((entry) => this.#mark(view.owner, entry)));
    }
    return { more: unread.length > most };
  }

  /** The same as `#newest`, across the shelves of a view. */
  async #newestIn(
    view: InboxView,
    keyOn: (owner: Handle, shelf: string) => Key,
    through: string,
    limit: number,
  ): Promise<Entry[]> {
    const reads = shelvesIn(view).map((shelf) =>
      this.#newest(keyOn(view.owner, shelf), through, limit),
    );
    const entries = (await together(reads)).flat();
    return entries.sort((a, b) => (a.id < b.id ? 1 : -1)).slice(0, limit);
  }

  /**
   * Rows whose keys begin with this key, from the id `through` backwards, expired ones included.
   */
  #newest({ pk, sk }: Key, through: string, limit: number): Promise<Entry[]> {
    return this.#table.query<Entry>({
      KeyConditionExpression: 'pk = :pk AND sk BETWEEN :first AND :last',
      ExpressionAttributeValues: { ':pk': pk, ':first': sk, ':last': sk + through },
      ScanIndexForward: false,
      Limit: limit,
    });
  }
}
