import type { Evidence } from '../../../../core/api/replies.ts';
import { pageOf } from '../api.ts';
import { h } from '../dom.ts';
import { actionsOn, fetchStory, previewOf, recipientOf } from '../evidence.ts';
import { empty, heading, link, note, pager, row, split, time } from '../parts.ts';
import { linkTo, type Screen } from '../route.ts';

export const approvals: Screen = async ({ query: { id, cursor } }) => {
  const page = await pageOf<Evidence>('/v1/notifications', { status: 'held', cursor, limit: '25' });
  const top = heading('Approvals', 'These wait until a person lets them go, or until they expire.');
  const chosen = page.items.find((one) => one.notification_id === id) ?? page.items[0];
  if (!chosen)
    return [
      top,
      empty(
        'Nothing is waiting',
        'Mail comes here if its type needs approval, or if the loop guard stops it.',
      ),
      pager(page),
    ];
  const entries = page.items.map((one) => ({
    href: linkTo('approvals', { id: one.notification_id, cursor }),
    current: one === chosen,
    body: [
      h('b', {}, one.type),
      note(recipientOf(one), one.address && one.user_id && ` · user ${one.user_id}`),
      note(time(one.created_at)),
    ],
  }));
  const detail = h(
    'section',
    { class: 'card' },
    h(
      'div',
      { class: 'between' },
      h(
        'div',
        {},
        h('h2', {}, `${chosen.type} to ${recipientOf(chosen)}`),
        note(
          'Expires ',
          time(chosen.expires_at),
          ' · ',
          link('Timeline', 'notification', { id: chosen.notification_id }),
        ),
      ),
      row(actionsOn(chosen)),
    ),
    h('p', { class: 'banner wait' }, (await fetchStory(chosen)).summary),
    await previewOf(chosen),
  );
  return [top, split('Held notifications', entries, detail, pager(page))];
};
