// <postroom-inbox>. It builds nodes and adopts a style sheet, never parsing markup, so a strict CSP has nothing to refuse.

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

const LABELS = {
  title: 'Notifications',
  unreadCount: '{count} unread',
  markRead: 'Mark as read',
  markAllRead: 'Mark all as read',
  loadMore: 'Load more',
  loading: 'Loading…',
  empty: 'Nothing here yet',
  error: 'Something went wrong.',
  retry: 'Try again',
};
export type Labels = typeof LABELS;

const POLL_EVERY = 30_000;
const REQUEST_TIMEOUT = 20_000;
const PAGE_SIZE = 20;
const GAP = 8;

const STYLE = `
:host {
  display: inline-block;
  --accent: var(--postroom-accent, light-dark(#1d4ed8, #93b4ff));
  --surface: var(--postroom-background, light-dark(#fff, #1b1e25));
  --text: var(--postroom-text, light-dark(#171a21, #eceef2));
  --muted: var(--postroom-muted, light-dark(#565e6c, #a6adba));
  --line: var(--postroom-border, light-dark(#e2e5ea, #343945));
}
:host([hidden]), [hidden] { display: none !important; }
* { box-sizing: border-box; }
button { border: 0; padding: 0; background: none; color: inherit; font: inherit; cursor: pointer; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -2px; }
.bell { position: relative; display: grid; place-items: center; width: 40px; height: 40px; border-radius: 50%; }
.bell:hover, .read:hover { background: color-mix(in srgb, currentColor 10%, transparent); }
svg { width: 22px; height: 22px; fill: none; stroke: currentColor; stroke-width: 1.8; stroke-linecap: round; stroke-linejoin: round; }
.badge {
  position: absolute; top: 1px; inset-inline-start: 20px; min-width: 18px; padding: 0 5px; border-radius: 9px;
  background: var(--postroom-badge, #d1242f); color: #fff; font: 600 11px/18px system-ui, sans-serif;
}
.panel {
  inset: auto; margin: 0; padding: 0; width: min(var(--postroom-width, 380px), 100vw - ${2 * GAP}px);
  border: 1px solid var(--line); border-radius: var(--postroom-radius, 12px); box-shadow: 0 12px 36px #0003;
  background: var(--surface); color: var(--text); font-size: 14px; line-height: 1.45; text-align: start; white-space: normal;
  overscroll-behavior: contain; scroll-padding-top: 52px; outline: 0;
}
.top {
  position: sticky; top: 0; z-index: 2; display: flex; align-items: center; justify-content: space-between; gap: 12px;
  min-height: 52px; padding: 0 8px 0 16px; border-bottom: 1px solid var(--line); background: var(--surface);
}
h2 { margin: 0; font-size: 16px; font-weight: 600; }
.action { padding: 6px 8px; border-radius: 6px; color: var(--accent); font-weight: 500; }
.action:hover { text-decoration: underline; }
.more { width: 100%; padding: 12px; border-top: 1px solid var(--line); border-radius: 0; }
ul { margin: 0; padding: 0; list-style: none; }
li { position: relative; padding-block: 12px; padding-inline: 16px 48px; overflow-wrap: anywhere; }
li + li { border-top: 1px solid var(--line); }
li.unread { background: color-mix(in srgb, var(--accent) 6%, transparent); }
li:has(a:hover) { background: color-mix(in srgb, var(--accent) 10%, transparent); }
.title { display: block; color: inherit; text-decoration: none; }
.unread .title { font-weight: 600; }
a::after { content: ''; position: absolute; inset: 0; }
a:focus-visible { outline: 0; }
a:focus-visible::after { outline: 2px solid var(--accent); outline-offset: -2px; }
li p { margin: 2px 0 0; color: var(--muted); white-space: pre-line; }
time { display: block; margin-top: 4px; color: var(--muted); font-size: 12px; }
.read {
  position: absolute; z-index: 1; top: 6px; inset-inline-end: 8px; display: grid; place-items: center;
  width: 32px; height: 32px; border-radius: 50%; color: var(--accent);
}
.read::before { content: ''; border: 5px solid; border-radius: 50%; }
.note { color: var(--muted); text-align: center; }
.note:not(:empty) { padding: 40px 16px; }
.trouble { display: flex; align-items: center; justify-content: space-between; gap: 12px; padding: 12px 8px 12px 16px; }
`;

function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function bellIcon(): SVGElement {
  const svg = document.createElementNS('http://www.w3.org/2000/svg', 'svg');
  const path = document.createElementNS('http://www.w3.org/2000/svg', 'path');
  svg.setAttribute('viewBox', '0 0 24 24');
  svg.ariaHidden = 'true';
  path.setAttribute(
    'd',
    'M4.5 17.5h15L18 14.5V10a6 6 0 0 0-12 0v4.5zM10 20.5a2.6 2.6 0 0 0 4 0M12 4V2.5',
  );
  svg.append(path);
  return svg;
}

/** Judged by the parser that the browser will use, which skips tabs and spaces that would fool a pattern. */
function safeLink(url: string | null): string | undefined {
  const parsed =
    url && URL.canParse(url, document.baseURI) ? new URL(url, document.baseURI) : undefined;
  return parsed && ['http:', 'https:'].includes(parsed.protocol) ? parsed.href : undefined;
}

function ago(time: Date, language: string | undefined): string {
  const minutes = Math.max(0, Math.floor((Date.now() - time.getTime()) / 60_000));
  const relative = new Intl.RelativeTimeFormat(language, { numeric: 'auto' });
  if (minutes < 60)
    return minutes === 0 ? relative.format(0, 'second') : relative.format(-minutes, 'minute');
  if (minutes < 24 * 60) return relative.format(-Math.floor(minutes / 60), 'hour');
  return time.toLocaleDateString(language, { dateStyle: 'medium' });
}

/** Pages do write `lang="en_US"`, which `Intl` refuses. */
function languageOf(element: Element): string | undefined {
  try {
    return Intl.getCanonicalLocales(
      element.closest('[lang]')?.getAttribute('lang')?.replaceAll('_', '-'),
    )[0];
  } catch {
    return undefined;
  }
}

/** One user's inbox as far as it has been fetched. It is replaced whole with the user, so a late reply goes nowhere. */
class Feed {
  /** Absent until the first page has come. */
  items?: InboxItem[];
  cursor: string | null = null;
  unread = 0;
  failed = false;
  /** Calls run one at a time, so that a slow poll cannot undo a click. */
  queue: Promise<void> = Promise.resolve();
  readonly #url: string;
  readonly #getToken: GetToken;
  #token?: string;

  constructor(url: string, getToken: GetToken) {
    this.#url = `${url.replace(/\/+$/, '')}/v1/inbox`;
    this.#getToken = getToken;
  }

  async count(): Promise<void> {
    this.unread = (await this.#call<{ unread: number }>('/unread')).unread;
  }

  /** Older pages stay, unless so much has arrived that there would be a gap before them. */
  async refresh(): Promise<void> {
    const { items, next_cursor } = await this.#page();
    const joint = next_cursor
      ? (this.items?.findIndex(({ id }) => id === items.at(-1)?.id) ?? -1)
      : -1;
    if (joint < 0) this.cursor = next_cursor;
    this.items = [...items, ...(joint < 0 ? [] : (this.items?.slice(joint + 1) ?? []))];
    await this.count();
  }

  async loadMore(): Promise<void> {
    if (!this.cursor) return;
    const { items, next_cursor } = await this.#page(this.cursor);
    this.items = [...(this.items ?? []), ...items];
    this.cursor = next_cursor;
  }

  async markRead(id: string): Promise<void> {
    await this.#call(`/${id}/read`, {});
    this.#noteRead((item) => item.id === id);
    await this.count();
  }

  async markReadThrough(through: string): Promise<void> {
    for (let more = true; more; )
      ({ more } = await this.#call<{ more: boolean }>('/read', { through }));
    this.#noteRead(({ id }) => id <= through);
    await this.refresh();
  }

  /** For a click that may leave the page, and so cannot wait its turn. */
  markReadNow(id: string): Promise<unknown> {
    return this.#call(`/${id}/read`, {});
  }

  #noteRead(matches: (item: InboxItem) => boolean): void {
    for (const item of this.items?.filter(matches) ?? []) item.read_at ??= new Date().toISOString();
  }

  #page(cursor?: string): Promise<{ items: InboxItem[]; next_cursor: string | null }> {
    return this.#call(`?limit=${PAGE_SIZE}${cursor ? `&cursor=${cursor}` : ''}`);
  }

  async #call<T>(path: string, body?: object): Promise<T> {
    const send = async (): Promise<Response> => {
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
    };
    let response = await send();
    if (response.status === 401) {
      this.#token = undefined;
      response = await send();
    }
    if (!response.ok)
      throw new Error(`The inbox answered ${response.status}: ${await response.text()}`);
    return response.status === 204 ? (undefined as T) : response.json();
  }
}

// A server that renders the page has no HTMLElement.
const Base = globalThis.HTMLElement ?? (Object as unknown as typeof HTMLElement);

export class PostroomInbox extends Base {
  static observedAttributes = ['url'];

  #getToken?: GetToken;
  #labels = LABELS;
  #feed?: Feed;
  #connection?: AbortController;
  #drawn = '';

  readonly #root = this.attachShadow({ mode: 'open' });
  readonly #badge = make('span', { className: 'badge', ariaHidden: 'true' });
  readonly #bell = make(
    'button',
    { className: 'bell', ariaHasPopup: 'dialog' },
    bellIcon(),
    this.#badge,
  );
  readonly #heading = make('h2');
  readonly #markAll = make('button', { className: 'action' });
  readonly #problem = make('span', { role: 'alert' });
  readonly #retry = make('button', { className: 'action' });
  readonly #trouble = make('div', { className: 'trouble' }, this.#problem, this.#retry);
  readonly #note = make('div', { className: 'note', role: 'status' });
  readonly #list = make('ul');
  readonly #more = make('button', { className: 'action more' });
  readonly #panel = make(
    'div',
    { className: 'panel', popover: 'auto', role: 'dialog', tabIndex: 0 },
    make('div', { className: 'top' }, this.#heading, this.#markAll),
    ...[this.#trouble, this.#note, this.#list, this.#more],
  );

  constructor() {
    super();
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    this.#root.adoptedStyleSheets = [sheet];
    this.#root.append(this.#bell, this.#panel);
    this.#bell.popoverTargetElement = this.#panel;
    this.#panel.addEventListener('toggle', () => {
      this.#place();
      if (!this.#isOpen) return;
      this.#panel.focus({ preventScroll: true });
      this.#poll();
    });
    this.#panel.addEventListener('beforetoggle', () => {
      // Chromium does not hand the focus back by itself here.
      if (this.#panel.contains(this.#root.activeElement)) this.#bell.focus({ preventScroll: true });
      // `toggle` may come after the first paint.
      requestAnimationFrame(() => this.#place());
    });
    this.#retry.onclick = () => this.#poll();
    this.#more.onclick = () => this.#run((feed) => feed.loadMore());
    this.#markAll.onclick = () => {
      const newest = this.#feed?.items?.[0];
      if (newest) this.#run((feed) => feed.markReadThrough(newest.id));
    };
  }

  /** The API's address: the construct's `apiUrl`. */
  get url(): string {
    return this.getAttribute('url') ?? '';
  }
  set url(url: string) {
    this.setAttribute('url', url);
  }

  /** Called for the first request, and again after a 401. Setting another function starts afresh, as for another user. */
  get getToken(): GetToken | undefined {
    return this.#getToken;
  }
  set getToken(getToken: GetToken | undefined) {
    if (getToken === this.#getToken) return;
    this.#getToken = getToken;
    this.#start();
  }

  get labels(): Labels {
    return this.#labels;
  }
  set labels(labels: Partial<Labels>) {
    this.#labels = { ...LABELS, ...labels };
    this.#draw();
  }

  attributeChangedCallback(_name: string, old: string | null, url: string | null): void {
    if (url !== old) this.#start();
  }

  connectedCallback(): void {
    // A property that was set before this module loaded hides its accessor.
    for (const name of ['url', 'labels', 'getToken'].filter((one) => Object.hasOwn(this, one))) {
      const value = Reflect.get(this, name);
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
    this.#connection = new AbortController();
    const { signal } = this.#connection;
    const timer = setInterval(() => this.#poll(), POLL_EVERY);
    signal.addEventListener('abort', () => clearInterval(timer));
    document.addEventListener('visibilitychange', () => this.#poll(), { signal });
    for (const event of ['resize', 'scroll'])
      addEventListener(event, () => this.#place(), { signal, capture: true });
    this.#start();
  }

  disconnectedCallback(): void {
    this.#connection?.abort();
    this.#connection = undefined;
  }

  get #isOpen(): boolean {
    return this.#panel.matches(':popover-open');
  }

  #start(): void {
    if (!this.#connection) return;
    this.#feed = this.url && this.#getToken ? new Feed(this.url, this.#getToken) : undefined;
    this.#draw();
    this.#poll();
  }

  #poll(): void {
    if (document.visibilityState === 'visible')
      this.#run((feed) => (this.#isOpen ? feed.refresh() : feed.count()));
  }

  #run(step: (feed: Feed) => Promise<void>): void {
    const feed = this.#feed;
    if (!feed) return;
    feed.queue = feed.queue.then(async () => {
      try {
        await step(feed);
        feed.failed = false;
      } catch (error) {
        feed.failed = true;
        console.error('<postroom-inbox>', error);
      }
      this.#draw();
    });
  }

  /** Under the bell or, if there is more room there, over it, and always inside the window. */
  #place(): void {
    if (!this.#isOpen) return;
    const bell = this.#bell.getBoundingClientRect();
    const [width, height] = [this.#panel.offsetWidth, window.innerHeight];
    const below = height - bell.bottom >= bell.top;
    const left = Math.min(
      bell.right > width ? bell.right - width : bell.left,
      document.documentElement.clientWidth - width - GAP,
    );
    Object.assign(this.#panel.style, {
      left: `${Math.max(GAP, left)}px`,
      top: below ? `${bell.bottom + GAP}px` : 'auto',
      bottom: below ? 'auto' : `${height - bell.top + GAP}px`,
      maxHeight: `${Math.min(560, (below ? height - bell.bottom : bell.top) - 2 * GAP)}px`,
    });
  }

  #draw(): void {
    const { items, cursor, unread = 0, failed = false }: Partial<Feed> = this.#feed ?? {};
    const labels = this.#labels;
    const focused = this.#root.activeElement;
    const shownBefore = this.#list.children.length;
    const show = (element: HTMLElement, text: string, when = true): void => {
      // Writing the same text again would make a screen reader repeat it.
      if (element.textContent !== text) element.textContent = text;
      element.hidden = !when;
    };
    const count = unread > 99 ? '99+' : `${unread}`;
    show(this.#badge, count, unread > 0);
    this.#bell.ariaLabel =
      unread > 0
        ? `${labels.title}, ${labels.unreadCount.replace('{count}', count)}`
        : labels.title;
    this.#panel.ariaLabel = labels.title;
    show(this.#heading, labels.title);
    show(this.#markAll, labels.markAllRead, unread > 0 && Boolean(items?.length));
    this.#trouble.hidden = !failed;
    show(this.#problem, failed ? labels.error : '');
    show(this.#retry, labels.retry);
    show(
      this.#note,
      failed || items?.length || cursor ? '' : items ? labels.empty : labels.loading,
    );
    show(this.#more, labels.loadMore, Boolean(cursor));
    this.#drawItems(items ?? []);

    // The keyboard's place must outlive the control that had it.
    if (focused === this.#more)
      (this.#list.children[shownBefore] as HTMLElement | undefined)?.focus();
    if (!focused || this.#root.activeElement?.checkVisibility()) return;
    const row = this.#root.getElementById(focused.closest('li')?.id ?? '');
    (
      row?.querySelector<HTMLElement>(`.${focused.classList[0]}:is(a, button)`) ??
      row ??
      this.#panel
    ).focus();
  }

  #drawItems(items: InboxItem[]): void {
    const language = languageOf(this);
    const drawn = JSON.stringify([
      items.map(({ id, read_at }) => [id, !read_at]),
      this.#labels.markRead,
    ]);
    if (drawn !== this.#drawn) this.#list.replaceChildren(...items.map((item) => this.#row(item)));
    this.#drawn = drawn;
    for (const time of this.#list.querySelectorAll('time'))
      time.textContent = ago(new Date(time.dateTime), language);
  }

  #row({ id, title, body, url, created_at, read_at }: InboxItem): HTMLLIElement {
    const href = safeLink(url);
    const markRead = (): void => this.#run((feed) => feed.markRead(id));
    const follow = (): void => {
      if (read_at) return;
      // The second call, in its turn, updates the list or reports the failure.
      this.#feed?.markReadNow(id).catch(() => {});
      markRead();
    };
    const text = { className: 'title', dir: 'auto', textContent: title };
    const label = this.#labels.markRead;
    return make(
      'li',
      { id, className: read_at ? '' : 'unread', tabIndex: -1 },
      href ? make('a', { ...text, href, rel: 'noreferrer', onclick: follow }) : make('span', text),
      body ? make('p', { dir: 'auto' }, body) : '',
      make('time', { dateTime: created_at }),
      read_at
        ? ''
        : make('button', {
            className: 'read',
            title: label,
            ariaLabel: `${label}: ${title}`,
            onclick: markRead,
          }),
    );
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'postroom-inbox': PostroomInbox;
  }
}

if (globalThis.customElements && !customElements.get('postroom-inbox'))
  customElements.define('postroom-inbox', PostroomInbox);
