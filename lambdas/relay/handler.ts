import type { DynamoDBStreamEvent } from 'aws-lambda';
import { handle } from '../runtime/handle.ts';
import { perLane } from '../runtime/lanes.ts';
import { Queue } from '../runtime/queue.ts';
import { relay } from './relay.ts';

const lanes = perLane('QUEUE', (url) => new Queue(url));

export const handler = handle((event: DynamoDBStreamEvent) => relay(lanes, event.Records));
