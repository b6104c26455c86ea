// The page's calls to the console's server, or to the sandbox that serves it.

import type { Page } from '../../../core/api/replies.ts';
import type { NewQuery } from './route.ts';
import { type Query, withQuery } from './route.ts';

export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, detail: string) {
    super(detail);
    this.status = status;
  }
}

/**
 * Moves the link's token out of the address bar, so that a copied deep link does not carry it.
 * Gives whether there was one.
 */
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
  const request = { method, headers, body: body && JSON.stringify(body) };
  const response = await fetch(path, request).catch(() => {
    throw new Refusal(0, 'Nothing answers at this address. Is the postroom command still running?');
  });
  const reply = await response.json().catch(() => ({}));
  if (!response.ok) {
    const detail = reply.detail ?? reply.message ?? `The answer was ${response.status}`;
    throw new Refusal(response.status, detail);
  }
  return reply;
}

export const get = <Reply>(path: string, query?: NewQuery): Promise<Reply> =>
  call('GET', withQuery(path, query));

export const unlessMissing = <Reply>(reply: Promise<Reply>): Promise<Reply | undefined> =>
  reply.catch((error: Refusal) => {
    if (error.status !== 404) throw error;
    return undefined;
  });

/** Refuses an id that would reach the API as another id, or another route. */
export function pathOf(collection: string, id: string, action?: string): string {
  const hasDotStep = /(^|\/)\.\.?(\/|$)/.test(id);
  if (id.trim() === '' || !id.isWellFormed() || hasDotStep || id.includes('?')) {
    throw new Refusal(422, `"${id}" cannot go in a URL's path`);
  }
  const path = `/v1/${collection}/${encodeURIComponent(id)}`;
  return action ? `${path}/${action}` : path;
}

const MOST_EMPTY_PAGES = 10;

/**
 * A page of the API can be empty and still have a next one. This skips a few such pages, and leaves
 * the rest to a click.
 */
export async function pageOf<Item>(path: string, query: Query): Promise<Page<Item>> {
  let page = await get<Page<Item>>(path, query);
  for (let skipped = 0; skipped < MOST_EMPTY_PAGES; skipped++) {
    if (page.items.length > 0 || !page.next_cursor) break;
    page = await get(path, { ...query, cursor: page.next_cursor });
  }
  return page;
}

export interface SandboxState {
  now: string;
  errors: string[];
}
