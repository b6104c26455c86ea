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
  if (!url) {
    throw new Error(
      'Say which Postroom: --url http://127.0.0.1:4599 for the sandbox, ' +
        'or --stack NAME for a deployed one.',
    );
  }
  const isHttpUrl = /^https?:\/\/[^/]/.test(url) && URL.canParse(url);
  if (!isHttpUrl) throw new Error(`--url must begin with http:// or https://; got ${url}`);
  if (!isLoopback(url)) {
    const regionInUrl = /\.execute-api\.([\w-]+)\./.exec(url)?.[1];
    return { api: { url, region }, aws: { region: region ?? regionInUrl } };
  }
  const credentials = { accessKeyId: 'sandbox', secretAccessKey: 'sandbox' };
  return { api: { url }, aws: { region: 'us-east-1', endpoint: new URL(url).origin, credentials } };
}

async function fromStack(stack: string, givenRegion?: string): Promise<Target> {
  const { CloudFormationClient, DescribeStacksCommand } = await import(
    '@aws-sdk/client-cloudformation'
  );
  const client = new CloudFormationClient({ region: givenRegion });
  const describe = new DescribeStacksCommand({ StackName: stack });
  const { Stacks } = await client.send(describe).catch((error: Error) => {
    throw new Error(`Cannot read the stack ${stack}: ${error.message}`);
  });
  const outputs = Stacks?.[0]?.Outputs ?? [];
  const valuesOf = (description: string): string[] =>
    outputs.filter((one) => one.Description === description).map((one) => one.OutputValue ?? '');

  const urls = valuesOf(OUTPUTS.ApiUrl);
  const [url] = urls;
  if (!url) {
    throw new Error(
      `The stack ${stack} has no Postroom. If it is in a nested stack, name that one.`,
    );
  }
  if (urls.length > 1) {
    throw new Error(
      `The stack ${stack} has more than one Postroom. Choose with --url: ${urls.join(' or ')}`,
    );
  }
  const region = await client.config.region();
  return { api: { url, region }, aws: { region }, bus: valuesOf(OUTPUTS.BusName)[0] };
}

/** Undefined for a deployed API that was named by its address, which does not tell its bus. */
export async function busOf({ bus, aws }: Target): Promise<string | undefined> {
  if (!aws.endpoint) return bus;
  const { Connection } = await import('../../client/connection.ts');
  const connection = new Connection({ url: aws.endpoint });
  const sandbox = await connection.request<{ bus?: string }>('GET', '/_sandbox');
  return sandbox.bus;
}
