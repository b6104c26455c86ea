// The address's fragment names the screen and its query, as in `#/search?q=ana`.

import type { Child } from './dom.ts';

export type Query = Record<string, string | undefined>;
/** One to be written. A value that is null or empty is left out. */
export type NewQuery = Record<string, string | null | undefined>;

export interface ScreenContext {
  query: Query;
  sandbox: boolean;
  /** Aborted when the screen is left or drawn again. */
  signal: AbortSignal;
}

export type Screen = (context: ScreenContext) => Promise<Child>;

/** URLSearchParams would write a space as "+", which SigV4 forbids. */
export function withQuery(path: string, query: NewQuery = {}): string {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    value ? `${name}=${encodeURIComponent(value.toWellFormed())}` : [],
  );
  return pairs.length > 0 ? `${path}?${pairs.join('&')}` : path;
}

export const linkTo = (screen: string, query?: NewQuery): string => withQuery(`#/${screen}`, query);

export function currentRoute(): { screen: string; query: Query } {
  const [, screen, query] = /^#\/([^?]*)(.*)$/.exec(location.hash) ?? [];
  return { screen: screen || 'overview', query: Object.fromEntries(new URLSearchParams(query)) };
}

/** Draws the screen again, from fresh data. */
export function refresh(): void {
  dispatchEvent(new Event('refresh'));
}

export function goTo(screen: string, query?: NewQuery): void {
  const before = location.hash;
  location.hash = linkTo(screen, query);
  // The same address raises no `hashchange`.
  if (location.hash === before) refresh();
}
