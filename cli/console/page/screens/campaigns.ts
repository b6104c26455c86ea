import type { Campaign } from '../../../../core/api/replies.ts';
import { action } from '../action.ts';
import { call, get, pageOf, pathOf, unlessMissing } from '../api.ts';
import { type Child, h, svg } from '../dom.ts';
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
  time,
  toneOf,
} from '../parts.ts';
import type { Screen } from '../route.ts';
import { counted, number, spaced, sum } from '../words.ts';

function actions({ campaign, status }: Campaign): Child {
  const post = (name: string, done: string) => async (): Promise<string> => {
    await call('POST', pathOf('campaigns', campaign, name));
    return `${done} ${campaign}.`;
  };
  const ask = {
    title: `Cancel ${campaign}?`,
    consequence: 'Nothing more of it will be sent. This cannot be undone.',
  };
  return [
    status === 'running' && action('Pause', post('pause', 'Paused')),
    status === 'paused' && action('Resume', post('resume', 'Resumed'), { primary: true }),
    status !== 'cancelled' && action('Cancel campaign', post('cancel', 'Cancelled'), { ask }),
  ];
}

function entry(one: Campaign): Node {
  const { campaign, status, reason, inputs, created_at, reactions } = one;
  const counts = Object.entries(one.counts);
  const total = sum(Object.values(one.counts));
  const shares = counts.map(([name, width], index) =>
    svg('rect', {
      class: toneOf(name),
      x: sum(counts.slice(0, index).map(([, count]) => count)),
      width,
      height: 1,
    }),
  );
  const figures = Object.entries(inputs ?? {}).map(([name, value]) => `${spaced(name)} ${value}`);
  const rates = (['unsubscribed', 'bounced', 'complained'] as const).map(
    (name) => `${((100 * reactions[name]) / reactions.sent).toFixed(2)}% ${name}`,
  );
  return h(
    'section',
    { class: 'card' },
    h(
      'div',
      { class: 'between' },
      h(
        'div',
        {},
        h('h2', {}, campaign, ' ', pill(status)),
        note(`${counted(total, 'notification')} since `, time(created_at)),
      ),
      row(actions(one)),
    ),
    reason &&
      reason !== 'operator' &&
      h(
        'p',
        { class: 'banner wait' },
        `It paused itself on its ${spaced(reason)}: ${figures.join(', ')}.`,
      ),
    svg(
      'svg',
      {
        class: 'shares',
        viewBox: `0 0 ${total || 1} 1`,
        preserveAspectRatio: 'none',
        'aria-hidden': 'true',
      },
      shares,
    ),
    h(
      'div',
      { class: 'between' },
      h(
        'ul',
        { class: 'legend' },
        counts.map(([status, count]) =>
          h(
            'li',
            { class: toneOf(status) },
            link(`${number(count)} ${status}`, 'search', { campaign, status }),
          ),
        ),
      ),
      reactions.sent > 0 && note(rates.join(' · ')),
    ),
  );
}

export const campaigns: Screen = async ({ query: { id, cursor } }) => {
  const page = id
    ? {
        items: [(await unlessMissing(get<Campaign>(pathOf('campaigns', id)))) ?? []].flat(),
        next_cursor: null,
      }
    : await pageOf<Campaign>('/v1/campaigns', { cursor, limit: '10' });
  const none = id
    ? empty('There is no such campaign', link('Show them all', 'campaigns'))
    : empty(
        'No campaigns yet',
        'An event with a campaign field begins one, and so does postroom send.',
      );
  return [
    heading('Campaigns', 'Pause one while you look into it, or stop it for good.'),
    filters('Find', field('Campaign id', input('id', id), true)),
    page.items.length > 0 ? page.items.map(entry) : none,
    pager(page),
  ];
};
