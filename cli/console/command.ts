import { Command } from 'commander';
import { portOption } from '../terminal/options.ts';
import { withTarget } from '../terminal/target.ts';
import type { ConsoleOptions } from './run.ts';

export function consoleCommand(): Command {
  return withTarget(new Command('console'))
    .description('serve a web page on this machine, to search, watch and operate a Postroom')
    .option('--port <number>', 'the loopback port (default: any free one)', portOption)
    .option('--json', 'print the link as JSON')
    .addHelpText(
      'after',
      '\nWhoever has the link acts with your credentials until you stop the command.',
    )
    .action(async (options: ConsoleOptions) => (await import('./run.ts')).runConsole(options));
}
