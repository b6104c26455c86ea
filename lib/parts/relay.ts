import { Duration } from 'aws-cdk-lib';
import type { IEventBus } from 'aws-cdk-lib/aws-events';
import { FilterCriteria, FilterRule, StartingPosition } from 'aws-cdk-lib/aws-lambda';
import { DynamoEventSource, SqsDlq } from 'aws-cdk-lib/aws-lambda-event-sources';
import { Construct } from 'constructs';
import type { Class } from '../../core/notification/classes.ts';
import type { Status } from '../../core/notification/model.ts';
import { CAMPAIGN_STATE, FAN_OUT_PREFIX, HISTORY_PREFIX } from '../../core/stack/table.ts';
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

/**
 * The writes that relay acts on. Lambda takes five filters at most. After its first write, a
 * transactional mail that goes well matches none.
 */
function streamFilters(outcomes: Status[]): Record<string, unknown>[] {
  const rows = [
    // It needs a hint, or makes an outcome.
    { status: { S: ['ready', ...outcomes] } },
    // It is scheduled, and needs a hint if its wait is short.
    { notBefore: { N: FilterRule.exists() }, status: { S: ['deferred'] } },
    // These two are counted.
    { campaignKey: { S: FilterRule.exists() } },
    { class: { S: ['marketing'] } },
    // A campaign's state or a change of preferences may make an outcome. A fan-out needs a hint.
    {
      sk: {
        S: [CAMPAIGN_STATE, ...[HISTORY_PREFIX, FAN_OUT_PREFIX].flatMap(FilterRule.beginsWith)],
      },
    },
  ];
  return rows.map((NewImage) => FilterCriteria.filter({ dynamodb: { NewImage } }));
}

/** From the ledger's stream to the lanes, the bus and the campaigns' counts. */
export class Relay extends Construct {
  readonly worker: Worker;

  constructor(
    scope: Construct,
    id: string,
    { ledger, deadLetters, lanes, bus, outcomes }: RelayProps,
  ) {
    super(scope, id);
    const worker = new Worker(this, 'Worker', { bundle: 'relay', timeoutSeconds: 30 });
    this.worker = worker;
    // `WebhookLane` sets this, if the stack has one.
    worker.addSetting('WEBHOOK_LANE_QUEUE', undefined);
    for (const lane of Object.values(lanes)) worker.sendsTo(lane.queueVariable, lane.queue);

    ledger.grant(worker, ['BatchGetItem', 'PutItem', 'UpdateItem', 'DeleteItem']);
    worker.publishesOutcomes(bus);

    const deadLetterQueue = deadLetters.create(this, 'DeadLetters', 'relay');
    worker.function.addEventSource(
      new DynamoEventSource(ledger.table, {
        startingPosition: StartingPosition.TRIM_HORIZON,
        filters: streamFilters(outcomes),
        batchSize: 400,
        reportBatchItemFailures: true,
        // Giving up on a record loses nothing, whereas endless retries would block its shard.
        retryAttempts: 10,
        maxRecordAge: Duration.hours(6),
        onFailure: new SqsDlq(deadLetterQueue),
      }),
    );
    worker.acknowledgeWildcard('*', 'dynamodb:ListStreams has no resource-level permissions.');
  }
}
