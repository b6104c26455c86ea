import type { DeadLetter, DeadLetterQueue, Moved, Page } from '../../../../core/api/replies.ts';
import { action } from '../action.ts';
import { call, get, pathOf } from '../api.ts';
import { type Child, h } from '../dom.ts';
import { empty, heading, link, listAndDetail, note, row, table, time } from '../parts.ts';
import { linkTo, type Screen } from '../route.ts';
import { counted, number } from '../words.ts';

/** Gives how many were moved, in words. */
async function moveAll(queue: string, how: 'redrive' | 'purge'): Promise<string> {
  let total = 0;
  let last: Moved | undefined;
  do {
    last = await call<Moved>('POST', pathOf('dead-letters', queue, how), { before: last?.before });
    total += last.moved;
  } while (last.more);
  return counted(total, 'message');
}

function actions({ queue, count, can_redrive }: DeadLetterQueue): Child {
  const redrive = async (): Promise<string> => `Sent ${await moveAll(queue, 'redrive')} back.`;
  const purge = async (): Promise<string> => `Deleted ${await moveAll(queue, 'purge')}.`;
  const ask = {
    title: `Purge ${queue}?`,
    consequence: `This deletes about ${counted(count, 'message')} for good.`,
  };
  return [
    can_redrive && action('Redrive', redrive, { primary: true }),
    action('Purge', purge, { ask }),
  ];
}

function linkOrId({ notification_id, event_id, message_id }: DeadLetter): Child {
  return (
    link(notification_id, 'notification', { id: notification_id ?? '' }) ??
    link(event_id, 'search', { q: event_id ?? '' }) ??
    message_id
  );
}

async function contents(chosen: DeadLetterQueue): Promise<Child> {
  const { queue, count } = chosen;
  if (count === 0) {
    const help = 'A message comes here when it has failed again and again, or was refused.';
    return empty(`${queue} is empty`, help);
  }
  const { items } = await get<Page<DeadLetter>>(pathOf('dead-letters', queue));
  const showing = note(`Showing ${number(items.length)} of about ${number(count)}`);
  const title = h('div', {}, h('h2', {}, queue), showing);
  return h(
    'section',
    { class: 'card' },
    h('div', { class: 'between' }, title, row(actions(chosen))),
    table('Dead letters', items, {
      Message: (letter) => [linkOrId(letter), note(letter.event_type)],
      Problem: ({ problem }) => problem ?? note('None that the catalog shows'),
      Queued: ({ queued_at }) => time(queued_at),
    }),
  );
}

export const deadLetters: Screen = async ({ query }) => {
  const { items } = await get<Page<DeadLetterQueue>>('/v1/dead-letters');
  const queues = items.toSorted((a, b) => b.count - a.count);
  const chosen = queues.find(({ queue }) => queue === query.queue) ?? queues[0];
  const entries = queues.map((one) => ({
    href: linkTo('dead-letters', { queue: one.queue }),
    current: one === chosen,
    body: h(
      'div',
      { class: 'between' },
      one.queue,
      one.count > 0 ? h('span', { class: 'pill bad' }, number(one.count)) : note('0'),
    ),
  }));
  return [
    heading(
      'Dead letters',
      'Messages that were refused, or kept failing. Mend the cause, then redrive them.',
    ),
    listAndDetail('Queues', entries, chosen && (await contents(chosen))),
  ];
};
