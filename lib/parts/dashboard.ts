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

const graph = (
  title: string,
  left: Metric[],
  leftAnnotations?: HorizontalAnnotation[],
): GraphWidget =>
  new GraphWidget({ title, left, leftAnnotations, leftYAxis: { min: 0 }, width: 6 });

export function addDashboard(
  scope: Construct,
  id: string,
  { metrics: { own, aws }, alarms, providers }: DashboardProps,
): void {
  const counts = (...names: CountName[]): Metric[] => names.map((name) => own(name));
  const delays = CLASSES.map((klass) =>
    graph(
      `Delay p95, ${klass}`,
      [own('Delay', 'p95', { class: klass })],
      [{ value: DELAY_GOAL_SECONDS[klass], label: 'Goal' }],
    ),
  );
  const outcomes = COUNTS.class.map((name) =>
    graph(
      name,
      CLASSES.map((klass) => own(name, 'Sum', { class: klass }).with({ label: klass })),
    ),
  );
  const calls = providers.map((provider) => {
    const { channel } = providerSpec(provider);
    return graph(
      `Calls: ${channel} by ${provider}`,
      COUNTS.provider.map((name) => own(name, 'Sum', { channel, provider })),
    );
  });
  new Dashboard(scope, id, {
    widgets: [
      // The widget reads the list at synth, so it also shows the alarms of parts that are added later.
      [new AlarmStatusWidget({ title: 'Alarms', alarms: alarms.all, width: 24, height: 4 })],
      delays,
      outcomes,
      calls,
      [
        graph(
          'Bounces and complaints',
          counts('HardBounces', 'SoftBounces', 'Complaints', 'InvalidTokens'),
        ),
        graph("The SES account's reputation", [aws.bounceRate, aws.complaintRate]),
        graph('Opt-outs', counts('Unsubscribes', 'ChannelsTurnedOff')),
        graph('Stopped or put off', counts('Duplicates', 'CapHits', 'QuietHourDeferrals', 'Held')),
      ],
      [
        graph(
          'Outbox lag',
          ['p95', 'p99'].map((label) => own('OutboxLag', label).with({ label })),
        ),
        graph('Stream age', [aws.streamAge]),
        graph('HTTP API', [aws.apiErrors, own('BadSignatures')]),
        graph('Waiting for an operator', [
          own('Unsent'),
          own('DeadLetters', 'Maximum'),
          aws.rejected.with({ label: 'Rejected events' }),
        ]),
      ],
    ],
  });
}
