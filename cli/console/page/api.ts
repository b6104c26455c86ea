import type { Page } from '../../../core/api/replies.ts';
import { type Query, withQuery } from './route.ts';

export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, detail: string) {
    super(detail);
    this.status = status;
  }
}

/** Moves the link's token out of the address bar, so that a copied deep link does not carry it. */
export function keepToken(): boolean {
  const [, token] = /^#token=([\w-]+)$/.exec(location.hash) ?? [];
  if (!token) return false;
  localStorage.setItem('token', token);
  history.replaceState(null, '', '#/overview');
  return true;
}

export async function call<Reply>(method: string, path: string, body?: object): Promise<Reply> {
  const token = localStorage.getItem('token');
  const headers = {
    'content-type': 'application/json',
    ...(token && { authorization: `Bearer ${token}` }),
  };
  const response = await fetch(path, { method, headers, body: body && JSON.stringify(body) }).catch(
    () => {
      throw new Refusal(
        0,
        'Nothing answers at this address. Is the postroom command still running?',
      );
    },
  );
  const reply = await response.json().catch(() => ({}));
  if (!response.ok)
    throw new Refusal(
      response.status,
      reply.detail ?? reply.message ?? `The answer was ${response.status}`,
    );
  return reply;
}

export const get = <Reply>(path: string, query?: Query): Promise<Reply> =>
  call('GET', withQuery(path, query));

export const unlessMissing = <Reply>(reply: Promise<Reply>): Promise<Reply | undefined> =>
  reply.catch((error: Refusal) => {
    if (error.status !== 404) throw error;
    return undefined;
  });

/** Refuses an id that would reach the API as another id, or another route. */
export function pathOf(collection: string, id: string, action?: string): string {
  if (id.trim() === '' || !id.isWellFormed() || /(^|\/)\.\.?(\/|$)|\?/.test(id))
    throw new Refusal(422, `"${id}" cannot go in a URL's path`);
  return `/v1/${collection}/${encodeURIComponent(id)}${action ? `/${action}` : ''}`;
}

const MOST_EMPTY_PAGES = 10;

/** The API's pages can be empty and still go on. This passes over a few such, and leaves the rest to a click. */
export async function pageOf<Item>(path: string, query: Query): Promise<Page<Item>> {
  let page = await get<Page<Item>>(path, query);
  for (
    let passed = 0;
    page.items.length === 0 && page.next_cursor && passed < MOST_EMPTY_PAGES;
    passed++
  )
    page = await get(path, { ...query, cursor: page.next_cursor });
  return page;
}

export interface SandboxState {
  now: string;
  errors: string[];
}
