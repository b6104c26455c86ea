// What the inbox routes take and give. The OpenAPI document is made from these.

import * as v from 'valibot';
import { described } from '../../base/shape.ts';
import { iso } from '../../base/time.ts';
import type { InboxText } from '../../channels/adapter.ts';
import { Locale } from '../people/user.ts';
import { PageSize } from './page-size.ts';
import type { InboxItem } from './replies.ts';

export const MOST_UNREAD_COUNTED = 100;
export const MOST_MARKED_AT_ONCE = 100;

export interface Item extends InboxText {
  /** Its place in the inbox: a later item has a greater id. */
  id: string;
  type: string;
  tenant?: string;
  at: number;
  readAt?: number;
}

export const showItem = ({ id, type, tenant, title, body, url, at, readAt }: Item): InboxItem => ({
  id,
  type,
  tenant: tenant ?? null,
  title,
  body: body ?? null,
  url: url ?? null,
  created_at: iso(at),
  read_at: readAt === undefined ? null : iso(readAt),
});

const ID = /^[0-9a-z]{17}$/;

export const ItemId = v.pipe(v.string(), v.regex(ID, 'must be the id of an inbox item'));

export const InboxQuery = v.strictObject({
  limit: PageSize,
  cursor: described(
    'The next_cursor of the page before',
    v.optional(v.pipe(v.string(), v.regex(ID, 'must be the next_cursor of an earlier page'))),
  ),
});

export const UnreadQuery = v.object({
  lang: described("The page's language, for labels", v.optional(Locale)),
});

export const ReadAllBody = v.strictObject({
  through: described(
    'The id of the newest item that the user has been shown. Later ones stay unread',
    ItemId,
  ),
});
