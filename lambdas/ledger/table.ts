import { randomBytes } from 'node:crypto';
import { type AttributeValue, DynamoDBClient } from '@aws-sdk/client-dynamodb';
import {
  BatchGetCommand,
  DeleteCommand,
  DynamoDBDocumentClient,
  GetCommand,
  PutCommand,
  QueryCommand,
  type QueryCommandInput,
  ScanCommand,
  type ScanCommandInput,
  TransactWriteCommand,
  UpdateCommand,
  type UpdateCommandInput,
} from '@aws-sdk/lib-dynamodb';
import { unmarshall } from '@aws-sdk/util-dynamodb';
import { chunks, sleep, together } from '../runtime/async.ts';
import { CLIENT_CONFIG } from '../runtime/aws.ts';
import { fault } from '../runtime/log.ts';
import type { Key } from './keys.ts';

/** The format of every row written. A reader refuses a later one rather than misread it. */
export const FORMAT = 1;

export interface Row extends Key {
  v: number;
  /** Epoch seconds. DynamoDB deletes the row days after this, so readers check it themselves. */
  ttl?: number;
  /** Changes with every write of a row that is replaced whole. */
  rev?: string;
}

export type Page<T> = { rows: T[]; next?: Record<string, unknown> };

/** A conditional write either happened, or shows the row that stopped it. */
export type Write<T> = { written: true; row: T } | { written: false; row?: T };

/** A further row to write in the same transaction. `replaces` makes it conditional: on that row, or on there being none. */
export interface Companion {
  row: Key;
  replaces?: Row | null;
}

type Request<Input> = Omit<Input, 'TableName'>;
type WriteError = Error & {
  Item?: Record<string, AttributeValue>;
  CancellationReasons?: { Code?: string; Item?: Record<string, AttributeValue> }[];
};

export const toTtl = (time: number): number => Math.ceil(time / 1000);
export const isLive = (row: Row): boolean => row.ttl === undefined || row.ttl * 1000 > Date.now();

function readable<T extends Row>(item: Record<string, unknown>): T {
  if (Number(item.v) > FORMAT) throw fault('RowFromLaterRelease');
  return item as T;
}

const stamped = <T extends Key>(row: T): T & Row => ({ ...row, v: FORMAT, rev: randomBytes(6).toString('base64url') });

const stillIs = (old: Row | null | undefined): object =>
  old
    ? { ConditionExpression: 'rev = :rev', ExpressionAttributeValues: { ':rev': old.rev } }
    : {
        ConditionExpression: 'attribute_not_exists(pk) OR #ttl <= :now',
        ExpressionAttributeNames: { '#ttl': 'ttl' },
        ExpressionAttributeValues: { ':now': Math.floor(Date.now() / 1000) },
      };

const TRIES = 5;
const pause = (tries: number): Promise<void> => sleep(Math.random() * 25 * 2 ** tries);

/** The SDK retries neither a write that met a transaction, nor a transaction cancelled by a conflict or a throttle. */
async function despiteConflicts<T>(write: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await write();
    } catch (error) {
      const { name, CancellationReasons = [] } = error as WriteError;
      const codes = CancellationReasons.map(({ Code }) => Code);
      const passing =
        name === 'TransactionConflictException' || codes.some((code) => /Conflict|Throttling|Throughput/.test(code ?? ''));
      if (!passing || tries === TRIES) throw error;
      await pause(tries);
    }
  }
}

async function conditionally<T extends Row>(write: () => Promise<T>): Promise<Write<T>> {
  try {
    return { written: true, row: await despiteConflicts(write) };
  } catch (error) {
    const { name, Item, CancellationReasons } = error as WriteError;
    const failure =
      name === 'ConditionalCheckFailedException'
        ? { Item }
        : CancellationReasons?.find(({ Code }) => Code === 'ConditionalCheckFailed');
    if (!failure) throw error;
    return { written: false, row: failure.Item && readable<T>(unmarshall(failure.Item)) };
  }
}

/** DynamoDB as the ledger uses it. Every read of the table itself is consistent. */
export class Table {
  readonly name: string;
  readonly #client = DynamoDBDocumentClient.from(new DynamoDBClient(CLIENT_CONFIG), {
    marshallOptions: { removeUndefinedValues: true },
  });

  constructor(name: string) {
    this.name = name;
  }

  async get<T extends Row>(key: Key): Promise<T | undefined> {
    const { Item } = await this.#client.send(new GetCommand({ TableName: this.name, Key: key, ConsistentRead: true }));
    const row = Item && readable<T>(Item);
    return row && isLive(row) ? row : undefined;
  }

  /** The rows that exist, in the order of their keys. */
  async getAll<T extends Row>(wanted: Key[], { withExpired = false } = {}): Promise<T[]> {
    const found = (await together(chunks(wanted, 100).map((batch) => this.#getBatch<T>(batch)))).flat();
    const byKey = new Map(found.filter((row) => withExpired || isLive(row)).map((row) => [row.pk + row.sk, row]));
    return wanted.flatMap(({ pk, sk }) => byKey.get(pk + sk) ?? []);
  }

  async #getBatch<T extends Row>(batch: Key[]): Promise<T[]> {
    const rows: T[] = [];
    let Keys: Record<string, unknown>[] = batch.map(({ pk, sk }) => ({ pk, sk }));
    for (let tries = 0; Keys.length > 0; tries++) {
      if (tries === TRIES) throw fault('KeysLeftUnprocessed');
      if (tries > 0) await pause(tries);
      const reply = await this.#client.send(
        new BatchGetCommand({ RequestItems: { [this.name]: { Keys, ConsistentRead: true } } }),
      );
      rows.push(...(reply.Responses?.[this.name] ?? []).map(readable<T>));
      Keys = reply.UnprocessedKeys?.[this.name]?.Keys ?? [];
    }
    return rows;
  }

  /** Up to `Limit` rows, expired ones included. A page can end early, so it follows the next. */
  async query<T extends Row>(request: Request<QueryCommandInput> & { Limit: number }): Promise<T[]> {
    const rows: T[] = [];
    let ExclusiveStartKey: Record<string, unknown> | undefined;
    do {
      const page = {
        TableName: this.name,
        ...request,
        ConsistentRead: !request.IndexName,
        Limit: request.Limit - rows.length,
        ExclusiveStartKey,
      };
      const reply = await this.#client.send(new QueryCommand(page));
      rows.push(...(reply.Items ?? []).map(readable<T>));
      ExclusiveStartKey = reply.LastEvaluatedKey;
    } while (ExclusiveStartKey && rows.length < request.Limit);
    return rows;
  }

  partition<T extends Row>(pk: string, limit: number, { newestFirst = false } = {}): Promise<T[]> {
    return this.query<T>({
      KeyConditionExpression: 'pk = :pk',
      ExpressionAttributeValues: { ':pk': pk },
      ScanIndexForward: !newestFirst,
      Limit: limit,
    });
  }

  async scan<T extends Row>(request: Request<ScanCommandInput>): Promise<Page<T>> {
    const reply = await this.#client.send(new ScanCommand({ TableName: this.name, ...request }));
    return { rows: (reply.Items ?? []).map(readable<T>), next: reply.LastEvaluatedKey };
  }

  async put<T extends Key>(row: T): Promise<void> {
    await despiteConflicts(() => this.#client.send(new PutCommand({ TableName: this.name, Item: { ...row, v: FORMAT } })));
  }

  async delete({ pk, sk }: Key): Promise<void> {
    await despiteConflicts(() => this.#client.send(new DeleteCommand({ TableName: this.name, Key: { pk, sk } })));
  }

  /** Replaces a row if it is still the one that was read or, with no `old`, writes it if no live row has its key. */
  async swap<T extends Key>(old: Row | undefined, row: T, companions: Companion[] = []): Promise<Write<T & Row>> {
    const Item = stamped(row);
    const Put = { TableName: this.name, Item, ...stillIs(old), ReturnValuesOnConditionCheckFailure: 'ALL_OLD' as const };
    const others = companions.map(({ row, replaces }) => ({
      Put: { TableName: this.name, Item: stamped(row), ...(replaces !== undefined && stillIs(replaces)) },
    }));
    const write = await conditionally(async () => {
      if (others.length > 0) await this.#client.send(new TransactWriteCommand({ TransactItems: [{ Put }, ...others] }));
      else await this.#client.send(new PutCommand(Put));
      return Item;
    });
    // When a reply is lost the SDK sends the write again, and it fails against its own first try.
    return write.row?.rev === Item.rev ? { written: true, row: Item } : write;
  }

  /** Applies `edit` to the latest row until that sticks. An edit that returns nothing writes nothing. */
  async edit<T extends Key>(
    start: (T & Row) | undefined,
    edit: (row: (T & Row) | undefined) => T | undefined,
  ): Promise<(T & Row) | undefined> {
    let row = start;
    for (let tries = 0; tries < 4 * TRIES; tries++) {
      const next = edit(row);
      if (!next) return row;
      const write = await this.swap(row, next);
      if (write.written) return write.row;
      row = write.row;
    }
    throw fault('RowTooContended');
  }

  /** Sets attributes in place, and gives the row as it then stands. */
  update<T extends Row>(
    key: Key,
    change: { set?: string[]; remove?: string[]; when?: string; values?: Record<string, unknown> },
  ): Promise<Write<T>> {
    const { set = [], remove = [], when, values } = change;
    const UpdateExpression = `SET ${['v = if_not_exists(v, :format)', ...set].join(', ')}${remove.length > 0 ? ` REMOVE ${remove.join(', ')}` : ''}`;
    const names = `${UpdateExpression} ${when}`.match(/#\w+/g);
    const request: UpdateCommandInput = {
      TableName: this.name,
      Key: key,
      UpdateExpression,
      ConditionExpression: when,
      ExpressionAttributeNames: names ? Object.fromEntries(names.map((name) => [name, name.slice(1)])) : undefined,
      ExpressionAttributeValues: { ':format': FORMAT, ...values },
      ReturnValues: 'ALL_NEW',
      ReturnValuesOnConditionCheckFailure: 'ALL_OLD',
    };
    return conditionally(async () => readable<T>((await this.#client.send(new UpdateCommand(request))).Attributes ?? {}));
  }
}
