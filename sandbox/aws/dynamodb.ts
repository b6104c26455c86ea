import { hash } from 'node:crypto';
import type { Json } from '../template.ts';
import type { World } from '../world.ts';
import { type Action, checkKey, type Item, rehearse, validate } from './dynalite.ts';
import { Table } from './dynamodb-table.ts';
import { type Authorize, AwsError, Invalid, type Operations } from './protocol.ts';

const TOKEN_LIFE = 10 * 60_000;
const TRANSACTION_BYTES = 4 * 1024 * 1024;

/** The IAM action and dynalite's name for each kind of step in a transaction. A check is rehearsed as a delete. */
const STEPS: Record<string, [string, Action]> = {
  Put: ['PutItem', 'putItem'],
  Update: ['UpdateItem', 'updateItem'],
  Delete: ['DeleteItem', 'deleteItem'],
  ConditionCheck: ['ConditionCheckItem', 'deleteItem'],
};

interface Rehearsal {
  id: string;
  reply?: Json;
  /** Set when the condition failed. */
  failure?: { Item?: Item };
  /** Set when the write cannot be made. */
  invalid?: Invalid;
  bytes?: number;
  /** Never throws, or a transaction could stop halfway. */
  commit(): void;
}

function cancellation(steps: Rehearsal[]): AwsError {
  const CancellationReasons = steps.map(({ failure, invalid }) => {
    if (invalid) return { Code: 'ValidationError', Message: invalid.message };
    return failure
      ? { Code: 'ConditionalCheckFailed', Message: 'The conditional request failed', ...failure }
      : { Code: 'None' };
  });
  const invalid = steps.find((step) => step.invalid)?.invalid;
  return invalid
    ? new Invalid(
        'TransactionCanceledException',
        `Transaction cancelled: ${invalid.message}`,
        400,
        { CancellationReasons },
      )
    : new AwsError('TransactionCanceledException', 'Transaction cancelled', 400, {
        CancellationReasons,
      });
}

export class DynamoDb {
  readonly tables: Table[];
  readonly #world: World;
  /** A digest of the transaction that each token was used for. */
  readonly #tokens = new Map<string, string>();

  constructor(world: World) {
    this.#world = world;
    this.tables = world.resources
      .all('DynamoDB::Table')
      .map((resource) => new Table(world, resource));
  }

  #open({ TableName, IndexName }: Json, authorize: Authorize, action: string): Table {
    const table = this.tables.find(({ resource }) => resource.ref === TableName);
    if (!table) throw new Invalid('ResourceNotFoundException', 'Requested resource not found');
    authorize(`dynamodb:${action}`, table.resource.arn + (IndexName ? `/index/${IndexName}` : ''));
    return table;
  }

  #rehearse(input: Json, authorize: Authorize, [iamAction, action]: [string, Action]): Rehearsal {
    const table = this.#open(input, authorize, iamAction);
    const request = validate(action, input);
    const key: Item = request.Key ?? request.Item;
    const current = table.get(key);
    const id = input.TableName + table.idOf(key);
    try {
      const { reply, next } = rehearse(action, request, table.resource.props, current);
      return {
        id,
        reply,
        bytes: next ? table.admit(next) : 0,
        commit: () =>
          next !== undefined &&
          iamAction !== 'ConditionCheckItem' &&
          table.write(key, next ?? undefined),
      };
    } catch (error) {
      if (!(error instanceof AwsError)) throw error;
      if (error instanceof Invalid) return { id, invalid: error, commit: () => {} };
      return {
        id,
        failure: {
          Item: input.ReturnValuesOnConditionCheckFailure === 'ALL_OLD' ? current : undefined,
        },
        commit: () => {},
      };
    }
  }

  #single(iamAction: string, action: Action): Operations[string] {
    return (input, authorize) => {
      const { reply, failure, invalid, commit } = this.#rehearse(input, authorize, [
        iamAction,
        action,
      ]);
      if (invalid) throw invalid;
      if (failure)
        throw new AwsError(
          'ConditionalCheckFailedException',
          'The conditional request failed',
          400,
          failure,
        );
      commit();
      return reply;
    };
  }

  readonly operations: Operations = {
    GetItem: this.#single('GetItem', 'getItem'),
    PutItem: this.#single('PutItem', 'putItem'),
    UpdateItem: this.#single('UpdateItem', 'updateItem'),
    DeleteItem: this.#single('DeleteItem', 'deleteItem'),

    Query: (input, authorize) => {
      const request = validate('query', input);
      return this.#open(input, authorize, 'Query').index(request).query(request);
    },

    Scan: (input, authorize) => {
      const request = validate('scan', input);
      return this.#open(input, authorize, 'Scan').index(request).scan(request);
    },

    BatchGetItem: (input, authorize) => {
      const reply = { Responses: {} as Json, UnprocessedKeys: {} as Json };
      for (const [TableName, wanted] of Object.entries<Json>(
        validate('batchGetItem', input).RequestItems,
      )) {
        const table = this.#open({ TableName }, authorize, 'BatchGetItem');
        const keys: Item[] = wanted.Keys;
        for (const key of keys) checkKey(key, table.resource.props);
        const left = keys.slice(1).filter(() => this.#world.weather.entryFails('dynamodb'));
        if (left.length > 0)
          reply.UnprocessedKeys[TableName] = { ...input.RequestItems[TableName], Keys: left };
        // DynamoDB promises no order, so the sandbox does not keep it.
        reply.Responses[TableName] = keys
          .flatMap((key) => (left.includes(key) ? [] : (table.get(key) ?? [])))
          .reverse();
      }
      return reply;
    },

    TransactWriteItems: ({ TransactItems = [], ClientRequestToken: token }, authorize) => {
      if (TransactItems.length === 0 || TransactItems.length > 100)
        throw new Invalid('ValidationException', 'A transaction must have from 1 to 100 items');
      const digest = hash('md5', JSON.stringify(TransactItems));
      const steps: Rehearsal[] = TransactItems.map((item: Json) => {
        const [kind = '', input] = Object.entries<Json>(item)[0] ?? [];
        const step = STEPS[kind];
        if (!step)
          throw new Invalid(
            'ValidationException',
            'TransactItems can only contain one of Check, Put, Update or Delete',
          );
        return this.#rehearse(input, authorize, step);
      });
      if (new Set(steps.map(({ id }) => id)).size < steps.length)
        throw new Invalid(
          'ValidationException',
          'Transaction request cannot include multiple operations on one item',
        );
      if (steps.reduce((sum, { bytes = 0 }) => sum + bytes, 0) > TRANSACTION_BYTES)
        throw new Invalid('ValidationException', 'Transaction request cannot be larger than 4 MB');
      if (this.#tokens.get(token) === digest) return {};
      if (this.#tokens.has(token))
        throw new Invalid(
          'IdempotentParameterMismatchException',
          'The token was already used for another transaction',
        );
      if (steps.some(({ failure, invalid }) => failure || invalid)) throw cancellation(steps);
      for (const { commit } of steps) commit();
      if (token) {
        this.#tokens.set(token, digest);
        this.#world.clock.after(TOKEN_LIFE, () => this.#tokens.delete(token));
      }
      return {};
    },
  };
}
