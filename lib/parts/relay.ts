import { Duration } from 'aws-cdk-lib';
import { FilterCriteria, FilterRule, StartingPosition } from 'aws-cdk-lib/aws-lambda';
import { DynamoEventSource, SqsDlq } from 'aws-cdk-lib/aws-lambda-event-sources';
import { Construct } from 'constructs';
import type { Class } from '../../lambdas/contract/classes.ts';
import type { Alarms } from './alarms.ts';
import { deadLetterQueue } from './hop.ts';
import type { Lane } from './lane.ts';
import type { Ledger } from './ledger.ts';
import { Worker } from './worker.ts';

/** From the ledger's stream to the lanes. */
export class Relay extends Construct {
  constructor(
    scope: Construct,
    id: string,
    { ledger, alarms, lanes }: { ledger: Ledger; alarms: Alarms; lanes: Record<Class, Lane> },
  ) {
    super(scope, id);
    const worker = new Worker(this, 'Worker', { bundle: 'relay', seconds: 30 });
    for (const lane of Object.values(lanes)) worker.sendsTo(`${lane.variable}_QUEUE`, lane.queue);

    const skipped = deadLetterQueue(
      this,
      'DeadLetters',
      alarms,
      "Relay skipped some stream records. Sweep sends their mail a few minutes late. See relay's log, then purge this queue.",
    );
    worker.function.addEventSource(
      new DynamoEventSource(ledger.table, {
        startingPosition: StartingPosition.TRIM_HORIZON,
        filters: [FilterCriteria.filter({ dynamodb: { NewImage: { status: { S: FilterRule.isEqual('ready') } } } })],
        batchSize: 200,
        reportBatchItemFailures: true,
        // A record that is given up on is only a hint lost, whereas one retried for ever would block its shard.
        retryAttempts: 10,
        maxRecordAge: Duration.hours(6),
        onFailure: new SqsDlq(skipped),
      }),
    );
    worker.excuseWildcard('*', 'dynamodb:ListStreams has no resource-level permissions.');
  }
}
