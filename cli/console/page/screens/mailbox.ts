import type { Page } from '../../../../core/api/replies.ts';
import type { Numbered } from '../../../../sandbox/mailbox.ts';
import type { About } from '../../about.ts';
import { get } from '../api.ts';
import { h } from '../dom.ts';
import { message } from '../message.ts';
import {
  empty,
  field,
  filters,
  heading,
  input,
  link,
  note,
  pager,
  select,
  split,
  time,
} from '../parts.ts';
import { poll } from '../poll.ts';
import { linkTo, refresh, type Screen } from '../route.ts';
import { counted } from '../words.ts';

type Sent = Page<Numbered> & { total: number };

function opened({
  channel,
  provider,
  from,
  to,
  subject,
  text,
  html,
  headers,
  tags,
  data,
  attachments = [],
  at,
  ...rest
}: Numbered): Node {
  const [id] = /ntf_[0-9a-f]{32}/.exec(JSON.stringify([tags, headers, data])) ?? [];
  const extras = Object.entries({ ...headers, ...tags, ...data }).map(([name, value]) => [
    name,
    typeof value === 'string' ? value : JSON.stringify(value),
  ]);
  return h(
    'section',
    { class: 'card' },
    h(
      'div',
      { class: 'between' },
      h('h2', { class: 'note' }, `By ${channel}, through ${provider}`),
      id && link('Timeline', 'notification', { id }),
    ),
    message(
      {
        from: from ?? null,
        parts: { subject, text, html },
        attachments: attachments.map(({ filename }) => filename),
      },
      { To: to, 'Reply to': rest.reply_to, Sent: time(at) },
      { 'Message id': rest.message_id, ...Object.fromEntries(extras) },
    ),
  );
}

export const mailbox: Screen = async ({ query, signal }) => {
  const { q, channel, cursor, id } = query;
  const page = await get<Sent>('/_sandbox/sent', { q, channel, cursor, limit: '25' });
  const { channels } = await get<About>('/_console/about');
  const [chosen] = id
    ? (await get<Sent>('/_sandbox/sent', { cursor: id, limit: '1' })).items
    : page.items;

  const arrivals = h('button', { class: 'primary', hidden: true, onclick: refresh });
  poll(signal, async () => {
    const fresh = (await get<Sent>('/_sandbox/sent', { limit: '1' })).total - page.total;
    if (fresh > 0 && page.total === 0) refresh();
    arrivals.hidden = fresh <= 0;
    arrivals.textContent = `Show ${counted(fresh, 'new message')}`;
  });

  const entries = page.items.map((one) => ({
    href: linkTo('mailbox', { ...query, id: `${one.number}` }),
    current: one.number === chosen?.number,
    body: [
      h('b', {}, one.subject ?? one.text?.slice(0, 100) ?? one.channel),
      note(one.to),
      note(`${one.channel} · `, time(one.at)),
    ],
  }));
  const none =
    page.total === 0
      ? empty(
          'Nothing has been sent yet',
          'Send the event that postroom dev printed, and its mail will appear here.',
        )
      : empty('Nothing matches', link('Show everything', 'mailbox'));
  return [
    heading(
      'Mailbox',
      `${counted(page.total, 'message')} that the providers' stand-ins accepted. None left this machine.`,
      arrivals,
    ),
    filters(
      'Filter',
      field('Recipient or subject', input('q', q), true),
      field('Channel', select('channel', channels, channel, 'any')),
    ),
    chosen ? split('Messages', entries, opened(chosen), pager(page)) : none,
  ];
};
