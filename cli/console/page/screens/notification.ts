import type { Evidence } from '../../../../core/api/replies.ts';
import { get, pathOf, unlessMissing } from '../api.ts';
import { type Child, h } from '../dom.ts';
import { actionsOn, fetchStory, previewOf, recipientOf } from '../evidence.ts';
import { card, definitionList, empty, heading, link, note, pill, time, toneOf } from '../parts.ts';
import { refresh, type Screen } from '../route.ts';
import { titled } from '../words.ts';

const code = (text: string | null): Child => text && h('code', {}, text);

function record(one: Evidence): Node {
  const { tenant } = one;
  const eventLink = link(one.source_event_id, 'search', { q: one.source_event_id, tenant });
  return definitionList({
    Id: code(one.notification_id),
    Event: [one.source_event, ' ', eventLink],
    User: link(one.user_id, 'search', { q: one.user_id }),
    Tenant: link(tenant, 'tenants', { id: tenant }),
    List: link(one.list, 'lists', { list: one.list, tenant }),
    Campaign: link(one.campaign, 'campaigns', { id: one.campaign, tenant }),
    Device: code(one.device_id),
    'Dedup key': code(one.dedup_key),
    Basis: code(one.preference_basis),
    Policy: code(one.policy_version),
    Template: code(`${one.template_key} ${one.template_version}`),
    Provider: one.provider,
    'Message id': code(one.provider_message_id),
    'Next look': one.due_at && time(one.due_at),
    Expires: time(one.expires_at),
  });
}

export const notification: Screen = async ({ query: { id = '' } }) => {
  const evidence = await unlessMissing(get<Evidence>(pathOf('notifications', id)));
  if (!evidence) {
    return [
      heading('Notification', id),
      empty('There is no such notification', 'It may be past its retention.'),
    ];
  }
  const { summary, steps } = await fetchStory(evidence);
  const timeline = steps.map(({ at, kind, text }) =>
    h('li', { class: kind }, note(h('b', {}, titled(kind)), time(at)), text),
  );
  const leftColumn = h(
    'div',
    { class: 'stack' },
    card('Timeline', h('ol', { class: 'timeline' }, timeline)),
    card('Record', record(evidence)),
  );
  return [
    heading(
      [evidence.type, ' ', pill(evidence.status)],
      `${titled(evidence.class)}, by ${evidence.channel}, to ${recipientOf(evidence)}`,
      actionsOn(evidence),
      h('button', { onclick: refresh }, 'Refresh'),
    ),
    h('p', { class: `banner ${toneOf(evidence.status)}` }, summary),
    h(
      'div',
      { class: 'pair' },
      leftColumn,
      card('Preview, as it would go now', await previewOf(evidence)),
    ),
  ];
};
