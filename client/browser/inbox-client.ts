// Calls the inbox's routes for <postroom-inbox>, and keeps what they gave.

export interface InboxItem {
  id: string;
  type: string;
  title: string;
  body: string | null;
  url: string | null;
  created_at: string;
  read_at: string | null;
}

export type GetToken = () => string | Promise<string>;

interface Page {
  items: InboxItem[];
  next_cursor: string | null;
}

const REQUEST_TIMEOUT = 20_000;
const PAGE_SIZE = 20;

/**
 * One user's inbox, as far as it has been fetched. The element makes a new client for each user,
 * so a late reply cannot show one user's items to the next.
 */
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
  readonly #url: string;
  readonly #getToken: GetToken;
  readonly #getLanguage: () => string | undefined;
  #token?: string;

  constructor(url: string, getToken: GetToken, getLanguage: () => string | undefined) {
    this.#url = `${url.replace(/\/+$/, '')}/v1/inbox`;
    this.#getToken = getToken;
    this.#getLanguage = getLanguage;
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
    const language = this.#getLanguage() ?? 'en';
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
      if (matches(item)) item.read_at ??= new Date().toISOString();
    }
  }

  #fetchPage(cursor?: string): Promise<Page> {
    const cursorParameter = cursor ? `&cursor=${cursor}` : '';
    return this.#call(`?limit=${PAGE_SIZE}${cursorParameter}`);
  }

  /** A POST if there is a body, and otherwise a GET. */
  async #call<Reply>(path: string, body?: object): Promise<Reply> {
    let response = await this.#send(path, body);
    if (response.status === 401) {
      this.#token = undefined;
      response = await this.#send(path, body);
    }
    if (!response.ok) {
      throw new Error(`The inbox answered ${response.status}: ${await response.text()}`);
    }
    return response.status === 204 ? (undefined as Reply) : response.json();
  }

  async #send(path: string, body?: object): Promise<Response> {
    this.#token ??= await this.#getToken();
    return fetch(this.#url + path, {
      headers: {
        authorization: `Bearer ${this.#token}`,
        ...(body && { 'content-type': 'application/json' }),
      },
      credentials: 'omit',
      signal: AbortSignal.timeout(REQUEST_TIMEOUT),
      ...(body && { method: 'POST', body: JSON.stringify(body), keepalive: true }),
    });
  }
}
