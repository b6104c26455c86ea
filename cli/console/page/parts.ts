// The pieces that screens are made of.
import type { Page } from '../../../core/api/replies.ts';
import { type Child, h } from './dom.ts';
import { go, here, linkTo, type Query } from './route.ts';
import { moment, spaced } from './words.ts';

const TONES = {
  good: ['delivered', 'running'],
  busy: ['sent', 'ready', 'sending'],
  wait: ['deferred', 'held', 'paused', 'unknown', 'unconfirmed'],
  bad: ['failed', 'bounced', 'complained', 'hard_bounce', 'complaint'],
};

export const toneOf = (status: string): string =>
  Object.entries(TONES).find(([, all]) => all.includes(status))?.[0] ?? 'plain';

export const pill = (status: string): Node =>
  h('span', { class: `pill ${toneOf(status)}` }, spaced(status));

export const time = (at: string): Node => h('time', { datetime: at, title: at }, moment(at));

export const note = (...text: Child[]): HTMLElement => h('div', { class: 'note' }, text);

export const link = (text: string | null, screen: string, query?: Query): Child =>
  text && h('a', { href: linkTo(screen, query) }, text);

export const heading = (title: Child, about: Child, ...actions: Child[]): Node =>
  h(
    'header',
    { class: 'heading' },
    h('div', {}, h('h1', { tabindex: -1 }, title), h('p', {}, about)),
    row(actions),
  );

export const row = (...children: Child[]): HTMLElement => h('div', { class: 'row' }, children);

export const card = (title: Child, ...body: Child[]): HTMLElement =>
  h('section', { class: 'card' }, h('h2', {}, title), body);

export const empty = (title: string, ...help: Child[]): Node =>
  h('div', { class: 'empty' }, h('h2', {}, title), h('p', {}, help));

export const trouble = (title: string, detail: string, ...more: Child[]): Node =>
  h('div', { class: 'trouble', role: 'alert' }, h('strong', {}, title), h('pre', {}, detail), more);

/** Leaves out the facts that have no value. */
export const facts = (entries: Record<string, Child>): Node =>
  h(
    'dl',
    { class: 'facts' },
    Object.entries(entries).map(
      ([name, value]) => value && [h('dt', {}, name), h('dd', {}, value)],
    ),
  );

/** On a narrow screen each row is stacked, with its cells named. */
export const table = <Item>(
  name: string,
  items: Item[],
  columns: Record<string, (item: Item) => Child>,
): Node =>
  h(
    'table',
    { class: 'list', 'aria-label': name },
    h(
      'thead',
      {},
      h(
        'tr',
        {},
        Object.keys(columns).map((title) => h('th', { scope: 'col' }, title)),
      ),
    ),
    h(
      'tbody',
      {},
      items.map((item) =>
        h(
          'tr',
          {},
          Object.entries(columns).map(([title, cell]) =>
            h('td', { 'data-title': title }, h('div', {}, cell(item))),
          ),
        ),
      ),
    ),
  );

/** The cursor is in the link, so the browser's Back gives the page before. */
export function pager({ next_cursor }: Page<unknown>): Child {
  const { screen, query } = here();
  const to = (text: string, cursor?: string): Node =>
    h('a', { class: 'button', href: linkTo(screen, { ...query, id: undefined, cursor }) }, text);
  return h(
    'div',
    { class: 'row pager' },
    query.cursor && to('First page'),
    next_cursor && to('Next page', next_cursor),
  );
}

export const field = (label: string, control: Node, wide = false): Node =>
  h('label', { class: wide ? 'field wide' : 'field' }, h('span', {}, label), control);

export const input = (name: string, value?: string, placeholder?: string): HTMLInputElement =>
  h('input', { name, id: name, value, placeholder, autocomplete: 'off', spellcheck: 'false' });

export const select = (
  name: string,
  values: readonly string[],
  chosen?: string,
  none?: string,
): HTMLSelectElement =>
  h(
    'select',
    { name, id: name },
    none && h('option', { value: '' }, none),
    values.map((value) => h('option', { value, selected: value === chosen }, spaced(value))),
  );

/** A form whose fields become the screen's link. */
export function filters(submit: string, ...fields: Child[]): Node {
  const form = h(
    'form',
    { class: 'filters', role: 'search' },
    fields,
    h('button', { class: 'primary' }, submit),
  );
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    go(
      here().screen,
      Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, `${value}`.trim()])),
    );
  });
  return form;
}

export const choices = (
  name: string,
  options: { text: string; href: string; current: boolean }[],
): Child =>
  options.length > 1 &&
  h(
    'nav',
    { class: 'choices', 'aria-label': name },
    options.map(({ text, href, current }) =>
      h('a', { href, 'aria-current': current && 'true' }, text),
    ),
  );

/** A list, beside the entry that is chosen from it. */
export const split = (
  name: string,
  entries: { href: string; current: boolean; body: Child }[],
  chosen: Child,
  foot?: Child,
): Node =>
  h(
    'div',
    { class: 'split' },
    h(
      'div',
      {},
      h(
        'nav',
        { class: 'entries', 'aria-label': name },
        entries.map(({ href, current, body }) =>
          h('a', { href, 'aria-current': current && 'true' }, body),
        ),
      ),
      foot,
    ),
    chosen,
  );
