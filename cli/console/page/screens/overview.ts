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
import { card, choices, errorBox, heading, link, note, row } from '../parts.ts';
import { linkTo, type Screen } from '../route.ts';
import { counted, duration, number, spaced, sum, titled } from '../words.ts';

/** By their length in hours. */
const RANGES = { 1: '1 hour', 6: '6 hours', 24: '24 hours', 168: '7 days' };
const OUTCOMES = ['sent', 'skipped', 'failed', 'bounced'] as const;

const concern = (tone: string, text: string, where?: Child): Node =>
  h('li', { class: tone }, h('span', {}, text), where);

function laneConcerns({ lanes }: Health): Node[] {
  const failing = lanes.filter((lane) => lane.failing);
  const withoutReceipts = lanes.filter((lane) => lane.receipts_heard === false);
  return [
    ...failing.map((lane) => concern('bad', `SES keeps failing for ${lane.class} mail`)),
    ...withoutReceipts.map((lane) =>
      concern('bad', `Receipts are not coming in for ${lane.class} mail`),
    ),
  ];
}

function deadLetterConcerns(queues: DeadLetterQueue[]): Node[] {
  const notEmpty = queues.filter(({ count }) => count > 0);
  return notEmpty.map(({ queue, count }) => {
    const text = `${counted(count, 'dead letter')} in ${queue}`;
    return concern('bad', text, link('Inspect', 'dead-letters', { queue }));
  });
}

function approvalConcerns(held: Page<Evidence>): Node[] {
  if (held.items.length === 0) return [];
  const over = held.next_cursor ? 'Over ' : '';
  const text = `${over}${counted(held.items.length, 'notification')} waiting for approval`;
  return [concern('wait', text, link('Review', 'approvals'))];
}

function campaignConcerns(campaigns: Campaign[]): Node[] {
  const paused = campaigns.filter(({ status }) => status === 'paused');
  return paused.map(({ campaign, reason }) => {
    const text = `The campaign ${campaign} is paused (${spaced(reason ?? 'operator')})`;
    return concern('wait', text, link('Open', 'campaigns', { id: campaign }));
  });
}

async function concerns(inSandbox: boolean): Promise<Child> {
  const [health, queues, held, campaigns, sandbox] = await Promise.all([
    get<Health>('/v1/health'),
    get<Page<DeadLetterQueue>>('/v1/dead-letters'),
    get<Page<Evidence>>('/v1/notifications', { status: 'held', limit: '20' }),
    get<Page<Campaign>>('/v1/campaigns', { limit: '20' }),
    inSandbox ? get<SandboxState>('/_sandbox') : undefined,
  ]);
  const sandboxErrors = sandbox?.errors ?? [];
  const all = [
    ...laneConcerns(health),
    ...deadLetterConcerns(queues.items),
    ...sandboxErrors.map((error) => concern('bad', `This would be broken on AWS: ${error}`)),
    ...approvalConcerns(held),
    ...campaignConcerns(campaigns.items),
  ];
  const none = concern(
    'good',
    'Nothing. No mail is held, no queue has dead letters, and no lane is failing.',
  );
  return card('Needs attention', h('ul', { class: 'concerns' }, all.length > 0 ? all : none));
}

function goalPill(delays: number[], goal: number): Node {
  if (delays.length === 0) return h('span', { class: 'pill plain' }, 'idle');
  if (Math.max(...delays) > goal) return h('span', { class: 'pill bad' }, 'over goal');
  return h('span', { class: 'pill good' }, 'within goal');
}

function delayChart(times: string[], stats: Stats['classes'][number]): Node {
  const { class: name, delay_p95_seconds: values, delay_goal_seconds: goal } = stats;
  const delays = values.filter((value) => value !== null);
  const worst = delays.length > 0 && `Worst ${duration(Math.max(...delays))} · `;
  return h(
    'div',
    { class: 'delay' },
    row(h('h3', {}, titled(name)), goalPill(delays, goal)),
    note(worst, `Goal ${duration(goal)}`),
    delayLine(times, { name, values }, goal),
  );
}

function totals({ classes }: Stats): Node {
  const tiles = OUTCOMES.map((outcome) => {
    const total = sum(classes.flatMap((one) => one[outcome]));
    return h('div', {}, h('dt', {}, titled(outcome)), h('dd', {}, number(total)));
  });
  return h('dl', { class: 'tiles' }, tiles);
}

function charts({ times, classes }: Stats): Child {
  const volume = classes.map((one) => ({ name: one.class, values: one.sent }));
  const outcomes = OUTCOMES.map((name) => ({
    name,
    values: times.map((_, period) => sum(classes.map((one) => one[name][period] ?? 0))),
  }));
  const delays = classes.map((one) => delayChart(times, one));
  return [
    h(
      'div',
      { class: 'pair' },
      card('Sent, by class', stackedBars('Sent by class', times, volume)),
      card('Outcomes', stackedBars('Outcomes', times, outcomes)),
    ),
    card('Delay at p95, against each goal', h('div', { class: 'delays' }, delays)),
  ];
}

export const overview: Screen = async ({ query: { hours = '24' }, sandbox }) => {
  // Either half is worth showing without the other.
  const [stats, attention] = await Promise.all([
    get<Stats>('/v1/stats', { hours }).catch((error: Error) => error),
    concerns(sandbox).catch((error: Error) => errorBox('The checks did not load', error.message)),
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
      ? [attention, errorBox('The charts did not load', stats.message)]
      : [totals(stats), attention, charts(stats)],
  ];
};
