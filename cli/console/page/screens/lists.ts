import type { List, Member } from '../../../../core/api/replies.ts';
import { pageOf, pathOf } from '../api.ts';
import type { Child } from '../dom.ts';
import {
  empty,
  errorBox,
  field,
  filters,
  heading,
  input,
  link,
  note,
  pager,
  table,
  time,
} from '../parts.ts';
import type { Query, Screen } from '../route.ts';

const PAGE_SIZE = '25';

async function membersOf(list: string, { tenant, cursor }: Query): Promise<Child> {
  const path = pathOf('lists', list, 'members');
  const page = await pageOf<Member>(path, { tenant, cursor, limit: PAGE_SIZE });
  if (page.items.length === 0 && !page.next_cursor) {
    const help = tenant
      ? `That is in the tenant ${tenant}.`
      : 'A list in a tenant needs its tenant.';
    return [empty(`Nobody ${cursor ? 'else ' : ''}is on ${list}`, help), pager(page)];
  }
  const members = table('Members', page.items, {
    User: ({ user_id }) => link(user_id, 'search', { q: user_id, tenant }),
    Joined: ({ joined_at }) => time(joined_at),
    Lists: ({ user_id }) => link('All their lists', 'lists', { user: user_id }),
  });
  return [members, pager(page)];
}

async function listsOf(user: string, { tenant, cursor }: Query): Promise<Child> {
  const page = await pageOf<List>(pathOf('users', user, 'lists'), {
    tenant,
    cursor,
    limit: PAGE_SIZE,
  });
  if (page.items.length === 0 && !page.next_cursor) {
    return [empty(`${user} is on no ${cursor ? 'other ' : ''}list`), pager(page)];
  }
  const found = table('Lists', page.items, {
    List: (one) => link(one.list, 'lists', one),
    Tenant: (one) => link(one.tenant, 'tenants', { id: one.tenant }) ?? note('None'),
  });
  return [found, pager(page)];
}

async function answer(query: Query): Promise<Child> {
  const { list, user } = query;
  if (list && user) return empty('Give a list or a user, and not both');
  if (list) return membersOf(list, query);
  if (user) return listsOf(user, query);
  return empty(
    'Who is on a list?',
    "Give a list's name to see its members, or a user's id to see their lists. " +
      'To see how far an event has got through its lists, search for its id.',
  );
}

export const lists: Screen = async ({ query }) => [
  heading('Lists', 'Who gets the events that are sent to a list.'),
  filters(
    'Look up',
    field('List', input('list', query.list, 'issue:123'), true),
    field('Or user id', input('user', query.user)),
    field('Tenant', input('tenant', query.tenant)),
  ),
  await answer(query).catch((error: Error) => errorBox('The look-up failed', error.message)),
];
