import * as v from 'valibot';
import { check, parseJson } from '../../base/problem.ts';
import {
  InboxQuery,
  ItemId,
  MOST_MARKED_AT_ONCE,
  MOST_UNREAD_COUNTED,
  ReadAllBody,
  showItem,
} from '../../core/api/inbox.ts';
import type { InboxItem, MarkedRead, Page, UnreadCount } from '../../core/api/replies.ts';
import { tooLarge } from '../../core/events/event.ts';
import type { Inbox } from '../ledger/inbox.ts';
import { json, notFound, type Reply, type Request, rawBody, refuse } from '../runtime/http.ts';

const MAX_BODY_BYTES = 1024;

export async function listInbox(inbox: Inbox, owner: string, request: Request): Promise<Reply> {
  const paging = check(InboxQuery, request.queryStringParameters ?? {});
  if (paging.problem) return refuse(paging.problem);
  const { items, cursor = null } = await inbox.list(owner, paging.value);
  return json(200, { items: items.map(showItem), next_cursor: cursor } satisfies Page<InboxItem>);
}

export async function countUnread(inbox: Inbox, owner: string): Promise<Reply> {
  return json(200, {
    unread: await inbox.countUnread(owner, MOST_UNREAD_COUNTED),
  } satisfies UnreadCount);
}

export async function markRead(inbox: Inbox, owner: string, request: Request): Promise<Reply> {
  const id = request.pathParameters?.id;
  return v.is(ItemId, id) && (await inbox.markRead(owner, id))
    ? { statusCode: 204 }
    : notFound('item');
}

export async function markAllRead(inbox: Inbox, owner: string, request: Request): Promise<Reply> {
  const bytes = rawBody(request);
  if (bytes.length > MAX_BODY_BYTES) return refuse(tooLarge('body', MAX_BODY_BYTES));
  const parsed = bytes.length > 0 ? parseJson(bytes) : { value: {} };
  const body = parsed.problem ? parsed : check(ReadAllBody, parsed.value);
  if (body.problem) return refuse(body.problem);
  return json(
    200,
    (await inbox.markReadThrough(
      owner,
      body.value.through,
      MOST_MARKED_AT_ONCE,
    )) satisfies MarkedRead,
  );
}
