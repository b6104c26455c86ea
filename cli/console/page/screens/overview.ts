import type {
  Campaign,
  DeadLetterQueue,
  Evidence,
  Health,
  Page,
  Stats,
} from '../../../../core/api/replies.ts';
import { get, type SandboxState } from '../api.ts';
import { delayLine, stackedBars } from '../chart.ts';
import { type Child, h } from '../dom.ts';
import { card, choices, heading, link, note, row, trouble } from '../parts.ts';
import { linkTo, type Screen } from '../route.ts';
import { counted, duration, number, spaced, sum, titled } from '../words.ts';

const RANGES = { 1: '1 hour', 6: '6 hours', 24: '24 hours', 168: '7 days' };
const OUTCOMES = ['sent', 'skipped', 'failed', 'bounced'] as const;

const concern = (tone: string, text: string, where?: Child): Node =>
  h('li', { class: tone }, h('span', {}, text), where);

async function concerns(inSandbox: boolean): Promise<Child> {
  const [health, queues, held, campaigns, sandbox] = await Promise.all([
    get<Health>('/v1/health'),
    get<Page<DeadLetterQueue>>('/v1/dead-letters'),
    get<Page<Evidence>>('/v1/notifications', { status: 'held', limit: '20' }),
    get<Page<Campaign>>('/v1/campaigns', { limit: '20' }),
    inSandbox ? get<SandboxState>('/_sandbox') : undefined,
  ]);
  const waiting = `${held.next_cursor ? 'Over ' : ''}${counted(held.items.length, 'notification')} waiting for approval`;
  const all = [
    health.lanes
      .filter((lane) => lane.failing)
      .map((lane) => concern('bad', `SES keeps failing for ${lane.class} mail`)),
    health.lanes
      .filter((lane) => lane.receipts_heard === false)
      .map((lane) => concern('bad', `Receipts are not coming in for ${lane.class} mail`)),
    queues.items
      .filter(({ count }) => count > 0)
      .map(({ queue, count }) =>
        concern(
          'bad',
          `${counted(count, 'dead letter')} in ${queue}`,
          link('Inspect', 'dead-letters', { queue }),
        ),
      ),
    (sandbox?.errors ?? []).map((error) => concern('bad', `This would be broken on AWS: ${error}`)),
    held.items.length > 0 ? [concern('wait', waiting, link('Review', 'approvals'))] : [],
    campaigns.items
      .filter(({ status }) => status === 'paused')
      .map(({ campaign, reason }) =>
        concern(
          'wait',
          `The campaign ${campaign} is paused (${spaced(reason ?? 'operator')})`,
          link('Open', 'campaigns', { id: campaign }),
        ),
      ),
  ].flat();
  const calm = concern(
    'good',
    'Nothing. No mail is held, no queue has dead letters, and no lane is failing.',
  );
  return card('Needs attention', h('ul', { class: 'concerns' }, all.length > 0 ? all : calm));
}

function delay(
  times: string[],
  { class: name, delay_p95_seconds: values, delay_goal_seconds: goal }: Stats['classes'][number],
): Node {
  const known = values.filter((value) => value !== null);
  const worst = Math.max(...known);
  const [tone, verdict] =
    known.length === 0
      ? ['plain', 'idle']
      : worst > goal
        ? ['bad', 'over goal']
        : ['good', 'within goal'];
  return h(
    'div',
    { class: 'delay' },
    row(h('h3', {}, titled(name)), h('span', { class: `pill ${tone}` }, verdict)),
    note(known.length > 0 && `Worst ${duration(worst)} · `, `Goal ${duration(goal)}`),
    delayLine(times, { name, values }, goal),
  );
}

function tiles({ classes }: Stats): Node {
  const tile = (outcome: (typeof OUTCOMES)[number]): Node =>
    h(
      'div',
      {},
      h('dt', {}, titled(outcome)),
      h('dd', {}, number(sum(classes.flatMap((one) => one[outcome])))),
    );
  return h('dl', { class: 'tiles' }, OUTCOMES.map(tile));
}

function charts({ times, classes }: Stats): Child {
  const volume = classes.map((one) => ({ name: one.class, values: one.sent }));
  const outcomes = OUTCOMES.map((name) => ({
    name,
    values: times.map((_, at) => sum(classes.map((one) => one[name][at] ?? 0))),
  }));
  return [
    h(
      'div',
      { class: 'pair' },
      card('Sent, by class', stackedBars('Sent by class', times, volume)),
      card('Outcomes', stackedBars('Outcomes', times, outcomes)),
    ),
    card(
      'Delay at p95, against each goal',
      h(
        'div',
        { class: 'delays' },
        classes.map((one) => delay(times, one)),
      ),
    ),
  ];
}

export const overview: Screen = async ({ query: { hours = '24' }, sandbox }) => {
  // Either half is worth showing without the other.
  const [stats, attention] = await Promise.all([
    get<Stats>('/v1/stats', { hours }).catch((error: Error) => error),
    concerns(sandbox).catch((error: Error) => trouble('The checks did not load', error.message)),
  ]);
  const ranges = Object.entries(RANGES).map(([one, text]) => ({
    text,
    href: linkTo('overview', { hours: one }),
    current: one === hours,
  }));
  return [
    heading(
      'Overview',
      'What went out, how quickly, and what is waiting for you.',
      choices('Range', ranges),
    ),
    stats instanceof Error
      ? [attention, trouble('The charts did not load', stats.message)]
      : [tiles(stats), attention, charts(stats)],
  ];
};
