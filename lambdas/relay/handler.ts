import type { DynamoDBStreamEvent } from 'aws-lambda';
import type { Status } from '../../core/notification/model.ts';
import { openLedger } from '../ledger/ledger.ts';
import { audienceOfOutcomes } from '../outcomes/publish.ts';
import { laneQueues } from '../queues/lanes.ts';
import { Queue } from '../queues/queue.ts';
import { env, jsonEnv } from '../runtime/environment.ts';
import { handle } from '../runtime/handle.ts';
import { metered } from '../runtime/metrics.ts';
import { relay } from './relay.ts';

const needs = {
  lanes: laneQueues(),
  events: new Queue(env('EVENTS_QUEUE')),
  ledger: openLedger(),
  audience: audienceOfOutcomes(),
  statuses: jsonEnv<Status[]>('OUTCOMES'),
};

export const handler = handle(metered((event: DynamoDBStreamEvent) => relay(needs, event.Records)));
