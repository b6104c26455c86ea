import { randomBytes } from 'node:crypto';
import {
  type AttributeValue,
  BatchGetItemCommand,
  DeleteItemCommand,
  DynamoDBClient,
  PutItemCommand,
  QueryCommand,
  type QueryCommandInput,
  ScanCommand,
  type ScanCommandInput,
  TransactWriteItemsCommand,
  UpdateItemCommand,
  type UpdateItemCommandInput,
} from '@aws-sdk/client-dynamodb';
import { marshall, unmarshall } from '@aws-sdk/util-dynamodb';
import { batchCalls, chunks, sleep, together } from '../../base/async.ts';
import { fault, passingFault } from '../../base/fault.ts';
import { CLIENT_CONFIG } from '../runtime/aws.ts';
import type { Key } from './keys.ts';

/** The format of every row written. A reader refuses a later one rather than misread it. */
const FORMAT = 1;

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
  /** Then nothing is written there, and the transaction only needs the row not to exist. */
  mustBeAbsent?: true;
}

type Item = Record<string, AttributeValue>;
type Values = { ExpressionAttributeValues?: object; ExclusiveStartKey?: object };
type Request<Input> = Omit<Input, 'TableName' | keyof Values> & Values;
type WriteError = Error & { Item?: Item; CancellationReasons?: { Code?: string; Item?: Item }[] };

export const toTtl = (time: number): number => Math.ceil(time / 1000);
export const isLive = (row: Row): boolean => row.ttl === undefined || row.ttl * 1000 > Date.now();

const toItem = (values: object): Item => marshall(values, { removeUndefinedValues: true });

const withItems = <Input extends Values>(
  request: Input,
): Omit<Input, keyof Values> & Partial<Record<keyof Values, Item>> => ({
  ...request,
  ExpressionAttributeValues:
    request.ExpressionAttributeValues && toItem(request.ExpressionAttributeValues),
  ExclusiveStartKey: request.ExclusiveStartKey && toItem(request.ExclusiveStartKey),
});

function readable<T extends Row>(item: Item): T {
  if (Number(item.v?.N) > FORMAT) throw fault('RowFromLaterRelease');
  return unmarshall(item) as T;
}

export const newRev = (): string => randomBytes(6).toString('base64url');

const stamped = <T extends Key>(row: T): T & Row => ({ ...row, v: FORMAT, rev: newRev() });

function stillIs(old: Row | null | undefined): object {
  if (old?.rev)
    return {
      ConditionExpression: 'rev = :rev',
      ExpressionAttributeValues: toItem({ ':rev': old.rev }),
    };
  // It has only ever been put, or updated in place.
  if (old) return { ConditionExpression: 'attribute_exists(pk) AND attribute_not_exists(rev)' };
  return {
    ConditionExpression: 'attribute_not_exists(pk) OR #ttl <= :now',
    ExpressionAttributeNames: { '#ttl': 'ttl' },
    ExpressionAttributeValues: toItem({ ':now': Math.floor(Date.now() / 1000) }),
  };
}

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
        name === 'TransactionConflictException' ||
        codes.some((code) => /Conflict|Throttling|Throughput/.test(code ?? ''));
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
    return { written: false, row: failure.Item && readable<T>(failure.Item) };
  }
}

/** DynamoDB as the ledger uses it. Every read of the table itself is consistent. */
export class Table {
  readonly name: string;
  // Not the document client, which cannot keep its middleware between calls.
  readonly #client = new DynamoDBClient(CLIENT_CONFIG);

  /** Reads that are asked for at one moment share a call. */
  readonly #read = batchCalls(async (asks: Key[][]): Promise<Item[][]> => {
    const distinct = [...new Map(asks.flat().map((key) => [key.pk + key.sk, key])).values()];
    const found = (
      await together(chunks(distinct, 100).map((batch) => this.#getBatch(batch)))
    ).flat();
    const byKey = new Map(found.map((item) => [`${item.pk?.S}${item.sk?.S}`, item]));
    return asks.map((wanted) =>
      wanted.map(({ pk, sk }) => byKey.get(pk + sk)).filter((item) => item !== undefined),
    );
  });

  constructor(name: string) {
    this.name = name;
  }

  async get<T extends Row>(key: Key): Promise<T | undefined> {
    return (await this.getAll<T>([key]))[0];
  }

  /** The rows that exist, in the order of their keys. */
  async getAll<T extends Row>(wanted: Key[], { withExpired = false } = {}): Promise<T[]> {
    return ((await this.#read(wanted)) ?? [])
      .map(readable<T>)
      .filter((row) => withExpired || isLive(row));
  }

  async #getBatch(batch: Key[]): Promise<Item[]> {
    const items: Item[] = [];
    let Keys = batch.map(({ pk, sk }) => toItem({ pk, sk }));
    for (let tries = 0; Keys.length > 0; tries++) {
      if (tries === TRIES) throw passingFault('KeysLeftUnprocessed');
      if (tries > 0) await pause(tries);
      const reply = await this.#client.send(
        new BatchGetItemCommand({ RequestItems: { [this.name]: { Keys, ConsistentRead: true } } }),
      );
      items.push(...(reply.Responses?.[this.name] ?? []));
      Keys = reply.UnprocessedKeys?.[this.name]?.Keys ?? [];
    }
    return items;
  }

  /** Up to `Limit` rows, expired ones included. A page can end early, so it follows the next. */
  async query<T extends Row>(
    request: Request<QueryCommandInput> & { Limit: number },
  ): Promise<T[]> {
    const rows: T[] = [];
    let ExclusiveStartKey: Item | undefined;
    do {
      const page = {
        TableName: this.name,
        ...withItems(request),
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
    const reply = await this.#client.send(
      new ScanCommand({ TableName: this.name, ...withItems(request) }),
    );
    return {
      rows: (reply.Items ?? []).map(readable<T>),
      next: reply.LastEvaluatedKey && unmarshall(reply.LastEvaluatedKey),
    };
  }

  async put<T extends Key>(row: T): Promise<void> {
    await despiteConflicts(() =>
      this.#client.send(
        new PutItemCommand({ TableName: this.name, Item: toItem({ ...row, v: FORMAT }) }),
      ),
    );
  }

  async delete({ pk, sk }: Key): Promise<void> {
    await despiteConflicts(() =>
      this.#client.send(new DeleteItemCommand({ TableName: this.name, Key: toItem({ pk, sk }) })),
    );
  }

  async deleteIfUnchanged(old: Row): Promise<void> {
    const request = {
      TableName: this.name,
      Key: toItem({ pk: old.pk, sk: old.sk }),
      ...stillIs(old),
    };
    await conditionally(() => this.#client.send(new DeleteItemCommand(request)).then(() => old));
  }

  /** Replaces a row if it is still the one that was read or, with no `old`, writes it if no live row has its key. */
  async swap<T extends Key>(
    old: Row | undefined,
    row: T,
    companions: Companion[] = [],
  ): Promise<Write<T & Row>> {
    const next = stamped(row);
    const Put = {
      TableName: this.name,
      Item: toItem(next),
      ...stillIs(old),
      ReturnValuesOnConditionCheckFailure: 'ALL_OLD' as const,
    };
    const others = companions.map(({ row, replaces, mustBeAbsent }) =>
      mustBeAbsent
        ? {
            ConditionCheck: {
              TableName: this.name,
              Key: toItem(row),
              ConditionExpression: 'attribute_not_exists(pk)',
            },
          }
        : {
            Put: {
              TableName: this.name,
              Item: toItem(stamped(row)),
              ...(replaces !== undefined && stillIs(replaces)),
            },
          },
    );
    const write = await conditionally(async () => {
      if (others.length > 0)
        await this.#client.send(
          new TransactWriteItemsCommand({ TransactItems: [{ Put }, ...others] }),
        );
      else await this.#client.send(new PutItemCommand(Put));
      return next;
    });
    // When a reply is lost the SDK sends the write again, and it fails against its own first try.
    return write.row?.rev === next.rev ? { written: true, row: next } : write;
  }

  /** Applies `edit` to the latest row until that sticks. An edit that returns nothing writes nothing. `companions` are unconditional. */
  async edit<T extends Key>(
    start: (T & Row) | undefined,
    edit: (row: (T & Row) | undefined) => T | undefined,
    companions?: (old: (T & Row) | undefined, next: T) => Companion[],
  ): Promise<(T & Row) | undefined> {
    let row = start;
    for (let tries = 0; tries < 4 * TRIES; tries++) {
      const next = edit(row);
      if (!next) return row;
      const write = await this.swap(row, next, companions?.(row, next));
      if (write.written) return write.row;
      row = write.row;
    }
    throw passingFault('RowTooContended');
  }

  /** Sets attributes in place, and gives the row as it then stands. */
  update<T extends Row>(
    key: Key,
    change: { set?: string[]; remove?: string[]; when?: string; values?: Record<string, unknown> },
  ): Promise<Write<T>> {
    const { set = [], remove = [], when, values } = change;
    const UpdateExpression = `SET ${['v = if_not_exists(v, :format)', ...set].join(', ')}${remove.length > 0 ? ` REMOVE ${remove.join(', ')}` : ''}`;
    const names = `${UpdateExpression} ${when}`.match(/#\w+/g);
    const request: UpdateItemCommandInput = {
      TableName: this.name,
      Key: toItem(key),
      UpdateExpression,
      ConditionExpression: when,
      ExpressionAttributeNames: names
        ? Object.fromEntries(names.map((name) => [name, name.slice(1)]))
        : undefined,
      ExpressionAttributeValues: toItem({ ':format': FORMAT, ...values }),
      ReturnValues: 'ALL_NEW',
      ReturnValuesOnConditionCheckFailure: 'ALL_OLD',
    };
    return conditionally(async () =>
      readable<T>((await this.#client.send(new UpdateItemCommand(request))).Attributes ?? {}),
    );
  }
}
