import type { Evidence, Page, Suppression } from '../../../../core/api/replies.ts';
import { STATUSES } from '../../../../core/notification/model.ts';
import { duplicateNote, problemWording } from '../../../commands/explain/event.ts';
import type { Found } from '../../../commands/explain/find.ts';
import { find } from '../../../commands/explain/find.ts';
import { get, pageOf, pathOf, unlessMissing } from '../api.ts';
import { type Child, h } from '../dom.ts';
import { recipientOf } from '../evidence.ts';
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
  pill,
  row,
  select,
  table,
  time,
} from '../parts.ts';
import { linkTo, type Query, refresh, type Screen } from '../route.ts';
import { number, spaced } from '../words.ts';

const PAGE_SIZE = 25;
const SHORTCUT_STATUSES = ['failed', 'bounced', 'complained', 'deferred', 'skipped'];

async function lookUp<Reply>(
  collection: string,
  id: string | number,
  query?: Query,
): Promise<Reply | undefined> {
  return unlessMissing(get<Reply>(pathOf(collection, `${id}`), query));
}

/** The part of the client's `Api` that `find` calls. Each list is narrowed by `filter`. */
function apiForFind(filter: Query): Parameters<typeof find>[0] {
  return {
    getNotification: (id) => lookUp('notifications', id),
    getEvent: (id) => lookUp('events', id, { tenant: filter.tenant }),
    getSuppression: (address) => lookUp('suppressions', address),
    async *listNotifications({ pageSize, user_id, address } = {}) {
      const query = {
        ...filter,
        user_id: user_id?.toString(),
        address,
        limit: pageSize?.toString(),
      };
      let cursor: string | undefined;
      do {
        const page = await get<Page<Evidence>>('/v1/notifications', { ...query, cursor });
        yield* page.items;
        cursor = page.next_cursor ?? undefined;
      } while (cursor);
    },
  };
}

function noResults({ next_cursor }: Page<Evidence>): Node {
  if (next_cursor) return empty('Nothing so far', 'There are more notifications to look through.');
  return empty(
    'Nothing matches',
    'Ids and addresses must be whole, and an event or a campaign in a tenant needs its tenant. ' +
      'An event that was sent a moment ago may not be in yet.',
  );
}

function results(page: Page<Evidence>): Child {
  if (page.items.length === 0) return [noResults(page), pager(page)];
  const list = table('Notifications', page.items, {
    Notification: (one) => [
      link(one.type, 'notification', { id: one.notification_id }),
      note(`${one.class} · ${one.channel}`),
    ],
    Status: ({ status, reason }) => [pill(status), reason && note(spaced(reason))],
    Recipient: (one) => [
      recipientOf(one),
      one.address && one.user_id && note(`user ${one.user_id}`),
    ],
    Event: (one) => [
      one.source_event_id,
      one.tenant && note(`tenant ${one.tenant}`),
      one.campaign && note(`campaign ${one.campaign}`),
    ],
    Created: ({ created_at }) => time(created_at),
  });
  return [list, pager(page)];
}

function suppressionBanner(suppression: Suppression, searchedFor: string): Node {
  const address = suppression.address ?? searchedFor;
  const text = `${address} is suppressed: ${spaced(suppression.reason)}. `;
  return h('p', { class: 'banner' }, text, link('Open', 'suppressions', { address }));
}

function fanOutCard(lists: Found['lists'], tenant?: string): Node {
  const progress = table('Lists', lists, {
    List: ({ list }) => link(list, 'lists', { list, tenant }),
    'Members found': ({ members }) => number(members),
    Progress: ({ done }) =>
      h('span', { class: `pill ${done ? 'good' : 'busy'}` }, done ? 'done' : 'under way'),
  });
  const isUnderWay = lists.some(({ done }) => !done);
  const title = h('h2', {}, "The event's fan-out");
  const top = h(
    'div',
    { class: 'between' },
    title,
    isUnderWay && h('button', { onclick: refresh }, 'Refresh'),
  );
  return h('section', { class: 'card' }, top, progress);
}

async function byText(text: string, { status, tenant, campaign, cursor }: Query): Promise<Child> {
  // `find` merges several lists, so this cursor is the count of results on earlier pages.
  const start = Math.max(0, Number(cursor) || 0);
  const end = start + PAGE_SIZE;
  const found = await find(apiForFind({ status, tenant, campaign }), text, end);
  const { notifications, more, problems, suppression } = found;
  const { heading, advice } = problemWording(found);
  const duplicate = duplicateNote(found);

  const passesFilters = (one: Evidence): boolean =>
    (!status || one.status === status) && (!campaign || one.campaign === campaign);
  const items = notifications.slice(start).filter(passesFilters);
  const details = problems.map(({ detail }) => detail);
  const isTold = problems.length + found.lists.length > 0 && notifications.length === 0;
  return [
    duplicate && h('p', { class: 'banner' }, duplicate),
    problems.length > 0 && errorBox(heading, [...details, advice].join('\n')),
    suppression && suppressionBanner(suppression, text),
    found.lists.length > 0 && fanOutCard(found.lists, tenant),
    !isTold && results({ items, next_cursor: more ? `${end}` : null }),
  ];
}

async function answer(query: Query): Promise<Child> {
  const { q, status, tenant, campaign, cursor } = query;
  if (q) return byText(q, query);
  if (status || tenant || campaign) {
    const limit = `${PAGE_SIZE}`;
    return results(await pageOf('/v1/notifications', { status, tenant, campaign, cursor, limit }));
  }
  const shortcuts = SHORTCUT_STATUSES.map((status) =>
    h('a', { class: 'button', href: linkTo('search', { status }) }, status),
  );
  return empty(
    'Why did it go, or why not?',
    'Paste whatever you have, or begin with the latest that were:',
    row(shortcuts),
  );
}

export const search: Screen = async ({ query }) => {
  const box = input('q', query.q, 'customer@example.com');
  box.classList.toggle('start', !query.q);
  return [
    heading('Search', 'Find any notification, and read its story.'),
    filters(
      'Search',
      field('Notification id, event id, user id or address', box, true),
      field('Status', select('status', STATUSES, query.status, 'any')),
      field('Tenant', input('tenant', query.tenant, 'if it has one')),
      field('Campaign', input('campaign', query.campaign, 'any')),
    ),
    await answer(query).catch((error: Error) => errorBox('The search failed', error.message)),
  ];
};
