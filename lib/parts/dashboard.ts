import {
  AlarmStatusWidget,
  Dashboard,
  GraphWidget,
  type HorizontalAnnotation,
  type Metric,
} from 'aws-cdk-lib/aws-cloudwatch';
import type { Construct } from 'constructs';
import { providerSpec } from '../../channels/specs.ts';
import { CLASSES } from '../../core/notification/classes.ts';
import { COUNTS, type CountName, DELAY_GOAL_SECONDS } from '../../core/stack/metrics.ts';
import type { Alarms } from './alarms.ts';
import type { StackMetrics } from './metrics.ts';

interface DashboardProps {
  metrics: StackMetrics;
  alarms: Alarms;
  providers: string[];
}

function graph(
  title: string,
  left: Metric[],
  leftAnnotations?: HorizontalAnnotation[],
): GraphWidget {
  return new GraphWidget({ title, left, leftAnnotations, leftYAxis: { min: 0 }, width: 6 });
}

export function addDashboard(scope: Construct, id: string, props: DashboardProps): void {
  const { metrics, alarms, providers } = props;
  new Dashboard(scope, id, {
    widgets: [
      // The widget reads the list at synth, so it also shows alarms that are added later.
      [new AlarmStatusWidget({ title: 'Alarms', alarms: alarms.all, width: 24, height: 4 })],
      delayRow(metrics),
      countsByClassRow(metrics),
      callsRow(metrics, providers),
      recipientsRow(metrics),
      healthRow(metrics),
    ],
  });
}

function delayRow({ own }: StackMetrics): GraphWidget[] {
  return CLASSES.map((klass) => {
    const delay = own('Delay', 'p95', { class: klass });
    const goal = { value: DELAY_GOAL_SECONDS[klass], label: 'Goal' };
    return graph(`Delay p95, ${klass}`, [delay], [goal]);
  });
}

function countsByClassRow({ own }: StackMetrics): GraphWidget[] {
  return COUNTS.class.map((name) => {
    const lines = CLASSES.map((klass) => own(name, 'Sum', { class: klass }).with({ label: klass }));
    return graph(name, lines);
  });
}

function callsRow({ own }: StackMetrics, providers: string[]): GraphWidget[] {
  return providers.map((provider) => {
    const { channel } = providerSpec(provider);
    const lines = COUNTS.provider.map((name) => own(name, 'Sum', { channel, provider }));
    return graph(`Calls: ${channel} by ${provider}`, lines);
  });
}

function recipientsRow({ own, aws }: StackMetrics): GraphWidget[] {
  const counts = (...names: CountName[]): Metric[] => names.map((name) => own(name));
  const bounces = counts('HardBounces', 'SoftBounces', 'Complaints', 'InvalidTokens');
  return [
    graph('Bounces and complaints', bounces),
    graph("The SES account's reputation", [aws.bounceRate, aws.complaintRate]),
    graph('Opt-outs', counts('Unsubscribes', 'ChannelsTurnedOff')),
    graph('Stopped or put off', counts('Duplicates', 'CapHits', 'QuietHourDeferrals', 'Held')),
  ];
}

function healthRow({ own, aws }: StackMetrics): GraphWidget[] {
  const outboxLag = ['p95', 'p99'].map((label) => own('OutboxLag', label).with({ label }));
  return [
    graph('Outbox lag', outboxLag),
    graph('Stream age', [aws.streamAge]),
    graph('HTTP API', [aws.apiErrors, own('BadSignatures')]),
    graph('Waiting for an operator', [
      own('Unsent'),
      own('DeadLetters', 'Maximum'),
      aws.rejected.with({ label: 'Rejected events' }),
    ]),
  ];
}
