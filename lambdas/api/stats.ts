import {
  CloudWatchClient,
  type MetricDataQuery,
  paginateGetMetricData,
} from '@aws-sdk/client-cloudwatch';
import { HOUR, iso, MINUTE, SECOND } from '../../base/time.ts';
import { CLASSES, type Class } from '../../core/notification/classes.ts';
import {
  COUNTS,
  DELAY_GOAL_SECONDS,
  METRIC_DIMENSION,
  METRIC_NAMESPACE,
} from '../../core/stack/metrics.ts';
import { CLIENT_CONFIG } from '../runtime/aws.ts';
import type { ApiAnswer } from './answer.ts';

// A read of 90 days is slower than the calls that the usual timeout is for.
const client = new CloudWatchClient({
  requestHandler: { ...CLIENT_CONFIG.requestHandler, requestTimeout: 7 * SECOND },
});

const MOST_PERIODS = 96;
const NAMES = [...COUNTS.class, 'Delay'] as const;
type Name = (typeof NAMES)[number];

/** Past 63 days CloudWatch keeps only whole hours, so long periods are made of those. */
const periodFor = (span: number): number =>
  [1, 5, 15, 30]
    .map((minutes) => minutes * MINUTE)
    .find((period) => span / period <= MOST_PERIODS) ??
  Math.ceil(span / MOST_PERIODS / HOUR) * HOUR;

const idOf = (klass: Class, name: Name): string => `${klass}_${name}`;

const queryFor = (service: string, klass: Class, name: Name, period: number): MetricDataQuery => ({
  Id: idOf(klass, name),
  MetricStat: {
    Metric: {
      Namespace: METRIC_NAMESPACE,
      MetricName: name,
      Dimensions: [
        { Name: METRIC_DIMENSION, Value: service },
        { Name: 'class', Value: klass },
      ],
    },
    Period: period / SECOND,
    Stat: name === 'Delay' ? 'p95' : 'Sum',
  },
});

export const getStats: ApiAnswer<'getStats'> = async ({ ledger }, { query }) => {
  const span = query.hours * HOUR;
  const period = periodFor(span);
  const length = Math.ceil(span / period);
  const end = (Math.floor(Date.now() / period) + 1) * period;
  const start = end - length * period;

  const MetricDataQueries = CLASSES.flatMap((klass) =>
    NAMES.map((name) => queryFor(ledger.deployment, klass, name, period)),
  );
  const found = new Map<string, number | undefined>();
  const pages = paginateGetMetricData(
    { client },
    { MetricDataQueries, StartTime: new Date(start), EndTime: new Date(end) },
  );
  for await (const { MetricDataResults = [] } of pages) {
    for (const { Id, Timestamps = [], Values = [] } of MetricDataResults)
      for (const [index, time] of Timestamps.entries())
        found.set(`${Id} ${Math.floor((time.getTime() - start) / period)}`, Values[index]);
  }

  const points = <T>(klass: Class, name: Name, missing: T): (number | T)[] =>
    Array.from({ length }, (_, index) => found.get(`${idOf(klass, name)} ${index}`) ?? missing);
  return {
    period_seconds: period / SECOND,
    times: Array.from({ length }, (_, index) => iso(start + index * period)),
    classes: CLASSES.map((klass) => ({
      class: klass,
      sent: points(klass, 'Sent', 0),
      skipped: points(klass, 'Skipped', 0),
      failed: points(klass, 'Failed', 0),
      bounced: points(klass, 'Bounced', 0),
      delay_p95_seconds: points(klass, 'Delay', null),
      delay_goal_seconds: DELAY_GOAL_SECONDS[klass],
    })),
  };
};
