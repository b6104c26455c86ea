import type { Evidence, Page } from '../../../../core/api/replies.ts';
import { STATUSES } from '../../../../core/notification/model.ts';
import { aroundProblems, duplicateNote } from '../../../commands/explain/event.ts';
import { find } from '../../../commands/explain/find.ts';
import { get, pageOf, pathOf, unlessMissing } from '../api.ts';
import { type Child, h } from '../dom.ts';
import { recipientOf } from '../evidence.ts';
import {
  empty,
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
  trouble,
} from '../parts.ts';
import { linkTo, type Query, type Screen } from '../route.ts';
import { spaced } from '../words.ts';

const PAGE = 25;

const lookUp =
  (collection: string) =>
  async <Reply>(id: string | number): Promise<Reply | undefined> =>
    unlessMissing(get<Reply>(pathOf(collection, `${id}`)));

const finder = (narrowed: Query): Parameters<typeof find>[0] => ({
  getNotification: lookUp('notifications'),
  getEvent: lookUp('events'),
  getSuppression: lookUp('suppressions'),
  async *listNotifications({ pageSize, user_id, address } = {}) {
    const query = {
      ...narrowed,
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
});

function results(page: Page<Evidence>): Child {
  const none = page.next_cursor
    ? empty('Nothing so far', 'There are more notifications to look through.')
    : empty(
        'Nothing matches',
        'Ids and addresses must be whole. An event that was sent a moment ago may not be in yet.',
      );
  return [
    page.items.length === 0
      ? none
      : table('Notifications', page.items, {
          Notification: (one) => [
            link(one.type, 'notification', { id: one.notification_id }),
            note(`${one.class} · ${one.channel}`),
          ],
          Status: ({ status, reason }) => [pill(status), reason && note(spaced(reason))],
          Recipient: (one) => [
            recipientOf(one),
            one.address && one.user_id && note(`user ${one.user_id}`),
          ],
          Event: (one) => [one.source_event_id, one.campaign && note(`campaign ${one.campaign}`)],
          Created: ({ created_at }) => time(created_at),
        }),
    pager(page),
  ];
}

async function byText(text: string, { status, campaign, cursor }: Query): Promise<Child> {
  // Several lists are merged, so this cursor is a count.
  const start = Math.max(0, Number(cursor) || 0);
  const found = await find(finder({ status, campaign }), text, start + PAGE);
  const { notifications, more, problems, suppression } = found;
  const { heading, advice } = aroundProblems(found);
  const duplicate = duplicateNote(found);
  const items = notifications
    .slice(start)
    .filter(
      (one) => (!status || one.status === status) && (!campaign || one.campaign === campaign),
    );
  const address = suppression?.address ?? text;
  return [
    duplicate && h('p', { class: 'banner' }, duplicate),
    problems.length > 0 &&
      trouble(heading, [...problems.map(({ detail }) => detail), advice].join('\n')),
    suppression &&
      h(
        'p',
        { class: 'banner' },
        `${address} is suppressed: ${spaced(suppression.reason)}. `,
        link('Open', 'suppressions', { address }),
      ),
    (problems.length === 0 || notifications.length > 0) &&
      results({ items, next_cursor: more ? `${start + PAGE}` : null }),
  ];
}

async function answer(query: Query): Promise<Child> {
  const { q, status, campaign, cursor } = query;
  if (q) return byText(q, query);
  if (status || campaign)
    return results(
      await pageOf('/v1/notifications', { status, campaign, cursor, limit: `${PAGE}` }),
    );
  const shortcuts = ['failed', 'bounced', 'complained', 'deferred', 'skipped'].map((status) =>
    h('a', { class: 'button', href: linkTo('search', { status }) }, status),
  );
  return [
    empty(
      'Why did it go, or why not?',
      'Paste whatever you have, or begin with the latest that were:',
      row(shortcuts),
    ),
  ];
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
      field('Campaign', input('campaign', query.campaign, 'any')),
    ),
    await answer(query).catch((error: Error) => trouble('The search failed', error.message)),
  ];
};
