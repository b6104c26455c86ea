import { Metric } from 'aws-cdk-lib/aws-cloudwatch';
import {
  type CountName,
  type Dimensions,
  METRIC_DIMENSION,
  METRIC_NAMESPACE,
  type TimingName,
} from '../../core/stack/metrics.ts';
import type { Api } from './api.ts';
import type { Intake } from './intake.ts';
import type { Ledger } from './ledger.ts';
import type { Relay } from './relay.ts';
import type { Sweep } from './sweep.ts';

interface MeasuredParts {
  ledger: Ledger;
  api: Api;
  intake: Intake;
  relay: Relay;
  sweep: Sweep;
}

/** What the alarms and the dashboard read: the functions' own metrics, and AWS's free ones. */
export interface StackMetrics {
  own(name: CountName | TimingName, statistic?: string, dimensions?: Dimensions): Metric;
  aws: Record<
    'apiErrors' | 'rejected' | 'streamAge' | 'sweepErrors' | 'bounceRate' | 'complaintRate',
    Metric
  >;
}

const reputation = (rate: string): Metric =>
  new Metric({ namespace: 'AWS/SES', metricName: `Reputation.${rate}`, statistic: 'Average' });

export function metricsOf({ ledger, api, intake, relay, sweep }: MeasuredParts): StackMetrics {
  return {
    own: (metricName, statistic = 'Sum', dimensions = {}) =>
      new Metric({
        namespace: METRIC_NAMESPACE,
        metricName,
        statistic,
        dimensionsMap: { [METRIC_DIMENSION]: ledger.table.tableName, ...dimensions },
      }),
    aws: {
      apiErrors: api.http.metricServerError({ statistic: 'Sum' }),
      rejected: intake.rejected.metricApproximateNumberOfMessagesVisible({ statistic: 'Maximum' }),
      streamAge: relay.worker.function.metric('IteratorAge', { statistic: 'Maximum' }),
      sweepErrors: sweep.worker.function.metricErrors({ statistic: 'Average' }),
      bounceRate: reputation('BounceRate'),
      complaintRate: reputation('ComplaintRate'),
    },
  };
}
