import * as v from 'valibot';
import {
  ItemId,
  MOST_MARKED_AT_ONCE,
  MOST_UNREAD_COUNTED,
  showItem,
} from '../../core/api/inbox.ts';
import { inboxLabels } from '../../core/words/lookup.ts';
import { notFound } from '../runtime/http.ts';
import type { Answer } from '../runtime/router.ts';
import type { UserNeeds } from './bearer.ts';

export const listInbox: Answer<'listInbox', UserNeeds> = async ({ ledger, token }, { query }) => {
  const { items, cursor = null } = await ledger.inbox.list(token, query);
  return { items: items.map(showItem), next_cursor: cursor };
};

export const countUnread: Answer<'countUnread', UserNeeds> = async (
  { ledger, catalog, token },
  { query },
) => {
  const unread = await ledger.inbox.countUnread(token, MOST_UNREAD_COUNTED);
  if (!query.lang || Object.keys(catalog.messages).length === 0) return { unread };
  const labels = inboxLabels(catalog, query.lang);
  return Object.keys(labels).length > 0 ? { unread, labels } : { unread };
};

export const markRead: Answer<'markRead', UserNeeds> = async ({ ledger, token }, { params }) => {
  const exists = v.is(ItemId, params.id) && (await ledger.inbox.markRead(token, params.id));
  return exists ? undefined : notFound('item');
};

export const markAllRead: Answer<'markAllRead', UserNeeds> = ({ ledger, token }, { body }) =>
  ledger.inbox.markReadThrough(token, body.through, MOST_MARKED_AT_ONCE);
