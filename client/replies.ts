// Makes plain values of the API's replies: a missing thing, and things that come in pages.

import type { Moved, Page } from '../core/api/replies.ts';
import { ApiError } from './connection.ts';

export async function unlessMissing<Reply>(reply: Promise<Reply>): Promise<Reply | undefined> {
  try {
    return await reply;
  } catch (error) {
    if (error instanceof ApiError && error.code === 'not_found') return undefined;
    throw error;
  }
}

export async function* pagesOf<Reply extends { next_cursor: string | null }>(
  getPage: (cursor?: string) => Promise<Reply>,
): AsyncGenerator<Reply, void> {
  let cursor: string | undefined;
  do {
    const page = await getPage(cursor);
    yield page;
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
}

export async function* itemsOf<Item>(
  getPage: (cursor?: string) => Promise<Page<Item>>,
): AsyncGenerator<Item, void> {
  for await (const page of pagesOf(getPage)) yield* page.items;
}

/**
 * Each call moves some messages, and gives a time, `before`. Passing that to the next call keeps it
 * from moving a message that has come back to the queue since.
 */
export async function moveAll(moveSome: (before?: string) => Promise<Moved>): Promise<number> {
  let total = 0;
  let last: Moved | undefined;
  do {
    last = await moveSome(last?.before);
    total += last.moved;
  } while (last.more);
  return total;
}
