import type { Context, SQSEvent } from 'aws-lambda';
import type { Lane, LaneMessage } from '../../core/notification/lanes.ts';
import { mostWaitsInQueue } from '../../core/sending/waits.ts';
import type { ProviderSettings } from '../../core/stack/providers.ts';
import { openLedger } from '../ledger/ledger.ts';
import { Queue } from '../queues/queue.ts';
import { receivesOf, Source } from '../queues/source.ts';
import { loadCatalog } from '../runtime/catalog.ts';
import { env, setting } from '../runtime/environment.ts';
import { handle } from '../runtime/handle.ts';
import { metered } from '../runtime/metrics.ts';
import { SigningSecret } from '../runtime/secret.ts';
import { openAdapter } from './adapters.ts';
import { attachmentsIn } from './attachments.ts';
import { Batch } from './batch.ts';
import { deliver } from './deliver.ts';
import type { Work } from './work.ts';

const lane = env('LANE') as Lane;
const source = new Source();
const ledger = openLedger();
const receiptQueues = Object.fromEntries(
  Object.entries(setting<Record<string, string>>('RECEIPT_QUEUES')).map(([track, url]) => [
    track,
    new Queue(url),
  ]),
);
const needs = {
  lane,
  ledger,
  catalog: loadCatalog(),
  providers: new Map(
    setting<ProviderSettings[]>('PROVIDERS').map((one) => [one.kind, openAdapter(one, ledger)]),
  ),
  hooks: setting<Work['hooks']>('HOOKS'),
  readAttachments: attachmentsIn(setting<string | undefined>('ATTACHMENTS_BUCKET')),
  links: { base: env('LINK_BASE'), secret: new SigningSecret(env('LINKS_SECRET')) },
};

export const handler = handle(
  metered(async (event: SQSEvent, context: Context) => {
    const batch = new Batch(ledger, lane, [...needs.providers.keys()], receiptQueues);
    const timeLeft = (): number => context.getRemainingTimeInMillis();
    const response = await source.each(event, context, async (record) => {
      const { id }: LaneMessage = JSON.parse(record.body);
      // A message that sat out a wait on the webhook lane would hold up its whole group.
      const canWaitInQueue = lane !== 'webhook' && receivesOf(record) <= mostWaitsInQueue(lane);
      return deliver({ ...needs, batch, timeLeft, canWaitInQueue }, id);
    });
    await batch.close();
    return response;
  }),
);
