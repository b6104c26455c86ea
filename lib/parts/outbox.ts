import { Duration, Stack } from 'aws-cdk-lib';
import { CfnGlobalTable, CfnTable, type ITable } from 'aws-cdk-lib/aws-dynamodb';
import { FilterCriteria, FilterRule, StartingPosition } from 'aws-cdk-lib/aws-lambda';
import { DynamoEventSource, SqsDlq } from 'aws-cdk-lib/aws-lambda-event-sources';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import { OUTBOX_ATTRIBUTE, VIEWS_WITHOUT_NEW_IMAGE } from '../../core/events/outbox.ts';
import type { Alarms } from './alarms.ts';
import type { DeadLetters } from './dead-letters.ts';
import type { Intake } from './intake.ts';
import { Worker } from './worker.ts';

export interface OutboxProps {
  catalog: CompiledCatalog;
  alarms: Alarms;
  deadLetters: DeadLetters;
  intake: Intake;
}

const ANY_STRING = { S: FilterRule.exists() };
const ANY_BYTES = { B: FilterRule.exists() };

/**
 * What the outbox attribute may hold. Only a string is right: the rest are mistakes, let in so that
 * they are rejected. They are listed one by one because `exists` works only on a leaf.
 */
const ATTRIBUTE_SHAPES = [
  ANY_STRING,
  ANY_BYTES,
  { M: { event_type: ANY_STRING } },
  { M: { event_id: ANY_STRING } },
];

/** Lambda takes five filters at most. */
const STREAM_FILTERS = [
  // Any write that leaves the attribute in the item: a replacement counts, and a delete does not.
  ...ATTRIBUTE_SHAPES.map((shape) => ({ NewImage: { [OUTBOX_ATTRIBUTE]: shape } })),
  // Synth cannot see an imported table's view type, so the records of a wrong one are let in, to
  // raise the alarm.
  { StreamViewType: VIEWS_WITHOUT_NEW_IMAGE },
];

function checkStream(table: ITable): void {
  const unreadable = (cause: string): Error =>
    new Error(`addOutbox cannot read the table ${table.node.path}: ${cause}`);
  const resource = table.node.defaultChild;
  if (resource instanceof CfnTable || resource instanceof CfnGlobalTable) {
    // A TableV2 has a stream ARN whether or not it has a stream.
    const stream = Stack.of(table).resolve(resource.streamSpecification);
    const property = resource instanceof CfnTable ? 'stream' : 'dynamoStream';
    const cure = `Set its ${property} to StreamViewType.NEW_IMAGE or NEW_AND_OLD_IMAGES`;
    if (!stream) throw unreadable(`it has no stream. ${cure}`);
    const view = stream.streamViewType;
    if (VIEWS_WITHOUT_NEW_IMAGE.includes(view)) {
      throw unreadable(`its stream is ${view}, which leaves out the new item. ${cure}`);
    }
  }
  if (!table.tableStreamArn) {
    throw unreadable(
      'it has no stream ARN. Import it with fromTableAttributes, and give tableStreamArn',
    );
  }
}

/** From the streams of the app's tables to intake's queues. One function serves them all. */
export class Outbox extends Construct {
  readonly #worker: Worker;
  readonly #deadLetterQueue: IQueue;
  readonly #streams = new Set<string>();

  constructor(scope: Construct, id: string, { catalog, alarms, deadLetters, intake }: OutboxProps) {
    super(scope, id);
    this.#worker = new Worker(this, 'Worker', { bundle: 'outbox', timeoutSeconds: 30, catalog });
    intake.grantSendEvents(this.#worker);
    this.#worker.acknowledgeWildcard(
      '*',
      'dynamodb:ListStreams has no resource-level permissions.',
    );
    this.#deadLetterQueue = deadLetters.create(this, 'DeadLetters', 'outbox');
    alarms.add('OutboxBehind', {
      metric: this.#worker.function.metric('IteratorAge', { statistic: 'Maximum' }),
      atLeast: Duration.minutes(5).toMilliseconds(),
      meaning:
        'An outbox is five minutes behind its table. ' +
        'After 22 hours, items must be replayed by hand.',
    });
  }

  addTable(table: ITable): void {
    checkStream(table);
    const resolved = Stack.of(table).resolve([table.stack.node.path, table.tableStreamArn]);
    const stream = JSON.stringify(resolved);
    if (this.#streams.has(stream)) {
      throw new Error(`The table ${table.node.path} is already an outbox`);
    }
    this.#streams.add(stream);
    this.#worker.function.addEventSource(
      new DynamoEventSource(table, {
        startingPosition: StartingPosition.TRIM_HORIZON,
        filters: STREAM_FILTERS.map((dynamodb) => FilterCriteria.filter({ dynamodb })),
        batchSize: 100,
        reportBatchItemFailures: true,
        // Nothing else would send these events, so the number of retries has no limit. They end,
        // with an alarm, just before the stream drops the record at 24 hours.
        maxRecordAge: Duration.hours(22),
        onFailure: new SqsDlq(this.#deadLetterQueue),
      }),
    );
  }
}
