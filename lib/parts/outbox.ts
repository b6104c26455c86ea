import { Duration, Stack } from 'aws-cdk-lib';
import { CfnGlobalTable, CfnTable, type ITable } from 'aws-cdk-lib/aws-dynamodb';
import { FilterCriteria, FilterRule, StartingPosition } from 'aws-cdk-lib/aws-lambda';
import { DynamoEventSource, SqsDlq } from 'aws-cdk-lib/aws-lambda-event-sources';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import { BLIND_VIEWS, OUTBOX_ATTRIBUTE } from '../../core/events/outbox.ts';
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

const [text, bytes] = [{ S: FilterRule.exists() }, { B: FilterRule.exists() }];

/**
 * Any write that leaves the attribute in the item, so a replaced item counts and a delete does not. All but the first are
 * mistakes, let in to be rejected. They are listed one by one because `exists` works only on a leaf.
 */
const SHAPES = [text, bytes, { M: { event_type: text } }, { M: { event_id: text } }];

/** Synth cannot see an imported table's view type, so the records of a wrong one are let in, to raise the alarm. Lambda takes five filters. */
const WANTED = [
  ...SHAPES.map((shape) => ({ NewImage: { [OUTBOX_ATTRIBUTE]: shape } })),
  { StreamViewType: BLIND_VIEWS },
];

function checkStream(table: ITable): void {
  const refuse = (cause: string): never => {
    throw new Error(`addOutbox cannot read the table ${table.node.path}: ${cause}`);
  };
  const resource = table.node.defaultChild;
  if (resource instanceof CfnTable || resource instanceof CfnGlobalTable) {
    // A TableV2 has a stream ARN whether or not it has a stream.
    const stream = Stack.of(table).resolve(resource.streamSpecification);
    const cure = `Set its ${resource instanceof CfnTable ? 'stream' : 'dynamoStream'} to StreamViewType.NEW_IMAGE or NEW_AND_OLD_IMAGES`;
    if (!stream) refuse(`it has no stream. ${cure}`);
    if (BLIND_VIEWS.includes(stream.streamViewType))
      refuse(`its stream is ${stream.streamViewType}, which leaves out the new item. ${cure}`);
  }
  if (!table.tableStreamArn)
    refuse('it has no stream ARN. Import it with fromTableAttributes, and give tableStreamArn');
}

/** From the streams of the app's tables to intake's queues. One function serves them all. */
export class Outbox extends Construct {
  readonly #worker: Worker;
  readonly #skipped: IQueue;
  readonly #streams = new Set<string>();

  constructor(scope: Construct, id: string, { catalog, alarms, deadLetters, intake }: OutboxProps) {
    super(scope, id);
    this.#worker = new Worker(this, 'Worker', { bundle: 'outbox', seconds: 30, catalog });
    intake.hears(this.#worker);
    this.#worker.excuseWildcard('*', 'dynamodb:ListStreams has no resource-level permissions.');
    this.#skipped = deadLetters.create(this, 'DeadLetters', 'outbox');
    alarms.watch('OutboxBehind', {
      metric: this.#worker.function.metric('IteratorAge', { statistic: 'Maximum' }),
      atLeast: Duration.minutes(5).toMilliseconds(),
      meaning:
        'An outbox is five minutes behind its table. After 22 hours, items must be replayed by hand.',
    });
  }

  read(table: ITable): void {
    checkStream(table);
    const stream = JSON.stringify(
      Stack.of(table).resolve([table.stack.node.path, table.tableStreamArn]),
    );
    if (this.#streams.has(stream))
      throw new Error(`The table ${table.node.path} is already an outbox`);
    this.#streams.add(stream);
    this.#worker.function.addEventSource(
      new DynamoEventSource(table, {
        startingPosition: StartingPosition.TRIM_HORIZON,
        filters: WANTED.map((dynamodb) => FilterCriteria.filter({ dynamodb })),
        batchSize: 100,
        reportBatchItemFailures: true,
        // Nothing else would send these events, so retries are not counted. They end just before the stream forgets, with an alarm.
        maxRecordAge: Duration.hours(22),
        onFailure: new SqsDlq(this.#skipped),
      }),
    );
  }
}
