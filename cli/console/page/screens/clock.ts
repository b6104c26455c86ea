import { parseDuration } from '../../../../base/time.ts';
import type { Evidence, Page } from '../../../../core/api/replies.ts';
import { action } from '../action.ts';
import { call, get, type SandboxState } from '../api.ts';
import { h } from '../dom.ts';
import { recipientOf } from '../evidence.ts';
import { card, field, heading, input, link, note, row, table, time } from '../parts.ts';
import { poll } from '../poll.ts';
import type { Screen } from '../route.ts';
import { dateAndTime, spaced } from '../words.ts';

const DATE = new Intl.DateTimeFormat('en-GB', { dateStyle: 'full', timeZone: 'UTC' });
const STEPS = ['1 minute', '15 minutes', '1 hour', '1 day'];

async function advance(text: string): Promise<string> {
  const span = parseDuration(text);
  if (span === undefined) throw new Error('Give a length of time, such as 90s, 45m, 3h or 2 days.');
  const { now } = await call<SandboxState>('POST', '/_sandbox/advance', { seconds: span / 1000 });
  return `It is now ${dateAndTime(now)}.`;
}

function skipAheadCard(): Node {
  const steps = STEPS.map((text) => action(`+ ${text}`, () => advance(text)));
  const span = input('span', undefined, '3h');
  const submit = action('Advance', () => advance(span.value), { primary: true });
  span.addEventListener('keydown', ({ key }) => {
    if (key === 'Enter') submit.click();
  });
  const form = h('div', { class: 'filters' }, field('Or by', span, true), submit);
  return card('Skip ahead', row(steps), form);
}

function deferredTable(items: Evidence[]): Node {
  if (items.length === 0) return note('Nothing is waiting for a later time.');
  return table('Deferred notifications', items, {
    Notification: ({ type, notification_id: id }) => link(type, 'notification', { id }),
    Recipient: recipientOf,
    Reason: ({ reason }) => spaced(reason ?? ''),
    Due: ({ due_at }) => (due_at ? time(due_at) : 'When its campaign resumes'),
  });
}

export const clock: Screen = async ({ signal }) => {
  const face = h('p', { class: 'face' });
  const day = note();
  async function tick(): Promise<void> {
    const { now } = await get<SandboxState>('/_sandbox');
    face.textContent = now.slice(11, 19);
    day.textContent = `${DATE.format(new Date(now))}, UTC`;
  }
  const [{ items }] = await Promise.all([
    get<Page<Evidence>>('/v1/notifications', { status: 'deferred', limit: '10' }),
    tick(),
  ]);
  poll(signal, tick);

  return [
    heading('Clock', 'Skip ahead, and all that falls due on the way is run. It cannot go back.'),
    h('div', { class: 'pair' }, card('Now', h('div', {}, face, day)), skipAheadCard()),
    card('The latest to be put off', deferredTable(items)),
  ];
};
