import { Command, InvalidArgumentError } from 'commander';
import { withTarget } from '../terminal/target.ts';
import type { ConsoleOptions } from './run.ts';

function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) {
    throw new InvalidArgumentError('It must be a port from 0 to 65535.');
  }
  return Number(text);
}

export function consoleCommand(): Command {
  return withTarget(new Command('console'))
    .description('serve a web page on this machine, to search, watch and operate a Postroom')
    .option('--port <number>', 'the loopback port (default: any free one)', parsePort)
    .option('--json', 'print the link as JSON')
    .addHelpText(
      'after',
      '\nWhoever has the link acts with your credentials until you stop the command.',
    )
    .action(async (options: ConsoleOptions) => (await import('./run.ts')).runConsole(options));
}
