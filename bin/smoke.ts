import { readFileSync } from 'node:fs';
import { Command, Option } from 'commander';
import { type Outputs, smoke } from '../cli/commands/smoke.ts';

const program = new Command('npm run smoke --')
  .description(
    "Runs a few journeys through a stack that has the example shop's catalog. It writes only to SES's mailbox simulator.",
  )
  .option(
    '--outputs <file>',
    'what `cdk deploy --outputs-file` wrote; your own AWS credentials are used',
  )
  .addOption(new Option('--url <url>', 'a sandbox whose clock is running').conflicts('outputs'))
  .parse();
const { outputs, url } = program.opts<{ outputs?: string; url?: string }>();

async function find(): Promise<Outputs | undefined> {
  if (url)
    return ((await (await fetch(new URL('/_sandbox', url))).json()) as { outputs: Outputs })
      .outputs;
  if (!outputs)
    return program.error(
      'Say which stack: --outputs FILE for a deployed one, or --url URL for the sandbox.',
    );
  return Object.values<Outputs>(JSON.parse(readFileSync(outputs, 'utf8'))).find(
    (stack) => stack.EventsSecretArn,
  );
}

const stack = await find().catch((error: Error) =>
  program.error(`Cannot read ${url ?? outputs}: ${error.message}`),
);
if (stack) process.exitCode = (await smoke(stack, url !== undefined)) ? 0 : 1;
else program.error(`${url ?? outputs} has no Postroom stack's outputs.`);
