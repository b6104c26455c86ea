import * as v from 'valibot';
import { type Checked, check, parsed } from '../contract/problem.ts';
import { isCursor, type Listing, type Paging } from '../ledger/listing.ts';
import { json, type Reply, type Request } from '../runtime/http.ts';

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

export const readPaging = (request: Request): Checked<Paging> =>
  check(v.strictObject(PAGING), request.queryStringParameters ?? {});

export const nextCursor = ({ cursor }: Listing<unknown>): string | null =>
  cursor ? Buffer.from(cursor).toString('base64url') : null;

export const page = <T>(listing: Listing<T>, show: (item: T) => unknown): Reply =>
  json(200, { items: listing.items.map(show), next_cursor: nextCursor(listing) });
