import { Alarm, ComparisonOperator, type IMetric, Metric, TreatMissingData } from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import { Construct } from 'constructs';
import { METRIC_DIMENSION, METRIC_NAMESPACE, type MetricName } from '../../lambdas/contract/metrics.ts';
import type { Ledger } from './ledger.ts';

const SENDING_TROUBLE: Record<MetricName, string> = {
  Throttled: 'SES is throttling. Mail is delayed, not lost. If other senders share the account, lower sesRateShare.',
  SendingPaused:
    'SES refuses to send: the account is paused, or an identity, permission or configuration set is wrong. Mail waits until it expires.',
  DailyQuotaSpent: "Mail is waiting for room in SES's daily quota. Ask AWS to raise it.",
  LaneFailing: 'Five calls to SES in a row failed, so a lane is making one trial call every 10 seconds. Its other mail waits.',
};

export class Alarms extends Construct {
  readonly #topic?: ITopic;

  constructor(scope: Construct, id: string, { topic, ledger }: { topic?: ITopic; ledger: Ledger }) {
    super(scope, id);
    this.#topic = topic;
    const dimensionsMap = { [METRIC_DIMENSION]: ledger.table.tableName };
    for (const [metricName, meaning] of Object.entries(SENDING_TROUBLE)) {
      this.watch(
        this,
        metricName,
        new Metric({ namespace: METRIC_NAMESPACE, metricName, dimensionsMap, statistic: 'Sum' }),
        meaning,
      );
    }
  }

  /** Fires when the metric reaches `threshold` in one period. */
  watch(scope: Construct, id: string, metric: IMetric, meaning: string, threshold = 1): void {
    const alarm = new Alarm(scope, id, {
      metric,
      threshold,
      evaluationPeriods: 1,
      comparisonOperator: ComparisonOperator.GREATER_THAN_OR_EQUAL_TO_THRESHOLD,
      treatMissingData: TreatMissingData.NOT_BREACHING,
      alarmDescription: meaning,
    });
    if (this.#topic) alarm.addAlarmAction(new SnsAction(this.#topic));
  }
}
