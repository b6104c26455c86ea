import type { DynamoDBStreamEvent } from 'aws-lambda';
import { eventQueues } from '../queues/event-queues.ts';
import { loadCatalog } from '../runtime/catalog.ts';
import { handle } from '../runtime/handle.ts';
import { forward } from './outbox.ts';

const needs = {
  catalog: loadCatalog(),
  queues: eventQueues(),
};

export const handler = handle((event: DynamoDBStreamEvent) => forward(needs, event.Records));
