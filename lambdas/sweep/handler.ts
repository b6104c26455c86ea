import type { Context, ScheduledEvent } from 'aws-lambda';
import { openLedger } from '../ledger/ledger.ts';
import { env } from '../runtime/environment.ts';
import { handle } from '../runtime/handle.ts';
import { perLane } from '../runtime/lanes.ts';
import { Queue } from '../runtime/queue.ts';
import { sweep } from './sweep.ts';

const needs = {
  ledger: openLedger(env('TABLE')),
  queues: perLane('QUEUE', (url) => new Queue(url)),
  configurationSets: perLane('CONFIGURATION_SET', String),
  probeFrom: env('PROBE_FROM'),
  rateShare: Number(env('RATE_SHARE')),
};

export const handler = handle((_: ScheduledEvent, context: Context) => sweep(needs, () => context.getRemainingTimeInMillis()));
