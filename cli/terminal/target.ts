import { type Command, Option } from 'commander';
import type { ApiOptions } from '../../client/connection.ts';
import { isLoopback } from '../../client/loopback.ts';
import { OUTPUTS } from '../../core/stack/outputs.ts';

export interface TargetOptions {
  url?: string;
  stack?: string;
  region?: string;
}

/** The Postroom that a command works on. */
export interface Target {
  api: ApiOptions;
  /** For an AWS SDK client. A sandbox is its own endpoint, and needs no credentials. */
  aws: {
    region?: string;
    endpoint?: string;
    credentials?: { accessKeyId: string; secretAccessKey: string };
  };
  /** Known only from a stack's outputs. */
  bus?: string;
}

export const withTarget = (command: Command): Command =>
  command
    .option(
      '--url <url>',
      'a sandbox, such as http://127.0.0.1:4599, or the address of a deployed API',
    )
    .addOption(
      new Option(
        '--stack <name>',
        'a deployed CloudFormation stack; your own AWS credentials are used',
      ).conflicts('url'),
    )
    .option('--region <region>', "the stack's region (default: that of your AWS configuration)");

export async function findTarget({ url, stack, region }: TargetOptions): Promise<Target> {
  if (stack) return fromStack(stack, region);
  if (!url)
    throw new Error(
      'Say which Postroom: --url http://127.0.0.1:4599 for the sandbox, or --stack NAME for a deployed one.',
    );
  if (!/^https?:\/\/[^/]/.test(url) || !URL.canParse(url))
    throw new Error(`--url must begin with http:// or https://; got ${url}`);
  if (!isLoopback(url))
    return {
      api: { url, region },
      aws: { region: region ?? /\.execute-api\.([\w-]+)\./.exec(url)?.[1] },
    };
  const credentials = { accessKeyId: 'sandbox', secretAccessKey: 'sandbox' };
  return { api: { url }, aws: { region: 'us-east-1', endpoint: new URL(url).origin, credentials } };
}

async function fromStack(StackName: string, wanted?: string): Promise<Target> {
  const { CloudFormationClient, DescribeStacksCommand } = await import(
    '@aws-sdk/client-cloudformation'
  );
  const client = new CloudFormationClient({ region: wanted });
  const { Stacks } = await client
    .send(new DescribeStacksCommand({ StackName }))
    .catch((error: Error) => {
      throw new Error(`Cannot read the stack ${StackName}: ${error.message}`);
    });
  const outputs = (description: string): string[] =>
    (Stacks?.[0]?.Outputs ?? []).flatMap(({ Description, OutputValue = '' }) =>
      Description === description ? OutputValue : [],
    );
  const urls = outputs(OUTPUTS.ApiUrl);
  const [url] = urls;
  if (!url)
    throw new Error(
      `The stack ${StackName} has no Postroom. If it is in a nested stack, name that one.`,
    );
  if (urls.length > 1)
    throw new Error(
      `The stack ${StackName} has more than one Postroom. Choose with --url: ${urls.join(' or ')}`,
    );
  const region = await client.config.region();
  return { api: { url, region }, aws: { region }, bus: outputs(OUTPUTS.BusName)[0] };
}

/** Undefined for a deployed API that was named by its address, which does not tell its bus. */
export async function busOf({ bus, aws }: Target): Promise<string | undefined> {
  if (!aws.endpoint) return bus;
  const { Connection } = await import('../../client/connection.ts');
  return (await new Connection({ url: aws.endpoint }).request<{ bus?: string }>('GET', '/_sandbox'))
    .bus;
}
