import type { DynamoDBStreamEvent } from 'aws-lambda';
import { openLedger } from '../ledger/ledger.ts';
import { env } from '../runtime/environment.ts';
import { handle } from '../runtime/handle.ts';
import { perLane } from '../runtime/lanes.ts';
import { Queue } from '../runtime/queue.ts';
import { relay } from './relay.ts';

const needs = {
  lanes: perLane('QUEUE', (url) => new Queue(url)),
  ledger: openLedger(env('TABLE')),
  outcomes: { bus: env('BUS'), statuses: JSON.parse(env('OUTCOMES')) },
};

export const handler = handle((event: DynamoDBStreamEvent) => relay(needs, event.Records));
