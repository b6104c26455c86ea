import { Command } from 'commander';
import { when } from '../../../base/words.ts';
import { operation } from '../../terminal/options.ts';
import { apiFor, confirm, type OperateOptions } from '../../terminal/output.ts';
import { EACH_HELP, forEach } from './each.ts';
import { gather, inStatus, isNarrowed, type Narrowing, withNarrowing } from './filters.ts';
import { type ListOptions, listCommand, showList } from './listing.ts';
import { refusable } from './refusal.ts';

const decide = (name: 'approve' | 'cancel', description: string): Command =>
  withNarrowing(operation(name, description))
    .argument('[ids...]', 'notification ids')
    .option('--all', 'all that are held, or all of them that --type, --campaign and --reason leave')
    .option('--yes', 'do not ask')
    .addHelpText(
      'after',
      `\nExample: postroom approvals ${name} --all --type refund --stack Shop${EACH_HELP}`,
    )
    .action(
      refusable(
        async (given: string[], options: OperateOptions & Narrowing & { all?: boolean }) => {
          if (options.all ? given.length > 0 : given.length === 0 || isNarrowed(options))
            throw new Error(
              'Give either notification ids, or --all with any of --type, --campaign and --reason.',
            );
          const api = await apiFor(options);
          const [ids, what] = options.all
            ? await gather(inStatus(api, ['held'], options))
            : [given];
          if (what && ids.length > 0)
            await confirm(options, `${name === 'approve' ? 'Approve' : 'Cancel'} ${what}?`);
          await forEach(options, ids, async (id) => {
            await api[`${name}Notification`](id);
            return name === 'approve' ? 'approved; the other rules still apply' : 'cancelled';
          });
        },
      ),
    );

export function approvalsCommand(): Command {
  const list = withNarrowing(listCommand('list what is held, newest first'))
    .addHelpText('after', '\nTo read one: postroom preview <notification id>')
    .action(
      refusable(async (options: ListOptions & Narrowing) =>
        showList(options, inStatus(await apiFor(options), ['held'], options), {
          NOTIFICATION: ({ notification_id }) => notification_id,
          TYPE: ({ type }) => type,
          CHANNEL: ({ channel }) => channel,
          TO: ({ address }) => address,
          USER: ({ user_id }) => user_id,
          EVENT: ({ source_event_id }) => source_event_id,
          REASON: ({ reason }) => reason,
          EXPIRES: ({ expires_at }) => when(expires_at),
        }),
      ),
    );
  return new Command('approvals')
    .description('see, approve or cancel held notifications')
    .addCommand(list)
    .addCommand(decide('approve', 'let held notifications go'))
    .addCommand(decide('cancel', 'drop notifications that have not gone'));
}
