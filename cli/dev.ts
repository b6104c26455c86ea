import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Catalog } from '../lib/index.ts';
import { type Sandbox, startSandbox } from '../sandbox/sandbox.ts';
import { synthesize } from '../sandbox/synthesize.ts';
import { playTour } from './tour.ts';

export interface DevOptions {
  catalog?: string;
  port?: number;
  now?: number;
  data?: string;
  secret?: Record<string, string[]>;
  sesRate: number;
  tour?: boolean;
  once?: boolean;
}

const EXAMPLE = join(import.meta.dirname, '..', 'example', 'catalog.yaml');
const DEFAULT_PORT = 4599;

export async function dev(options: DevOptions): Promise<void> {
  if (options.tour && options.catalog)
    throw new Error('The tour plays the example shop. To run your own catalog: npm run -s postroom -- dev --catalog FILE');
  if (options.once && !options.tour) throw new Error('--once goes with --tour.');
  const catalog = Catalog.fromFile(options.catalog ?? EXAMPLE);
  const directory = mkdtempSync(join(tmpdir(), 'postroom-stack-'));
  process.once('exit', () => rmSync(directory, { recursive: true, force: true }));
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit());

  const port = options.port ?? (options.once ? 0 : DEFAULT_PORT);
  const sandbox = await startSandbox(synthesize(catalog, directory), {
    port,
    now: options.now,
    dataDirectory: options.data,
    secrets: options.secret,
    ses: { rate: options.sesRate },
    onComplaint: (what) => console.error(`This would be broken on AWS: ${what}`),
  }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EADDRINUSE' ? new Error(`Port ${port} is in use. Choose another with --port.`) : error;
  });

  if (options.tour) await playTour(sandbox.url);
  if (options.once) return sandbox.stop();
  console.log(welcome(sandbox, options.catalog ? catalog.compiled.types[0]?.event : undefined));
  announceMail(sandbox);
}

function welcome({ url, cloud }: Sandbox, ownEvent: string | undefined): string {
  const detail = { event_id: 'my-first', to: { email: 'you@example.com' }, data: ownEvent ? {} : { order_id: 'A1' } };
  const entry = {
    EventBusName: cloud.world.resources.outputs.BusName,
    Source: 'my.app',
    DetailType: ownEvent ?? 'order.paid',
    Detail: JSON.stringify(detail),
  };
  const quoted = JSON.stringify({ Entries: [entry] }).replaceAll("'", "'\\''");
  return `The sandbox is serving at ${url}. No mail leaves this machine. Ctrl-C stops it.

Send an event of your own${ownEvent ? ', with the data that its templates need' : ''}:
  curl ${url} -H 'X-Amz-Target: AWSEvents.PutEvents' \\
    -d '${quoted}'

Then read the mail, and the evidence:
  curl ${url}/_sandbox/sent
  curl ${url}/v1/events/my-first
`;
}

function announceMail({ cloud }: Sandbox): void {
  cloud.ses.onAccepted = ({ to, subject }): void => console.log(`SES accepted a mail to ${to}: ${JSON.stringify(subject)}`);
}
