import type { Context, SQSEvent } from 'aws-lambda';
import { openLedger } from '../ledger/ledger.ts';
import { Queue } from '../queues/queue.ts';
import { reportStuck, Source } from '../queues/source.ts';
import { loadCatalog } from '../runtime/catalog.ts';
import { env } from '../runtime/environment.ts';
import { handle } from '../runtime/handle.ts';
import { metered } from '../runtime/metrics.ts';
import { takeMessage } from './intake.ts';

const source = new Source();
const needs = {
  catalog: loadCatalog(),
  ledger: openLedger(),
  securityLane: source.isSecurity ? new Queue(env('SECURITY_LANE_QUEUE')) : undefined,
  rejected: new Queue(env('REJECTED_QUEUE')),
};

export const handler = handle(
  metered((event: SQSEvent, context: Context) => {
    reportStuck(event);
    return source.workOnEach(event, context, ({ body, attributes }) =>
      takeMessage(needs, body, Number(attributes.SentTimestamp)),
    );
  }),
);
