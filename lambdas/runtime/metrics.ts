// Metrics gather here during an invocation, and leave as one log line for each set of dimensions.

import { Metrics, MetricUnit } from '@aws-lambda-powertools/metrics';
import type { Context } from 'aws-lambda';
import { SECOND } from '../../base/time.ts';
import {
  type CountName,
  type Dimensions,
  METRIC_NAMESPACE,
  type TimingName,
} from '../../core/stack/metrics.ts';
import { env } from './environment.ts';

interface Line {
  dimensions: Dimensions;
  counts: Map<CountName, number>;
  timings: [TimingName, number][];
}

const lines = new Map<string, Line>();

function lineFor(dimensions: Dimensions): Line {
  const key = Object.values(dimensions).join();
  const line = lines.get(key) ?? { dimensions, counts: new Map(), timings: [] };
  lines.set(key, line);
  return line;
}

export function count(name: CountName, dimensions: Dimensions = {}, by = 1): void {
  const { counts } = lineFor(dimensions);
  counts.set(name, (counts.get(name) ?? 0) + by);
}

export function time(name: TimingName, milliseconds: number, dimensions: Dimensions = {}): void {
  // CloudWatch gives no percentiles for a metric that has a negative value.
  const seconds = Math.max(0, milliseconds) / SECOND;
  lineFor(dimensions).timings.push([name, seconds]);
}

/** Kept between invocations, since making one takes longer than using it. */
const publishers = new Map<string, Metrics>();

let serviceName = '';

function publisherFor(key: string, dimensions: Dimensions): Metrics {
  // They are given as default dimensions, since Powertools starts a new line at 100 values and
  // keeps only those when it does.
  const publisher =
    publishers.get(key) ??
    new Metrics({ namespace: METRIC_NAMESPACE, serviceName, defaultDimensions: dimensions });
  publishers.set(key, publisher);
  return publisher;
}

/**
 * `metered` calls this when an invocation ends. If the worker dies first, the counts are lost. So
 * also call it before any step after which a retry would not count the same things again.
 */
export function publishMetrics(): void {
  for (const [key, { dimensions, counts, timings }] of lines) {
    const metrics = publisherFor(key, dimensions);
    for (const [name, value] of counts) metrics.addMetric(name, MetricUnit.Count, value);
    for (const [name, value] of timings) metrics.addMetric(name, MetricUnit.Seconds, value);
    if (metrics.hasStoredMetrics()) metrics.publishStoredMetrics();
  }
  lines.clear();
}

type Flow<Event, Result> = (event: Event, context: Context) => Promise<Result>;

/** Publishes what the flow counted, even if it throws. */
export function metered<Event, Result>(flow: Flow<Event, Result>): Flow<Event, Result> {
  serviceName = env('TABLE');
  return (event, context) => flow(event, context).finally(publishMetrics);
}
