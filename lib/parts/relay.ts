import { Duration } from 'aws-cdk-lib';
import type { IEventBus } from 'aws-cdk-lib/aws-events';
import { FilterCriteria, FilterRule, StartingPosition } from 'aws-cdk-lib/aws-lambda';
import { DynamoEventSource, SqsDlq } from 'aws-cdk-lib/aws-lambda-event-sources';
import { Construct } from 'constructs';
import type { Class } from '../../core/notification/classes.ts';
import type { Status } from '../../core/notification/model.ts';
import { CAMPAIGN_STATE, HISTORY_PREFIX } from '../../core/stack/table.ts';
import type { DeadLetters } from './dead-letters.ts';
import type { Lane } from './lane.ts';
import type { Ledger } from './ledger.ts';
import { Worker } from './worker.ts';

interface RelayProps {
  ledger: Ledger;
  deadLetters: DeadLetters;
  lanes: Record<Class, Lane>;
  bus: IEventBus;
  outcomes: Status[];
}

/** The writes that relay acts on; Lambda allows five filters. After its first, a transactional mail that goes well matches none. */
const wanted = (outcomes: Status[]): object[] => [
  { status: { S: ['ready', ...outcomes] } },
  { notBefore: { N: FilterRule.exists() }, status: { S: ['deferred'] } },
  { campaignKey: { S: FilterRule.exists() } },
  { class: { S: ['marketing'] } },
  { sk: { S: [CAMPAIGN_STATE, ...FilterRule.beginsWith(HISTORY_PREFIX)] } },
];

/** From the ledger's stream to the lanes, the bus and the campaigns' counts. */
export class Relay extends Construct {
  readonly worker: Worker;

  constructor(
    scope: Construct,
    id: string,
    { ledger, deadLetters, lanes, bus, outcomes }: RelayProps,
  ) {
    super(scope, id);
    const worker = new Worker(this, 'Worker', { bundle: 'relay', seconds: 30 });
    this.worker = worker;
    worker.addSetting('WEBHOOK_LANE_QUEUE', undefined);
    for (const lane of Object.values(lanes)) worker.sendsTo(`${lane.variable}_QUEUE`, lane.queue);

    ledger.open(worker, ['BatchGetItem', 'PutItem', 'UpdateItem', 'DeleteItem']);
    worker.publishesOutcomes(bus);

    const skipped = deadLetters.create(this, 'DeadLetters', 'relay');
    worker.function.addEventSource(
      new DynamoEventSource(ledger.table, {
        startingPosition: StartingPosition.TRIM_HORIZON,
        filters: wanted(outcomes).map((NewImage) =>
          FilterCriteria.filter({ dynamodb: { NewImage } }),
        ),
        batchSize: 400,
        reportBatchItemFailures: true,
        // A record that is given up on loses nothing, whereas one retried for ever would block its shard.
        retryAttempts: 10,
        maxRecordAge: Duration.hours(6),
        onFailure: new SqsDlq(skipped),
      }),
    );
    worker.excuseWildcard('*', 'dynamodb:ListStreams has no resource-level permissions.');
  }
}
