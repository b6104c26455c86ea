import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Catalog } from '../lib/index.ts';
import { type Sandbox, startSandbox } from '../sandbox/sandbox.ts';
import { synthesize } from '../sandbox/synthesize.ts';
import { playTour, tourStart } from './tour.ts';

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
  if (options.tour && (options.catalog || options.data)) {
    throw new Error(
      'The tour plays the example shop from a clean start. For --catalog or --data, run: npm run -s postroom -- dev',
    );
  }
  if (options.once && !options.tour) throw new Error('--once goes with --tour.');
  const catalog = Catalog.fromFile(options.catalog ?? EXAMPLE);
  const directory = mkdtempSync(join(tmpdir(), 'postroom-stack-'));
  process.once('exit', () => rmSync(directory, { recursive: true, force: true }));
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit());

  const port = options.port ?? (options.once ? 0 : DEFAULT_PORT);
  const sandbox = await startSandbox(synthesize(catalog, directory), {
    port,
    now: options.now ?? (options.tour ? tourStart(Date.now()) : Date.now()),
    running: options.now === undefined,
    dataDirectory: options.data,
    secrets: options.secret,
    ses: { rate: options.sesRate },
    onComplaint: (what) => console.error(`This would be broken on AWS: ${what}`),
  }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EADDRINUSE' ? new Error(`Port ${port} is in use. Choose another with --port.`) : error;
  });

  if (options.tour) await playTour(sandbox.url);
  if (options.once) return sandbox.stop();
  const { clock } = sandbox.cloud.world;
  if (options.now === undefined) await clock.advance(Math.max(0, Date.now() - clock.now));
  console.log(welcome(sandbox, catalog));
  announceMail(sandbox);
}

function welcome({ url, cloud }: Sandbox, { sample }: Catalog): string {
  const detail = { event_id: 'my-first', to: { email: 'you@example.com' }, data: sample.data };
  const entry = {
    EventBusName: cloud.world.resources.outputs.BusName,
    Source: 'my.app',
    DetailType: sample.event,
    Detail: JSON.stringify(detail),
  };
  const quoted = JSON.stringify({ Entries: [entry] }).replaceAll("'", "'\\''");
  return `The sandbox is serving at ${url}. No mail leaves this machine. Ctrl-C stops it.

Send an event of your own:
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
