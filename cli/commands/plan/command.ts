import { Command, Option } from 'commander';
import { DAY } from '../../../base/time.ts';
import { countOption, durationOption } from '../../terminal/options.ts';
import { withTarget } from '../../terminal/target.ts';
import type { PlanOptions } from './run.ts';

const HELP = `
Example:
  postroom plan --catalog notifications/catalog.yaml --stack Shop --since 3d

It only reads. Exit status: 0 if it made a plan, whatever would change; 2 if the catalog has faults
or --limit cut the evidence short; 1 if it could not run.`;

function sinceOption(): Option {
  const option = new Option('--since <duration>', 'how far back to replay');
  return option.argParser(durationOption).default(7 * DAY, '7d');
}

export const planCommand = (): Command =>
  withTarget(new Command('plan'))
    .description(
      'replay recent evidence under a changed catalog, and show what would have gone otherwise',
    )
    .requiredOption('--catalog <file>', 'the changed catalog')
    .addOption(sinceOption())
    .option('--limit <number>', 'the most notifications to read, of any age', countOption, 50_000)
    .option('--json', 'print the plan as JSON, with every id')
    .addHelpText('after', HELP)
    .action(async (options: PlanOptions) => (await import('./run.ts')).runPlan(options));
