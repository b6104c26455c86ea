import { Command } from 'commander';
import { withTarget } from '../../terminal/target.ts';
import type { SendOptions } from './run.ts';

const HELP = [
  '',
  'The columns user_id, email, phone, name, time_zone and locale are the recipient; ' +
    'any others are its data.',
  'Every row is checked before anything is sent. ' +
    'Running it again sends only to those whom the campaign has not reached.',
  '',
  'Example:',
  '  postroom send --stack Shop --type spring_sale --to people.csv ' +
    '--campaign spring-2027 --dry-run',
  '',
  'Exit status: 0 if every row was good, 2 if some were bad and the rest went, 1 if it stopped.',
].join('\n');

export const sendCommand = (): Command =>
  withTarget(new Command('send'))
    .description('send one type to everyone in a file, once each')
    .requiredOption('--type <type>', 'a type in the deployed catalog')
    .requiredOption('--to <file>', 'CSV with a header, or JSON Lines')
    .requiredOption(
      '--campaign <id>',
      'names this sending; a person gets the type once in a campaign',
    )
    .option('--data <file>', "a JSON object of data for everyone; a row's own values win")
    .option('--bus <name>', "the stack's bus, for a deployed API named by --url")
    .option('--dry-run', 'check every row, show a sample and send nothing')
    .option('--yes', 'do not ask')
    .option('--json', 'print the summary as JSON')
    .addHelpText('after', HELP)
    .action(async (options: SendOptions) => (await import('./run.ts')).runSend(options));
