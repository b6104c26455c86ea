import type { Evidence } from '../../../../core/api/replies.ts';
import { pageOf } from '../api.ts';
import { h } from '../dom.ts';
import { actionsOn, fetchStory, previewOf, recipientOf } from '../evidence.ts';
import { empty, heading, link, listAndDetail, note, pager, row, time } from '../parts.ts';
import { linkTo, type Screen } from '../route.ts';

async function heldCard(held: Evidence): Promise<Node> {
  const title = h('h2', {}, `${held.type} to ${recipientOf(held)}`);
  const timeline = link('Timeline', 'notification', { id: held.notification_id });
  const expiry = note('Expires ', time(held.expires_at), ' · ', timeline);
  const top = h('div', { class: 'between' }, h('div', {}, title, expiry), row(actionsOn(held)));
  const { summary } = await fetchStory(held);
  const preview = await previewOf(held);
  return h('section', { class: 'card' }, top, h('p', { class: 'banner wait' }, summary), preview);
}

export const approvals: Screen = async ({ query: { id, cursor } }) => {
  const page = await pageOf<Evidence>('/v1/notifications', { status: 'held', cursor, limit: '25' });
  const top = heading('Approvals', 'These wait until a person lets them go, or until they expire.');
  const chosen = page.items.find((one) => one.notification_id === id) ?? page.items[0];
  if (!chosen) {
    const help = 'Mail comes here if its type needs approval, or if the loop guard stops it.';
    return [top, empty('Nothing is waiting', help), pager(page)];
  }
  const entries = page.items.map((one) => ({
    href: linkTo('approvals', { id: one.notification_id, cursor }),
    current: one === chosen,
    body: [
      h('b', {}, one.type),
      note(recipientOf(one), one.address && one.user_id && ` · user ${one.user_id}`),
      note(time(one.created_at)),
    ],
  }));
  return [top, listAndDetail('Held notifications', entries, await heldCard(chosen), pager(page))];
};
