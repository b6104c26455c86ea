import { Command } from 'commander';
import { timeInWords } from '../../../base/words.ts';
import type { Api } from '../../../client/api.ts';
import { operation } from '../../terminal/options.ts';
import { apiFor, confirm, type OperateOptions } from '../../terminal/output.ts';
import { actOnEach, EACH_HELP } from './each.ts';
import { collectIds, type Filters, hasFilters, inStatus, withFilters } from './filters.ts';
import { type ListOptions, listCommand, showList } from './listing.ts';
import { refusable } from './refusal.ts';

type Action = 'approve' | 'cancel';
type ActionOptions = OperateOptions & Filters & { all?: boolean };

export function approvalsCommand(): Command {
  const list = withFilters(listCommand('list what is held, newest first'))
    .addHelpText('after', '\nTo read one: postroom preview <notification id>')
    .action(refusable(listHeld));
  return new Command('approvals')
    .description('see, approve or cancel held notifications')
    .addCommand(list)
    .addCommand(actionCommand('approve', 'let held notifications go'))
    .addCommand(actionCommand('cancel', 'drop notifications that have not gone'));
}

function actionCommand(action: Action, description: string): Command {
  const example = `\nExample: postroom approvals ${action} --all --type refund --stack Shop`;
  return withFilters(operation(action, description))
    .argument('[ids...]', 'notification ids')
    .option('--all', 'all that are held, or all of them that the other options leave')
    .option('--yes', 'do not ask')
    .addHelpText('after', example + EACH_HELP)
    .action(refusable((ids: string[], options: ActionOptions) => act(action, ids, options)));
}

async function listHeld(options: ListOptions & Filters): Promise<void> {
  const api = await apiFor(options);
  await showList(options, inStatus(api, ['held'], options), {
    NOTIFICATION: ({ notification_id }) => notification_id,
    TYPE: ({ type }) => type,
    CHANNEL: ({ channel }) => channel,
    TO: ({ address }) => address,
    USER: ({ user_id }) => user_id,
    TENANT: ({ tenant }) => tenant,
    EVENT: ({ source_event_id }) => source_event_id,
    REASON: ({ reason }) => reason,
    EXPIRES: ({ expires_at }) => timeInWords(expires_at),
  });
}

async function act(action: Action, given: string[], options: ActionOptions): Promise<void> {
  const hasIds = given.length > 0;
  const isWellFormed = options.all ? !hasIds : hasIds && !hasFilters(options);
  if (!isWellFormed) {
    throw new Error(
      'Give either notification ids, ' +
        'or --all with any of --type, --tenant, --campaign and --reason.',
    );
  }
  const api = await apiFor(options);
  const ids = options.all ? await confirmAllHeld(api, action, options) : given;
  await actOnEach(options, ids, async (id) => {
    if (action === 'approve') {
      await api.approveNotification(id);
      return 'approved; the other rules still apply';
    }
    await api.cancelNotification(id);
    return 'cancelled';
  });
}

/** Their ids, once the operator has agreed. */
async function confirmAllHeld(api: Api, action: Action, options: ActionOptions): Promise<string[]> {
  const { ids, summary } = await collectIds(inStatus(api, ['held'], options));
  const verb = action === 'approve' ? 'Approve' : 'Cancel';
  if (ids.length > 0) await confirm(options, `${verb} ${summary}?`);
  return ids;
}
