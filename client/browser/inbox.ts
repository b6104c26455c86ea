// The <postroom-inbox> element, and the entry of `postroom/inbox`.

import { make, show } from './dom.ts';
import { InboxClient, type InboxItem } from './inbox-client.ts';
import { GAP, STYLE } from './inbox-style.ts';
import { ago, type Labels, labelsIn, languageOf } from './inbox-words.ts';
import type { GetToken, UserApi } from './user-api.ts';
import { define, UserElement, type UserElementProps } from './user-element.ts';

export type { GetToken, InboxItem, Labels };

export interface InboxEventMap extends HTMLElementEventMap {
  /** An item that was shown as unread has been marked read. */
  read: CustomEvent<InboxItem>;
  /** An item's link was clicked. `preventDefault()` keeps the browser from following it. */
  navigate: CustomEvent<InboxItem>;
}

type Listening<Options> = <Name extends keyof InboxEventMap>(
  name: Name,
  listener: (event: InboxEventMap[Name]) => void,
  options?: boolean | Options,
) => void;

const POLL_EVERY = 30_000;
const MAX_PANEL_HEIGHT = 560;
const MAX_BADGE_COUNT = 99;
const BELL_PATH = 'M4.5 17.5h15L18 14.5V10a6 6 0 0 0-12 0v4.5zM10 20.5a2.6 2.6 0 0 0 4 0M12 4V2.5';

function bellIcon(): SVGElement {
  const svg = document.createElementNS('http://www.w3.org/2000/svg', 'svg');
  const path = document.createElementNS('http://www.w3.org/2000/svg', 'path');
  svg.setAttribute('viewBox', '0 0 24 24');
  svg.ariaHidden = 'true';
  path.setAttribute('d', BELL_PATH);
  svg.append(path);
  return svg;
}

/**
 * Gives the URL only if it is a web link. The browser's own parser judges that, since it skips tabs
 * and spaces that would fool a pattern.
 */
function safeLink(url: string | null): string | undefined {
  if (!url || !URL.canParse(url, document.baseURI)) return undefined;
  const { protocol, href } = new URL(url, document.baseURI);
  return ['http:', 'https:'].includes(protocol) ? href : undefined;
}

export class PostroomInbox extends UserElement {
  declare addEventListener: Listening<AddEventListenerOptions> & HTMLElement['addEventListener'];
  declare removeEventListener: Listening<EventListenerOptions> & HTMLElement['removeEventListener'];

  #givenLabels: Partial<Labels> = {};
  #client?: InboxClient;
  /** What the rows were last built from. They are built again only when it changes. */
  #rowsKey = '';

  readonly #badge = make('span', { className: 'badge', ariaHidden: 'true' });
  readonly #bell = make(
    'button',
    { className: 'bell', ariaHasPopup: 'dialog' },
    bellIcon(),
    this.#badge,
  );
  readonly #heading = make('h2');
  readonly #markAll = make('button', { className: 'action' });
  readonly #errorText = make('span', { role: 'alert' });
  readonly #retry = make('button', { className: 'action' });
  readonly #errorRow = make('div', { className: 'trouble' }, this.#errorText, this.#retry);
  readonly #note = make('div', { className: 'note', role: 'status' });
  readonly #list = make('ul');
  readonly #more = make('button', { className: 'action more' });
  readonly #panel = make(
    'div',
    { className: 'panel', popover: 'auto', role: 'dialog', tabIndex: 0 },
    make('div', { className: 'top' }, this.#heading, this.#markAll),
    this.#errorRow,
    this.#note,
    this.#list,
    this.#more,
  );

  constructor() {
    super(STYLE);
    this.root.append(this.#bell, this.#panel);
    this.#bell.popoverTargetElement = this.#panel;
    this.#panel.addEventListener('toggle', () => {
      this.#placePanel();
      if (!this.#isOpen) return;
      this.#panel.focus({ preventScroll: true });
      this.#poll();
    });
    this.#panel.addEventListener('beforetoggle', () => {
      // Chromium does not hand the focus back by itself here.
      if (this.#panel.contains(this.root.activeElement)) this.#bell.focus({ preventScroll: true });
      // `toggle` may come after the first paint.
      requestAnimationFrame(() => this.#placePanel());
    });
    this.#retry.onclick = () => this.#poll();
    this.#more.onclick = () => this.#run((client) => client.loadMore());
    this.#markAll.onclick = () => {
      const newest = this.#client?.items?.[0];
      if (newest) this.#run((client) => client.markReadThrough(newest.id));
    };
  }

  /** Those that were set, over the catalog's, over our own in the page's language. */
  get labels(): Labels {
    return { ...labelsIn(languageOf(this)), ...this.#client?.labels, ...this.#givenLabels };
  }
  set labels(labels: Partial<Labels>) {
    this.#givenLabels = { ...labels };
    this.#draw();
  }

  protected override listen(signal: AbortSignal): void {
    const timer = setInterval(() => this.#poll(), POLL_EVERY);
    signal.addEventListener('abort', () => clearInterval(timer));
    document.addEventListener('visibilitychange', () => this.#poll(), { signal });
    for (const event of ['resize', 'scroll']) {
      addEventListener(event, () => this.#placePanel(), { signal, capture: true });
    }
  }

  get #isOpen(): boolean {
    return this.#panel.matches(':popover-open');
  }

  protected start(api: UserApi | undefined): void {
    const client: InboxClient | undefined =
      api &&
      new InboxClient(api, {
        getLanguage: () => languageOf(this),
        onRead: (item) => client === this.#client && this.#announce('read', item),
      });
    this.#client = client;
    this.#draw();
    this.#poll();
  }

  /** False if a listener has prevented its default. */
  #announce(name: 'read' | 'navigate', item: InboxItem): boolean {
    const options = { bubbles: true, composed: true, cancelable: name === 'navigate' };
    return this.dispatchEvent(new CustomEvent(name, { ...options, detail: { ...item } }));
  }

  #poll(): void {
    if (document.visibilityState !== 'visible') return;
    this.#run((client) => (this.#isOpen ? client.refresh() : client.countUnread()));
  }

  #run(task: (client: InboxClient) => Promise<void>): void {
    this.#client?.enqueue(task, () => this.#draw());
  }

  /** Under the bell or, if there is more room there, over it, and always inside the window. */
  #placePanel(): void {
    if (!this.#isOpen) return;
    const bell = this.#bell.getBoundingClientRect();
    const panelWidth = this.#panel.offsetWidth;
    const windowHeight = window.innerHeight;

    const preferredLeft = bell.right > panelWidth ? bell.right - panelWidth : bell.left;
    const maxLeft = document.documentElement.clientWidth - panelWidth - GAP;
    const left = Math.max(GAP, Math.min(preferredLeft, maxLeft));

    const roomAbove = bell.top;
    const roomBelow = windowHeight - bell.bottom;
    const goesBelow = roomBelow >= roomAbove;
    const room = goesBelow ? roomBelow : roomAbove;

    Object.assign(this.#panel.style, {
      left: `${left}px`,
      top: goesBelow ? `${bell.bottom + GAP}px` : 'auto',
      bottom: goesBelow ? 'auto' : `${windowHeight - bell.top + GAP}px`,
      maxHeight: `${Math.min(MAX_PANEL_HEIGHT, room - 2 * GAP)}px`,
    });
  }

  #draw(): void {
    const focused = this.root.activeElement;
    const rowsBefore = this.#list.children.length;
    this.#drawBell();
    this.#drawPanel();
    if (focused) this.#restoreFocus(focused, rowsBefore);
  }

  #drawBell(): void {
    const unread = this.#client?.unread ?? 0;
    const { title, unreadCount } = this.labels;
    const count = unread > MAX_BADGE_COUNT ? `${MAX_BADGE_COUNT}+` : `${unread}`;
    show(this.#badge, count, unread > 0);
    this.#bell.ariaLabel =
      unread > 0 ? `${title}, ${unreadCount.replace('{count}', count)}` : title;
  }

  #drawPanel(): void {
    const { items, cursor, unread = 0, failed = false }: Partial<InboxClient> = this.#client ?? {};
    const labels = this.labels;
    const hasItems = Boolean(items?.length);
    const hasMore = Boolean(cursor);
    const needsNote = !failed && !hasItems && !hasMore;
    const note = items ? labels.empty : labels.loading;

    this.#panel.ariaLabel = labels.title;
    show(this.#heading, labels.title);
    show(this.#markAll, labels.markAllRead, unread > 0 && hasItems);
    this.#errorRow.hidden = !failed;
    show(this.#errorText, failed ? labels.error : '');
    show(this.#retry, labels.retry);
    show(this.#note, needsNote ? note : '');
    show(this.#more, labels.loadMore, hasMore);
    this.#drawItems(items ?? []);
  }

  /** Drawing may hide or replace the control that had the focus. The keyboard keeps its place. */
  #restoreFocus(focused: Element, rowsBefore: number): void {
    if (focused === this.#more) {
      const firstNewRow = this.#list.children[rowsBefore] as HTMLElement | undefined;
      firstNewRow?.focus();
    }
    if (this.root.activeElement?.checkVisibility()) return;
    const row = this.root.getElementById(focused.closest('li')?.id ?? '');
    const sameControl = row?.querySelector<HTMLElement>(`.${focused.classList[0]}:is(a, button)`);
    const nearest = sameControl ?? row ?? this.#panel;
    nearest.focus();
  }

  #drawItems(items: InboxItem[]): void {
    const language = languageOf(this);
    const readStates = items.map(({ id, read_at }) => [id, !read_at]);
    const rowsKey = JSON.stringify([readStates, this.labels.markRead]);
    if (rowsKey !== this.#rowsKey) {
      this.#list.replaceChildren(...items.map((item) => this.#makeRow(item)));
      this.#rowsKey = rowsKey;
    }
    for (const time of this.#list.querySelectorAll('time')) {
      time.textContent = ago(new Date(time.dateTime), language);
    }
  }

  #makeRow(item: InboxItem): HTMLLIElement {
    const { id, title, body, url, created_at, read_at } = item;
    const markRead = (): void => this.#run((client) => client.markRead(id));
    const onFollow = (click: MouseEvent): void => {
      // A click that opens another tab or window is the browser's, and not a router's.
      const staysInTab = !(click.ctrlKey || click.metaKey || click.shiftKey || click.altKey);
      if (staysInTab && !this.#announce('navigate', item)) {
        click.preventDefault();
        if (this.#isOpen) this.#panel.hidePopover();
      }
      if (read_at) return;
      // If the page stays, the second, queued call updates the list or reports the failure.
      this.#client?.markReadNow(id).catch(() => {});
      markRead();
    };

    const href = safeLink(url);
    const titleProperties = { className: 'title', dir: 'auto', textContent: title };
    const titleElement = href
      ? make('a', { ...titleProperties, href, rel: 'noreferrer', onclick: onFollow })
      : make('span', titleProperties);

    const row = make('li', { id, className: read_at ? '' : 'unread', tabIndex: -1 }, titleElement);
    if (body) row.append(make('p', { dir: 'auto' }, body));
    row.append(make('time', { dateTime: created_at }));
    if (!read_at) {
      const label = this.labels.markRead;
      const ariaLabel = `${label}: ${title}`;
      row.append(make('button', { className: 'read', title: label, ariaLabel, onclick: markRead }));
    }
    return row;
  }
}

export interface InboxProps extends UserElementProps<PostroomInbox> {
  labels?: Partial<Labels>;
  onread?: (event: InboxEventMap['read']) => void;
  onnavigate?: (event: InboxEventMap['navigate']) => void;
}

type InJsx = { 'postroom-inbox': InboxProps };

declare global {
  interface HTMLElementTagNameMap {
    'postroom-inbox': PostroomInbox;
  }
  namespace JSX {
    interface IntrinsicElements extends InJsx {}
  }
  namespace preact.JSX {
    interface IntrinsicElements extends InJsx {}
  }
}

declare module 'react' {
  namespace JSX {
    interface IntrinsicElements extends InJsx {}
  }
}

define('postroom-inbox', PostroomInbox);
