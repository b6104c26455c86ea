import type { Page } from '../../core/api/replies.ts';
import type { Listing } from '../ledger/ledger.ts';

export const nextCursor = ({ cursor }: Listing<unknown>): string | null =>
  cursor ? Buffer.from(cursor).toString('base64url') : null;

/** `show` may leave an item out, by giving nothing. */
export function toPage<Item, Shown>(
  listing: Listing<Item>,
  show: (item: Item) => Shown | undefined,
): Page<Shown> {
  const items = listing.items.map(show).filter((item) => item !== undefined);
  return { items, next_cursor: nextCursor(listing) };
}

/** For a list that is never longer than one page. */
export const onePage = <Item>(items: Item[]): Page<Item> => ({ items, next_cursor: null });
