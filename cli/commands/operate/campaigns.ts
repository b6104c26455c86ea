import { Command } from 'commander';
import { when } from '../../../base/words.ts';
import type { Campaign } from '../../../client/api.ts';
import { operation } from '../../terminal/options.ts';
import {
  apiFor,
  confirm,
  type OperateOptions,
  PARTLY,
  show,
  table,
} from '../../terminal/output.ts';
import { type ListOptions, listCommand, showList } from './listing.ts';
import { refusable } from './refusal.ts';

const standing = ({ status, reason }: Campaign): string =>
  reason ? `${status} (${reason})` : status;

function described(campaign: Campaign): string[] {
  const { counts, inputs, reactions } = campaign;
  const { sent, unsubscribed, bounced, complained } = reactions;
  return [
    `${campaign.campaign} is ${standing(campaign)}.`,
    ...(inputs
      ? [
          `It paused itself at ${inputs.seen} in ${inputs.sent} sent, where the limit was a rate of ${inputs.limit}.`,
        ]
      : []),
    `Since it began or was last resumed: ${sent} sent, ${unsubscribed} unsubscribed, ${bounced} bounced, ${complained} complained.`,
    ...table(
      Object.entries(counts).flatMap(([status, count]) =>
        count > 0 ? [[`  ${status}`, `${count}`]] : [],
      ),
    ),
  ];
}

export function campaignsCommand(): Command {
  const list = listCommand('list campaigns, newest first').action(
    refusable(async (options: ListOptions) =>
      showList(options, (await apiFor(options)).listCampaigns(), {
        CAMPAIGN: ({ campaign }) => campaign,
        STATUS: standing,
        BEGAN: ({ created_at }) => when(created_at),
        NOTIFICATIONS: ({ counts }) => Object.values(counts).reduce((sum, count) => sum + count, 0),
        DELIVERED: ({ counts }) => counts.delivered ?? 0,
      }),
    ),
  );
  const command = new Command('campaigns')
    .description('see, pause, resume or cancel a campaign')
    .addCommand(list);

  const one = (name: 'show' | 'pause' | 'resume' | 'cancel', description: string): Command =>
    operation(name, description)
      .argument('<campaign>')
      .addHelpText(
        'after',
        '\nExit status: 0 if done, 2 if there is no such campaign or it was refused, 1 if it could not run.',
      )
      .action(
        refusable(async (id: string, options: OperateOptions) => {
          const api = await apiFor(options);
          // The API lets a campaign be stopped before it begins, so a misspelt name would seem to have worked.
          const known = await api.getCampaign(id);
          if (!known && !(options.yes && name !== 'resume')) {
            const cure =
              name === 'pause' || name === 'cancel'
                ? ' To stop one that has not begun, pass --yes.'
                : '';
            process.exitCode = PARTLY;
            return show(options, null, [`There is no campaign "${id}".${cure}`]);
          }
          if (name === 'cancel')
            await confirm(options, `Cancel all of ${id} that has not gone? This cannot be undone.`);
          const campaign =
            known && name === 'show'
              ? known
              : await api[`${name as 'pause' | 'resume' | 'cancel'}Campaign`](id);
          show(options, campaign, described(campaign));
        }),
      );
  return command
    .addCommand(one('show', 'show its standing and counts'))
    .addCommand(
      one('pause', 'hold back what has not gone').option('--yes', 'even if it has not begun'),
    )
    .addCommand(one('resume', 'let it go on'))
    .addCommand(
      one('cancel', 'drop what has not gone, for good').option(
        '--yes',
        'do not ask, even if it has not begun',
      ),
    );
}
