import { Command } from 'commander';
import { counted, when } from '../../../base/words.ts';
import type { Api } from '../../../client/api.ts';
import { operation } from '../../terminal/options.ts';
import { apiFor, confirm, type OperateOptions, show } from '../../terminal/output.ts';
import { type ListOptions, listCommand, showList } from './listing.ts';
import { Refusal, refusable } from './refusal.ts';

async function sizeOf(api: Api, name: string): Promise<number> {
  const names: string[] = [];
  for await (const { queue, count } of api.listDeadLetterQueues()) {
    if (queue === name) return count;
    names.push(queue);
  }
  throw new Refusal(`There is no dead-letter queue "${name}". There are ${names.join(', ')}.`);
}

export function deadLettersCommand(): Command {
  const list = listCommand('count the messages in each queue, or show a sample of one queue')
    .argument('[queue]')
    .action(
      refusable(async (name: string | undefined, options: ListOptions) => {
        const api = await apiFor(options);
        if (name === undefined)
          return showList(options, api.listDeadLetterQueues(), {
            QUEUE: ({ queue }) => queue,
            MESSAGES: ({ count }) => count,
          });
        const size = await sizeOf(api, name);
        await showList(options, api.listDeadLetters(name), {
          QUEUED: ({ queued_at }) => when(queued_at),
          ABOUT: (one) =>
            one.event_type
              ? `${one.event_type} ${one.event_id}`
              : (one.notification_id ?? one.message_id),
          "WHY TODAY'S CATALOG REFUSES IT": ({ problem }) => problem,
        });
        if (!options.json) console.log(`The queue holds about ${size}.`);
      }),
    );
  const redrive = operation(
    'redrive',
    'put its messages back in the pipeline; a repeat sends nothing twice',
  )
    .argument('<queue>')
    .action(
      refusable(async (name: string, options: OperateOptions) => {
        const api = await apiFor(options);
        await sizeOf(api, name);
        const moved = await api.redriveDeadLetters(name);
        show(options, { moved }, [
          `Put back ${counted(moved, 'message')}. Any that fail again will return here.`,
        ]);
      }),
    );
  const purge = operation('purge', 'delete its messages for good')
    .argument('<queue>')
    .option('--yes', 'do not ask')
    .action(
      refusable(async (name: string, options: OperateOptions) => {
        const api = await apiFor(options);
        await confirm(
          options,
          `Delete about ${counted(await sizeOf(api, name), 'message')} from ${name} for good?`,
        );
        const deleted = await api.purgeDeadLetters(name);
        show(options, { deleted }, [`Deleted ${counted(deleted, 'message')}.`]);
      }),
    );
  const command = new Command('dead-letters').description(
    'see, redrive or purge rejected events and other dead letters',
  );
  return command.addCommand(list).addCommand(redrive).addCommand(purge);
}
