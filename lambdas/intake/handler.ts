import type { SQSEvent } from 'aws-lambda';
import { openLedger } from '../ledger/ledger.ts';
import { eachRecord } from '../runtime/batch.ts';
import { loadCatalog } from '../runtime/catalog.ts';
import { env } from '../runtime/environment.ts';
import { handle } from '../runtime/handle.ts';
import { Queue } from '../runtime/queue.ts';
import { takeEvent } from './intake.ts';

const source = new Queue(env('SOURCE_QUEUE'));
const needs = {
  catalog: loadCatalog(),
  ledger: openLedger(env('TABLE')),
  securityLane: env('TRACK') === 'security' ? new Queue(env('SECURITY_LANE_QUEUE')) : undefined,
  rejected: new Queue(env('REJECTED_QUEUE')),
};

export const handler = handle((event: SQSEvent) => eachRecord(event, source, (record) => takeEvent(needs, record.body)));
