import { readFileSync } from 'node:fs';
import { Command, Option } from 'commander';
import { type Outputs, smoke } from '../cli/commands/smoke.ts';

const program = new Command('npm run smoke --')
  .description(
    "Runs a few journeys through a stack that has the example shop's catalog. " +
      "It writes only to SES's mailbox simulator.",
  )
  .option(
    '--outputs <file>',
    'what `cdk deploy --outputs-file` wrote; your own AWS credentials are used',
  )
  .addOption(new Option('--url <url>', 'a sandbox whose clock is running').conflicts('outputs'))
  .parse();
const { outputs, url } = program.opts<{ outputs?: string; url?: string }>();

async function readOutputs(): Promise<Outputs | undefined> {
  if (url) {
    const response = await fetch(new URL('/_sandbox', url));
    const sandbox = (await response.json()) as { outputs: Outputs };
    return sandbox.outputs;
  }
  if (!outputs) {
    return program.error(
      'Say which stack: --outputs FILE for a deployed one, or --url URL for the sandbox.',
    );
  }
  const stacks = Object.values<Outputs>(JSON.parse(readFileSync(outputs, 'utf8')));
  return stacks.find((stack) => stack.EventsSecretArn);
}

const stack = await readOutputs().catch((error: Error) =>
  program.error(`Cannot read ${url ?? outputs}: ${error.message}`),
);
if (stack) {
  const isSandbox = url !== undefined;
  const hasPassed = await smoke(stack, isSandbox);
  process.exitCode = hasPassed ? 0 : 1;
} else {
  program.error(`${url ?? outputs} has no Postroom stack's outputs.`);
}
