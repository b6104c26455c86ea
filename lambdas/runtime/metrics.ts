import { Metrics, MetricUnit } from '@aws-lambda-powertools/metrics';
import { METRIC_NAMESPACE, type MetricName } from '../contract/metrics.ts';
import { env } from './environment.ts';

export function count(name: MetricName): void {
  new Metrics({ namespace: METRIC_NAMESPACE, serviceName: env('TABLE'), singleMetric: true }).addMetric(
    name,
    MetricUnit.Count,
    1,
  );
}
