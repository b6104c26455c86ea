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

interface Watched {
  ledger: Ledger;
  api: Api;
  intake: Intake;
  relay: Relay;
  sweep: Sweep;
}

/** What the alarms and the dashboard read: the functions' metrics, and those that AWS keeps for nothing. */
export interface StackMetrics {
  own(name: CountName | TimingName, statistic?: string, dimensions?: Dimensions): Metric;
  aws: Record<
    'apiErrors' | 'rejected' | 'streamAge' | 'sweepErrors' | 'bounceRate' | 'complaintRate',
    Metric
  >;
}

const reputation = (rate: string): Metric =>
  new Metric({ namespace: 'AWS/SES', metricName: `Reputation.${rate}`, statistic: 'Average' });

export const metricsOf = ({ ledger, api, intake, relay, sweep }: Watched): StackMetrics => ({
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
});
