import { RemovalPolicy } from 'aws-cdk-lib';
import {
  AttributeType,
  BillingMode,
  ProjectionType,
  StreamViewType,
  Table,
} from 'aws-cdk-lib/aws-dynamodb';
import { Construct } from 'constructs';
import type { Status } from '../../core/notification/model.ts';
import { INDEXES, type IndexName } from '../../core/stack/table.ts';
import type { Worker } from './worker.ts';

type Action =
  | 'BatchGetItem'
  | 'Query'
  | 'Scan'
  | 'PutItem'
  | 'UpdateItem'
  | 'DeleteItem'
  | 'ConditionCheckItem';

/** The DynamoDB table, and each function's access to it. */
export class Ledger extends Construct {
  readonly table: Table;
  readonly #outcomes: Status[];

  /**
   * `outcomes` are the statuses that the stack announces. A function that writes one of them also
   * writes that an outcome is owed, so `grant` passes the list on.
   */
  constructor(scope: Construct, id: string, outcomes: Status[]) {
    super(scope, id);
    this.#outcomes = outcomes;
    // DynamoDB encrypts every table at rest, with its own key unless told otherwise.
    this.table = new Table(this, 'Table', {
      partitionKey: { name: 'pk', type: AttributeType.STRING },
      sortKey: { name: 'sk', type: AttributeType.STRING },
      billingMode: BillingMode.PAY_PER_REQUEST,
      timeToLiveAttribute: 'ttl',
      stream: StreamViewType.NEW_AND_OLD_IMAGES,
      pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
      removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
    });
    for (const [indexName, [partition, sort]] of Object.entries(INDEXES)) {
      this.table.addGlobalSecondaryIndex({
        indexName,
        partitionKey: { name: partition, type: AttributeType.STRING },
        sortKey: {
          name: sort,
          type: sort === 'wakeAt' ? AttributeType.NUMBER : AttributeType.STRING,
        },
        projectionType: ProjectionType.KEYS_ONLY,
      });
    }
  }

  /** Tells a function the table's name, and allows it these calls and no others. */
  grant(worker: Worker, actions: Action[]): void {
    worker.addEnvironment('TABLE', this.table.tableName);
    worker.addSetting('OUTCOMES', this.#outcomes);
    worker.allow(
      actions.map((action) => `dynamodb:${action}`),
      [this.table.tableArn],
    );
  }

  grantIndexes(worker: Worker, actions: ('Query' | 'Scan')[], indexes: IndexName[]): void {
    worker.allow(
      actions.map((action) => `dynamodb:${action}`),
      indexes.map((index) => `${this.table.tableArn}/index/${index}`),
    );
  }
}
