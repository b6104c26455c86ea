import { type Checked, check } from '../../base/problem.ts';
import type { Page } from '../../core/api/replies.ts';
import { PagingQuery } from '../../core/api/requests.ts';
import type { Listing, Paging } from '../ledger/listing.ts';
import { json, type Reply, type Request } from '../runtime/http.ts';

export const readPaging = (request: Request): Checked<Paging> =>
  check(PagingQuery, request.queryStringParameters ?? {});

export const nextCursor = ({ cursor }: Listing<unknown>): string | null =>
  cursor ? Buffer.from(cursor).toString('base64url') : null;

export const page = <T>(listing: Listing<T>, show: (item: T) => unknown): Reply =>
  json(200, {
    items: listing.items.map(show),
    next_cursor: nextCursor(listing),
  } satisfies Page<unknown>);
