import { Command, Option } from 'commander';
import { when } from '../../../base/words.ts';
import type { Suppression } from '../../../client/api.ts';
import { operation } from '../../terminal/options.ts';
import { apiFor, confirm, type OperateOptions, PARTLY, show } from '../../terminal/output.ts';
import { EACH_HELP, forEach } from './each.ts';
import { type ListOptions, listCommand, showList } from './listing.ts';
import { refusable } from './refusal.ts';

const cause = ({ reason, about_bulk_mail }: Suppression): string =>
  about_bulk_mail && reason === 'complaint' ? `${reason} about bulk mail` : reason;
const described = (suppression: Suppression): string =>
  `suppressed since ${when(suppression.created_at)} (${cause(suppression)})`;

export function suppressionsCommand(): Command {
  const list = listCommand('list suppressed addresses, newest first').action(
    refusable(async (options: ListOptions) =>
      showList(options, (await apiFor(options)).listSuppressions(), {
        ADDRESS: ({ address }) => address ?? '(erased)',
        REASON: cause,
        SINCE: ({ created_at }) => when(created_at),
      }),
    ),
  );
  const showOne = operation('show', 'say whether an address is suppressed')
    .argument('<address>')
    .addHelpText('after', '\nExit status: 0 if it is, 2 if it is not, 1 if it could not look.')
    .action(
      refusable(async (address: string, options: OperateOptions) => {
        const suppression = await (await apiFor(options)).getSuppression(address);
        show(options, suppression ?? null, [
          `${address} is ${suppression ? described(suppression) : 'not suppressed'}.`,
        ]);
        if (!suppression) process.exitCode = PARTLY;
      }),
    );
  const add = operation('add', 'stop mail to addresses')
    .argument('<addresses...>')
    .addOption(
      new Option('--reason <reason>', 'why')
        .choices(['manual', 'hard_bounce', 'complaint'])
        .default('manual'),
    )
    .addHelpText('after', EACH_HELP)
    .action(
      refusable(
        async (
          addresses: string[],
          options: OperateOptions & { reason: Suppression['reason'] },
        ) => {
          const api = await apiFor(options);
          await forEach(options, addresses, async (address) =>
            described(await api.putSuppression(address, options.reason)),
          );
        },
      ),
    );
  const remove = operation(
    'remove',
    "let mail go to addresses again, and take them off SES's own list",
  )
    .argument('<addresses...>')
    .option('--yes', 'do not ask')
    .addHelpText('after', EACH_HELP)
    .action(
      refusable(async (addresses: string[], options: OperateOptions) => {
        const api = await apiFor(options);
        await confirm(
          options,
          `Let mail go to ${addresses.join(', ')} again? More bounces or complaints can cost you SES.`,
        );
        await forEach(options, addresses, async (address) => {
          const old = await api.getSuppression(address);
          await api.deleteSuppression(address);
          return old
            ? `removed; it was ${described(old)}`
            : "it was not on Postroom's list, and is not on SES's now";
        });
      }),
    );
  const command = new Command('suppressions').description(
    'see, add or remove the addresses that get no mail',
  );
  return command.addCommand(list).addCommand(showOne).addCommand(add).addCommand(remove);
}
