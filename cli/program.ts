import { Command } from 'commander';
import { isUsableSecret } from '../base/standard-webhooks.ts';
import { parseInstant } from '../base/time.ts';
import type { MailerName } from '../channels/specs.ts';
import { MAILERS } from '../channels/specs.ts';
import { checkCommand } from './commands/check.ts';
import type { DevOptions } from './commands/dev/run.ts';
import { doctorCommand } from './commands/doctor/command.ts';
import { explainCommand } from './commands/explain/command.ts';
import { importCommand } from './commands/import/command.ts';
import { init } from './commands/init.ts';
import { approvalsCommand } from './commands/operate/approvals.ts';
import { campaignsCommand } from './commands/operate/campaigns.ts';
import { deadLettersCommand } from './commands/operate/dead-letters.ts';
import { retryCommand } from './commands/operate/retry.ts';
import { suppressionsCommand } from './commands/operate/suppressions.ts';
import { planCommand } from './commands/plan/command.ts';
import { previewCommand } from './commands/preview/command.ts';
import { sendCommand } from './commands/send/command.ts';
import { consoleCommand } from './console/command.ts';
import { USUAL_CATALOG } from './terminal/catalog-file.ts';
import { demand } from './terminal/options.ts';

const port = (text: string): number =>
  demand(
    /^\d{1,5}$/.test(text) && Number(text) <= 65_535 && Number(text),
    'It must be a port from 0 to 65535.',
  );
const positive = (text: string): number =>
  demand(
    Number(text) > 0 && Number.isFinite(Number(text)) && Number(text),
    'It must be a number above 0.',
  );
const busName = (text: string): string =>
  demand(/^[\w.-]{1,256}$/.test(text) && text, "It must be a bus's name, not its ARN.");
const mailers = (text: string): MailerName[] =>
  text.split(',').map((name) =>
    demand(
      MAILERS.find((known) => known === name.trim().toLowerCase()),
      `It must be some of ${MAILERS.join(',')}.`,
    ),
  );
const instant = (text: string): number =>
  demand(parseInstant(text), 'It must be a time with an offset, such as 2027-03-01T12:00:00Z.');

function secret(text: string, earlier: Record<string, string[]> = {}): Record<string, string[]> {
  const [, name = '', value = ''] = demand(
    /^(events|sendhq|postmark|resend|mailgun|solapi)=(.+)$/.exec(text) ?? undefined,
    'It must be NAME=VALUE, for events, sendhq, postmark, resend, mailgun or solapi.',
  );
  demand(
    name !== 'events' || isUsableSecret(value),
    'The events secret must be whsec_ and then at least 24 bytes in base64.',
  );
  return { ...earlier, [name]: [...(earlier[name] ?? []), value] };
}

const COMMANDS = [
  checkCommand,
  previewCommand,
  planCommand,
  importCommand,
  sendCommand,
  explainCommand,
  doctorCommand,
  consoleCommand,
  campaignsCommand,
  suppressionsCommand,
  approvalsCommand,
  retryCommand,
  deadLettersCommand,
];

export async function run(argv: string[]): Promise<void> {
  const program = new Command('postroom').description(
    'A notification pipeline for your own AWS account',
  );
  program
    .command('init')
    .description('write a starter catalog')
    .option('--catalog <file>', 'where to write it', USUAL_CATALOG)
    .option('--from <address>', 'whom the mail is from', 'Acme <no-reply@example.com>')
    .action(init);
  program
    .command('types')
    .description("write a TypeScript type for the catalog's events")
    .option('--catalog <file>', `a catalog in YAML or JSON (default: ${USUAL_CATALOG})`)
    .option('--out <file>', 'where to write it (default: standard output)')
    .action(async (options: { catalog?: string; out?: string }) =>
      (await import('./commands/types/run.ts')).types(options),
    );
  program
    .command('dev')
    .description('run the real stack on this machine, with no AWS account')
    .option(
      '--catalog <file>',
      `a catalog in YAML or JSON (default: ${USUAL_CATALOG}, or else the example shop)`,
    )
    .option(
      '--bus <name>',
      "take the catalog's events from a bus of this name, as the bus prop does",
      busName,
    )
    .option(
      '--email <providers>',
      `the email providers, in order, from ${MAILERS.join(',')} (default: ses)`,
      mailers,
    )
    .option('--webhook <url>', 'post outcomes to a stand-in at this https address')
    .option('--attachments <directory>', 'serve the files here as the attachments bucket')
    .option('--port <number>', 'the loopback port; 0 takes any free one (default: 4599)', port)
    .option('--now <time>', 'start the clock here, and hold it until it is advanced', instant)
    .option('--data <directory>', 'keep state here, so that it survives a restart')
    .option(
      '--secret <name=value>',
      "set the events secret or a feed's; given twice, the first is the previous value",
      secret,
    )
    .option('--ses-rate <number>', 'mails a second that SES takes', positive, 1000)
    .option('--tour', 'play a short tour of the example shop first')
    .option('--once', 'exit after the tour')
    // Loaded late, because the CDK takes a second and --help should not.
    .action(async (options: DevOptions) => (await import('./commands/dev/run.ts')).dev(options));
  for (const command of COMMANDS) program.addCommand(command());
  await program.parseAsync(argv).catch((error: Error) => program.error(explained(error)));
}

/** The CDK is an optional peer, so that a backend which wants only the client does not install it. */
const explained = ({ message }: Error): string =>
  /^Cannot find module '(aws-cdk-lib|constructs)/.test(message)
    ? 'This command needs the CDK. Run: npm install --save-dev aws-cdk-lib constructs'
    : message;
