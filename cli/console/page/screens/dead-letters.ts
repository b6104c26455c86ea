import type { DeadLetter, DeadLetterQueue, Moved, Page } from '../../../../core/api/replies.ts';
import { action } from '../action.ts';
import { call, get, pathOf } from '../api.ts';
import { type Child, h } from '../dom.ts';
import { empty, heading, link, note, row, split, table, time } from '../parts.ts';
import { linkTo, type Screen } from '../route.ts';
import { counted, number } from '../words.ts';

async function move(queue: string, how: string): Promise<string> {
  let [total, last] = [0, undefined as Moved | undefined];
  do {
    last = await call<Moved>('POST', pathOf('dead-letters', queue, how), { before: last?.before });
    total += last.moved;
  } while (last.more);
  return counted(total, 'message');
}

async function contents({ queue, count, can_redrive }: DeadLetterQueue): Promise<Child> {
  if (count === 0)
    return empty(
      `${queue} is empty`,
      'A message comes here when it has failed again and again, or was refused.',
    );
  const { items } = await get<Page<DeadLetter>>(pathOf('dead-letters', queue));
  const ask = {
    title: `Purge ${queue}?`,
    consequence: `This deletes about ${counted(count, 'message')} for good.`,
  };
  return h(
    'section',
    { class: 'card' },
    h(
      'div',
      { class: 'between' },
      h(
        'div',
        {},
        h('h2', {}, queue),
        note(`Showing ${number(items.length)} of about ${number(count)}`),
      ),
      row(
        can_redrive &&
          action('Redrive', async () => `Sent ${await move(queue, 'redrive')} back.`, {
            primary: true,
          }),
        action('Purge', async () => `Deleted ${await move(queue, 'purge')}.`, { ask }),
      ),
    ),
    table('Dead letters', items, {
      Message: ({ event_type, event_id, notification_id, message_id }) => [
        link(notification_id, 'notification', { id: notification_id ?? '' }) ??
          link(event_id, 'search', { q: event_id ?? '' }) ??
          message_id,
        note(event_type),
      ],
      Problem: ({ problem }) => problem ?? note('None that the catalog shows'),
      Queued: ({ queued_at }) => time(queued_at),
    }),
  );
}

export const deadLetters: Screen = async ({ query }) => {
  const queues = (await get<Page<DeadLetterQueue>>('/v1/dead-letters')).items.toSorted(
    (a, b) => b.count - a.count,
  );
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
    split('Queues', entries, chosen && (await contents(chosen))),
  ];
};
