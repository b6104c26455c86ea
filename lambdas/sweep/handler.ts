import type { Context, ScheduledEvent } from 'aws-lambda';
import type { Class } from '../../core/notification/classes.ts';
import { openLedger } from '../ledger/ledger.ts';
import { audienceOfOutcomes } from '../outcomes/publish.ts';
import { deadLetterQueues } from '../queues/dead-letters.ts';
import { laneQueues } from '../queues/lanes.ts';
import { Queue } from '../queues/queue.ts';
import { env, jsonEnv } from '../runtime/environment.ts';
import { handle } from '../runtime/handle.ts';
import { metered } from '../runtime/metrics.ts';
import { sweep } from './sweep.ts';

const needs = {
  ledger: openLedger(),
  audience: audienceOfOutcomes(),
  queues: laneQueues(),
  events: new Queue(env('EVENTS_QUEUE')),
  deadLetters: deadLetterQueues(),
  beyondSes: jsonEnv<Class[]>('BEYOND_SES'),
  rateShare: Number(env('RATE_SHARE')),
};

export const handler = handle(
  metered((_: ScheduledEvent, context: Context) =>
    sweep(needs, () => context.getRemainingTimeInMillis()),
  ),
);
