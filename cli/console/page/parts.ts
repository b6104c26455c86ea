// The pieces that screens are made of.

import type { Page } from '../../../core/api/replies.ts';
import { type Child, h } from './dom.ts';
import type { NewQuery } from './route.ts';
import { currentRoute, goTo, linkTo } from './route.ts';
import { dateAndTime, spaced } from './words.ts';

/** Each tone is a CSS class that sets a colour. */
const TONES = {
  good: ['delivered', 'running'],
  busy: ['sent', 'ready', 'sending'],
  wait: ['deferred', 'held', 'paused', 'unknown', 'unconfirmed'],
  bad: ['failed', 'bounced', 'complained', 'hard_bounce', 'complaint'],
};

export function toneOf(status: string): string {
  for (const [tone, statuses] of Object.entries(TONES)) {
    if (statuses.includes(status)) return tone;
  }
  return 'plain';
}

export const pill = (status: string): Node =>
  h('span', { class: `pill ${toneOf(status)}` }, spaced(status));

export const time = (at: string): Node => h('time', { datetime: at, title: at }, dateAndTime(at));

export const note = (...text: Child[]): HTMLElement => h('div', { class: 'note' }, text);

export const link = (text: string | null, screen: string, query?: NewQuery): Child =>
  text && h('a', { href: linkTo(screen, query) }, text);

export function heading(title: Child, about: Child, ...actions: Child[]): Node {
  const words = h('div', {}, h('h1', { tabindex: -1 }, title), h('p', {}, about));
  return h('header', { class: 'heading' }, words, row(actions));
}

export const row = (...children: Child[]): HTMLElement => h('div', { class: 'row' }, children);

export const card = (title: Child, ...body: Child[]): HTMLElement =>
  h('section', { class: 'card' }, h('h2', {}, title), body);

export const empty = (title: string, ...help: Child[]): Node =>
  h('div', { class: 'empty' }, h('h2', {}, title), h('p', {}, help));

export const errorBox = (title: string, detail: string, ...more: Child[]): Node =>
  h('div', { class: 'trouble', role: 'alert' }, h('strong', {}, title), h('pre', {}, detail), more);

/** Leaves out the entries that have no value. */
export function definitionList(entries: Record<string, Child>): Node {
  const pairs = Object.entries(entries).map(
    ([name, value]) => value && [h('dt', {}, name), h('dd', {}, value)],
  );
  return h('dl', { class: 'facts' }, pairs);
}

/** On a narrow screen each row is stacked, with its cells named. */
export function table<Item>(
  name: string,
  items: Item[],
  columns: Record<string, (item: Item) => Child>,
): Node {
  const headers = Object.keys(columns).map((title) => h('th', { scope: 'col' }, title));
  const rows = items.map((item) => {
    const cells = Object.entries(columns).map(([title, cell]) =>
      h('td', { 'data-title': title }, h('div', {}, cell(item))),
    );
    return h('tr', {}, cells);
  });
  return h(
    'table',
    { class: 'list', 'aria-label': name },
    h('thead', {}, h('tr', {}, headers)),
    h('tbody', {}, rows),
  );
}

/** The cursor is in the link, so the browser's Back gives the page before. */
export function pager({ next_cursor }: Page<unknown>): Child {
  const { screen, query } = currentRoute();
  const pageLink = (text: string, cursor?: string): Node =>
    h('a', { class: 'button', href: linkTo(screen, { ...query, id: undefined, cursor }) }, text);
  return h(
    'div',
    { class: 'row pager' },
    query.cursor && pageLink('First page'),
    next_cursor && pageLink('Next page', next_cursor),
  );
}

export const field = (label: string, control: Node, wide = false): Node =>
  h('label', { class: wide ? 'field wide' : 'field' }, h('span', {}, label), control);

export const input = (name: string, value?: string, placeholder?: string): HTMLInputElement =>
  h('input', { name, id: name, value, placeholder, autocomplete: 'off', spellcheck: 'false' });

/** `none` is the text of a first option that chooses nothing. */
export function select(
  name: string,
  values: readonly string[],
  chosen?: string,
  none?: string,
): HTMLSelectElement {
  const options = values.map((value) =>
    h('option', { value, selected: value === chosen }, spaced(value)),
  );
  return h('select', { name, id: name }, none && h('option', { value: '' }, none), options);
}

/** A form whose fields become the screen's link. */
export function filters(submit: string, ...fields: Child[]): Node {
  const button = h('button', { class: 'primary' }, submit);
  const form = h('form', { class: 'filters', role: 'search' }, fields, button);
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    const values = [...new FormData(form)].map(([name, value]) => [name, `${value}`.trim()]);
    goTo(currentRoute().screen, Object.fromEntries(values));
  });
  return form;
}

/** Links, of which one is current. With only one, there is no choice, and nothing is shown. */
export function choices(
  name: string,
  options: { text: string; href: string; current: boolean }[],
): Child {
  if (options.length <= 1) return undefined;
  const links = options.map(({ text, href, current }) =>
    h('a', { href, 'aria-current': current && 'true' }, text),
  );
  return h('nav', { class: 'choices', 'aria-label': name }, links);
}

/** A list, beside the entry that is chosen from it. */
export function listAndDetail(
  name: string,
  entries: { href: string; current: boolean; body: Child }[],
  chosen: Child,
  foot?: Child,
): Node {
  const links = entries.map(({ href, current, body }) =>
    h('a', { href, 'aria-current': current && 'true' }, body),
  );
  const list = h('nav', { class: 'entries', 'aria-label': name }, links);
  return h('div', { class: 'split' }, h('div', {}, list, foot), chosen);
}
