import type { Campaign, Page } from '../../../../core/api/replies.ts';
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
import { withQuery } from '../route.ts';
import { counted, number, spaced, sum } from '../words.ts';

function actions({ campaign, tenant, status }: Campaign): Child {
  const post = (name: string, done: string) => async (): Promise<string> => {
    await call('POST', withQuery(pathOf('campaigns', campaign, name), { tenant }));
    return `${done} ${campaign}.`;
  };
  const ask = {
    title: tenant ? `Cancel ${campaign} in ${tenant}?` : `Cancel ${campaign}?`,
    consequence: 'Nothing more of it will be sent. This cannot be undone.',
  };
  return [
    status === 'running' && action('Pause', post('pause', 'Paused')),
    status === 'paused' && action('Resume', post('resume', 'Resumed'), { primary: true }),
    status !== 'cancelled' && action('Cancel campaign', post('cancel', 'Cancelled'), { ask }),
  ];
}

function selfPauseBanner({ reason, inputs }: Campaign): Child {
  if (!reason || reason === 'operator') return undefined;
  const figures = Object.entries(inputs ?? {}).map(([name, value]) => `${spaced(name)} ${value}`);
  const text = `It paused itself on its ${spaced(reason)}: ${figures.join(', ')}.`;
  return h('p', { class: 'banner wait' }, text);
}

/** One bar, in which each status has its share of the width. */
function statusBar({ counts }: Campaign): Node {
  const shares: Node[] = [];
  let total = 0;
  for (const [status, count] of Object.entries(counts)) {
    shares.push(svg('rect', { class: toneOf(status), x: total, width: count, height: 1 }));
    total += count;
  }
  const box = {
    class: 'shares',
    viewBox: `0 0 ${total || 1} 1`,
    preserveAspectRatio: 'none',
    'aria-hidden': 'true',
  };
  return svg('svg', box, shares);
}

function statusLegend({ campaign, tenant, counts }: Campaign): Node {
  const items = Object.entries(counts).map(([status, count]) => {
    const search = link(`${number(count)} ${status}`, 'search', { campaign, tenant, status });
    return h('li', { class: toneOf(status) }, search);
  });
  return h('ul', { class: 'legend' }, items);
}

function reactionRates({ reactions }: Campaign): Child {
  const rates = (['unsubscribed', 'bounced', 'complained'] as const).map((name) => {
    const percent = (100 * reactions[name]) / reactions.sent;
    return `${percent.toFixed(2)}% ${name}`;
  });
  return reactions.sent > 0 && note(rates.join(' · '));
}

function campaignCard(one: Campaign): Node {
  const total = sum(Object.values(one.counts));
  const title = h('h2', {}, one.campaign, ' ', pill(one.status));
  const size = note(
    `${counted(total, 'notification')} since `,
    time(one.created_at),
    one.tenant && [', in the tenant ', link(one.tenant, 'tenants', { id: one.tenant })],
  );
  return h(
    'section',
    { class: 'card' },
    h('div', { class: 'between' }, h('div', {}, title, size), row(actions(one))),
    selfPauseBanner(one),
    statusBar(one),
    h('div', { class: 'between' }, statusLegend(one), reactionRates(one)),
  );
}

async function pageOfOne(id: string, tenant?: string): Promise<Page<Campaign>> {
  const found = await unlessMissing(get<Campaign>(pathOf('campaigns', id), { tenant }));
  return { items: found ? [found] : [], next_cursor: null };
}

export const campaigns: Screen = async ({ query: { id, tenant, cursor } }) => {
  const page = id
    ? await pageOfOne(id, tenant)
    : await pageOf<Campaign>('/v1/campaigns', { tenant, cursor, limit: '10' });
  const none = id
    ? empty(
        'There is no such campaign',
        'One in a tenant needs its tenant too. ',
        link('Show them all', 'campaigns'),
      )
    : empty(
        'No campaigns yet',
        'An event with a campaign field begins one, and so does postroom send.',
      );
  return [
    heading('Campaigns', 'Pause one while you look into it, or stop it for good.'),
    filters(
      'Find',
      field('Campaign id', input('id', id), true),
      field('Tenant', input('tenant', tenant)),
    ),
    page.items.length > 0 ? page.items.map(campaignCard) : none,
    pager(page),
  ];
};
