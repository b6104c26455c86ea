import * as v from 'valibot';
import { parsed } from '../contract/problem.ts';
import { isCursor, type Listing } from '../ledger/listing.ts';
import { json, type Reply } from '../runtime/http.ts';

export const PAGING = {
  limit: v.optional(
    parsed((text) => (/^([1-9]\d?|100)$/.test(text) ? Number(text) : undefined), 'must be a whole number from 1 to 100'),
    '50',
  ),
  cursor: v.optional(
    parsed((text) => {
      const cursor = Buffer.from(text, 'base64url').toString();
      return isCursor(cursor) ? cursor : undefined;
    }, 'must be the next_cursor of an earlier page'),
  ),
};

export const page = <T>({ items, cursor }: Listing<T>, show: (item: T) => unknown): Reply =>
  json(200, { items: items.map(show), next_cursor: cursor ? Buffer.from(cursor).toString('base64url') : null });
