// Calls the inbox's routes for <postroom-inbox>, and keeps what they gave.

import type { UserApi } from './user-api.ts';

export interface InboxItem {
  id: string;
  type: string;
  tenant: string | null;
  title: string;
  body: string | null;
  url: string | null;
  created_at: string;
  read_at: string | null;
}

interface Surroundings {
  getLanguage(): string | undefined;
  /** Told of each loaded item that this client marks read. */
  onRead(item: InboxItem): void;
}

interface Page {
  items: InboxItem[];
  next_cursor: string | null;
}

const PAGE_SIZE = 20;

/** One user's inbox, as far as it has been fetched. */
export class InboxClient {
  /** Newest first. Absent until the first page has come. */
  items?: InboxItem[];
  cursor: string | null = null;
  unread = 0;
  /** The words that the catalog has for the component. */
  labels?: Record<string, string>;
  /** Whether the last task threw. */
  failed = false;
  #queue: Promise<void> = Promise.resolve();
  readonly #api: UserApi;
  readonly #surroundings: Surroundings;

  constructor(api: UserApi, surroundings: Surroundings) {
    this.#api = api;
    this.#surroundings = surroundings;
  }

  /** Tasks run one at a time, so that a slow poll cannot undo a click. */
  enqueue(task: (client: InboxClient) => Promise<void>, onSettled: () => void): void {
    this.#queue = this.#queue.then(async () => {
      try {
        await task(this);
        this.failed = false;
      } catch (error) {
        this.failed = true;
        console.error('<postroom-inbox>', error);
      }
      onSettled();
    });
  }

  async countUnread(): Promise<void> {
    const language = this.#surroundings.getLanguage() ?? 'en';
    const reply = await this.#call<Pick<this, 'unread' | 'labels'>>(`/unread?lang=${language}`);
    this.unread = reply.unread;
    this.labels = reply.labels;
  }

  /** Older pages stay, unless so much has arrived that there would be a gap before them. */
  async refresh(): Promise<void> {
    const { items, next_cursor } = await this.#fetchPage();
    const loaded = this.items ?? [];
    const endOfPage = loaded.findIndex(({ id }) => id === items.at(-1)?.id);
    const joinsOlderPages = Boolean(next_cursor) && endOfPage >= 0;
    if (joinsOlderPages) {
      this.items = [...items, ...loaded.slice(endOfPage + 1)];
    } else {
      this.cursor = next_cursor;
      this.items = [...items];
    }
    await this.countUnread();
  }

  async loadMore(): Promise<void> {
    if (!this.cursor) return;
    const { items, next_cursor } = await this.#fetchPage(this.cursor);
    this.items = [...(this.items ?? []), ...items];
    this.cursor = next_cursor;
  }

  async markRead(id: string): Promise<void> {
    await this.#call(`/${id}/read`, {});
    this.#markLoadedRead((item) => item.id === id);
    await this.countUnread();
  }

  /** Marks the item with the id `through`, and all older ones. */
  async markReadThrough(through: string): Promise<void> {
    let reply: { more: boolean };
    do {
      reply = await this.#call('/read', { through });
    } while (reply.more);
    this.#markLoadedRead(({ id }) => id <= through);
    await this.refresh();
  }

  /** For a click that may leave the page, and so cannot wait in the queue. */
  markReadNow(id: string): Promise<unknown> {
    return this.#call(`/${id}/read`, {});
  }

  #markLoadedRead(matches: (item: InboxItem) => boolean): void {
    for (const item of this.items ?? []) {
      if (item.read_at || !matches(item)) continue;
      item.read_at = new Date().toISOString();
      this.#surroundings.onRead(item);
    }
  }

  #fetchPage(cursor?: string): Promise<Page> {
    const cursorParameter = cursor ? `&cursor=${cursor}` : '';
    return this.#call(`?limit=${PAGE_SIZE}${cursorParameter}`);
  }

  /** A POST if there is a body, and otherwise a GET. */
  #call<Reply>(path: string, body?: object): Promise<Reply> {
    return this.#api.call(body ? 'POST' : 'GET', `/v1/inbox${path}`, body);
  }
}
