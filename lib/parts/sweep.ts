import { Duration } from 'aws-cdk-lib';
import { type IEventBus, Rule, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import { Construct } from 'constructs';
import type { Class } from '../../core/notification/classes.ts';
import type { DeadLetters } from './dead-letters.ts';
import type { Lane } from './lane.ts';
import type { Ledger } from './ledger.ts';
import { Worker } from './worker.ts';

interface SweepProps {
  ledger: Ledger;
  deadLetters: DeadLetters;
  lanes: Record<Class, Lane>;
  bus: IEventBus;
  rateShare: number;
  /** The classes whose mail has another provider. */
  beyondSes: Class[];
}

/**
 * Every minute: wakes what is due or stuck, finishes what was left undone, reads SES's quota, and
 * watches for trouble.
 */
export class Sweep extends Construct {
  readonly worker: Worker;

  constructor(
    scope: Construct,
    id: string,
    { ledger, deadLetters, lanes, bus, rateShare, beyondSes }: SweepProps,
  ) {
    super(scope, id);
    const worker = new Worker(this, 'Worker', { bundle: 'sweep', timeoutSeconds: 55 });
    this.worker = worker;
    // `WebhookLane` sets this, if the stack has one.
    worker.addSetting('WEBHOOK_LANE_QUEUE', undefined);
    worker.addSetting('BEYOND_SES', beyondSes);
    deadLetters.grantCount(worker);
    ledger.grant(worker, ['BatchGetItem', 'Query', 'PutItem', 'UpdateItem', 'DeleteItem']);
    ledger.grantIndexes(worker, ['Query'], ['user', 'address', 'campaign']);
    ledger.grantIndexes(worker, ['Query', 'Scan'], ['due']);
    for (const lane of Object.values(lanes)) {
      worker.sendsTo(lane.queueVariable, lane.queue);
      worker.allow(['sqs:GetQueueAttributes'], [lane.queue.queueArn]);
    }

    worker.publishesOutcomes(bus);
    worker.addEnvironment('RATE_SHARE', String(rateShare));
    worker.allow(['ses:GetAccount'], ['*']);
    worker.acknowledgeWildcard('*', 'ses:GetAccount has no resource-level permissions.');

    // A sweep that fails or is late is not worth running again: the next is a minute away.
    worker.function.configureAsyncInvoke({ retryAttempts: 0, maxEventAge: Duration.minutes(1) });
    new Rule(this, 'Schedule', {
      schedule: Schedule.rate(Duration.minutes(1)),
      targets: [new LambdaFunction(worker.function)],
    });
  }
}
