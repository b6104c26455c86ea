// The page's entry: it draws the menu, and the screen that the address names.

import type { About } from '../about.ts';
import { toasts } from './action.ts';
import { get, keepToken } from './api.ts';
import { type Child, h, setChildren, svg } from './dom.ts';
import { empty, errorBox, heading, link } from './parts.ts';
import { currentRoute, linkTo, refresh, type Screen } from './route.ts';
import { approvals } from './screens/approvals.ts';
import { campaigns } from './screens/campaigns.ts';
import { clock } from './screens/clock.ts';
import { deadLetters } from './screens/dead-letters.ts';
import { faults } from './screens/faults.ts';
import { lists } from './screens/lists.ts';
import { mailbox } from './screens/mailbox.ts';
import { notification } from './screens/notification.ts';
import { overview } from './screens/overview.ts';
import { search } from './screens/search.ts';
import { suppressions } from './screens/suppressions.ts';
import { templates } from './screens/templates.ts';
import { tenants } from './screens/tenants.ts';

/** `icon` is an SVG path. An entry with none is not in the menu. */
type Entry = [name: string, title: string, screen: Screen, icon?: string];

const EVERYWHERE: Entry[] = [
  ['overview', 'Overview', overview, 'M3 13V8M8 13V3M13 13V6'],
  ['search', 'Search', search, 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.5 10.5l3 3'],
  ['notification', 'Notification', notification],
  ['campaigns', 'Campaigns', campaigns, 'M14 2 2 7l5 2 2 5zM14 2 7 9'],
  ['tenants', 'Tenants', tenants, 'M3 14V3h6v11M9 7h4v7M2 14h12M5.5 6h1M5.5 9h1'],
  ['lists', 'Lists', lists, 'M6 4h8M6 8h8M6 12h8M2.5 4h.5M2.5 8h.5M2.5 12h.5'],
  ['approvals', 'Approvals', approvals, 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M5.5 8l2 2 3-4'],
  ['suppressions', 'Suppressions', suppressions, 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M4 4l8 8'],
  ['dead-letters', 'Dead letters', deadLetters, 'M2 3h12v3H2zM3 6v7h10V6M7 9h2'],
];
const IN_SANDBOX: Entry[] = [
  ['mailbox', 'Mailbox', mailbox, 'M2 4h12v9H2zM2 4l6 5 6-5'],
  ['templates', 'Templates', templates, 'M2 3h12v10H2zM2 6h12M6 6v7'],
  ['clock', 'Clock', clock, 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M8 5v3l2 2'],
  ['faults', 'Faults', faults, 'M9 2 3 9h5l-1 5 6-7H8z'],
];

const main = h('main', { 'aria-busy': 'true' });
const menu = h('nav', { 'aria-label': 'Screens' });
const target = h('p', { class: 'target' });
let about: About | undefined;
let drawing = new AbortController();
let lastScreen: string | undefined;

function menuItem([name, title, , icon]: Entry, current: string): Child {
  if (!icon) return undefined;
  return h(
    'a',
    { href: linkTo(name), 'aria-current': name === current && 'page' },
    svg('svg', { viewBox: '0 0 16 16', 'aria-hidden': 'true' }, svg('path', { d: icon })),
    title,
  );
}

function drawMenu({ name, sandbox }: About, current: string): void {
  const item = (entry: Entry): Child => menuItem(entry, current);
  setChildren(menu, EVERYWHERE.map(item), sandbox && [h('p', {}, 'Sandbox'), IN_SANDBOX.map(item)]);
  const pill = sandbox
    ? h('span', { class: 'pill plain' }, 'sandbox')
    : h('span', { class: 'pill wait' }, 'live');
  setChildren(target, pill, h('span', {}, name));
}

async function loadScreen(signal: AbortSignal): Promise<Child> {
  const { screen: name, query } = currentRoute();
  about ??= await get<About>('/_console/about');
  drawMenu(about, name === 'notification' ? 'search' : name);
  const entries = about.sandbox ? [...EVERYWHERE, ...IN_SANDBOX] : EVERYWHERE;
  const entry = entries.find(([entryName]) => entryName === name);
  const [, title = 'Not found', screen] = entry ?? [];
  document.title = `${title} · Postroom`;
  if (screen) return screen({ query, sandbox: about.sandbox, signal });
  return [
    heading(title, ''),
    empty('There is no such screen', link('Go to the overview', 'overview')),
  ];
}

const loading = (): Node =>
  h('div', { class: 'loading', role: 'status' }, h('span', {}, 'Loading…'), h('i'), h('i'));

const loadFailure = (error: Error): Child => [
  heading('This did not load', ''),
  errorBox('The console was told:', error.message, h('button', { onclick: refresh }, 'Try again')),
];

/** Replaces the screen, keeping the focus and the list's scroll position where it can. */
function showScreen(content: Child, isSameScreen: boolean): void {
  const focusedId = document.activeElement?.id ?? '';
  const scrollTop = main.querySelector('.entries')?.scrollTop ?? 0;
  setChildren(main, content);
  main.setAttribute('aria-busy', 'false');
  main.querySelector('.entries')?.scrollTo(0, scrollTop);
  menu.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest', inline: 'center' });

  // A screen gives the class `start` to the control that should have the focus first.
  const preferred = isSameScreen ? '.entries [aria-current], .start' : '.start';
  const toFocus =
    document.getElementById(focusedId) ??
    main.querySelector<HTMLElement>(preferred) ??
    main.querySelector('h1');
  toFocus?.focus();
}

async function draw(): Promise<void> {
  const hasNewToken = keepToken();
  if (hasNewToken) about = undefined;
  drawing.abort();
  drawing = new AbortController();
  const { signal } = drawing;

  const { screen } = currentRoute();
  const isSameScreen = screen === lastScreen;
  lastScreen = screen;
  main.setAttribute('aria-busy', 'true');
  if (!isSameScreen) setChildren(main, loading());

  const content = await loadScreen(signal).catch(loadFailure);
  if (!signal.aborted) showScreen(content, isSameScreen);
}

const brand = h(
  'a',
  { class: 'brand', href: linkTo('overview') },
  h('img', { src: '/_console/icon.svg', alt: '' }),
  'Postroom',
);
const zone = h('p', { class: 'zone' }, 'Times are in UTC');
const sidebar = h('header', { class: 'side' }, brand, target, menu, zone);
setChildren(document.body, sidebar, main, toasts);
for (const event of ['hashchange', 'refresh']) addEventListener(event, () => void draw());
void draw();
