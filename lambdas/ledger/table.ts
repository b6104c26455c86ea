// The ledger's only caller of DynamoDB. It knows nothing of what the rows mean.
//
// Workers race for rows, and nothing is locked. A worker reads a row, works out the next one, and
// writes it with `swap`, which fails if another has replaced that row in between.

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
  type TransactWriteItem,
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

const MOST_TRIES = 5;
/** When many writers edit one row, each try has only one winner. */
const MOST_EDIT_TRIES = 20;
/** BatchGetItem's limit. */
const MOST_KEYS_IN_A_CALL = 100;

export interface Row extends Key {
  v: number;
  /** Epoch seconds. DynamoDB deletes the row days after this, so readers check it themselves. */
  ttl?: number;
  /** Random, and new each time the row is replaced whole. It shows whether the row has changed. */
  rev?: string;
}

export type Page<T> = { rows: T[]; next?: Record<string, unknown> };

/**
 * A conditional write either happened, or shows the row that stopped it. It shows none if that row
 * is gone, or if it was a companion's condition that failed.
 */
export type Write<T> = { written: true; row: T } | { written: false; row?: T };

/** A further row to write in the same transaction. */
export interface Companion {
  row: Key;
  /** The row that must still be there, or null if there must be none. Without it, any will do. */
  replaces?: Row | null;
  /** Nothing is written at this key. The transaction fails if a row exists there. */
  mustBeAbsent?: true;
  /** The row at this key is deleted. */
  deletes?: true;
}

/** The parts of DynamoDB's expressions. `#name` stands for the attribute `name`. */
export interface Update {
  set?: string[];
  remove?: string[];
  when?: string;
  values?: Record<string, unknown>;
}

interface Range {
  after?: string;
  newestFirst?: boolean;
}

type Item = Record<string, AttributeValue>;
/** The parts of a request that callers give as plain values, and not in DynamoDB's typed form. */
type Values = { ExpressionAttributeValues?: object; ExclusiveStartKey?: object };
type Request<Input> = Omit<Input, 'TableName' | keyof Values> & Values;
type WriteError = Error & { Item?: Item; CancellationReasons?: { Code?: string; Item?: Item }[] };

export const toTtl = (time: number): number => Math.ceil(time / 1000);
export const isLive = (row: Row): boolean => row.ttl === undefined || row.ttl * 1000 > Date.now();

const toItem = (values: object): Item => marshall(values, { removeUndefinedValues: true });

function fromItem<T extends Row>(item: Item): T {
  if (Number(item.v?.N) > FORMAT) throw fault('RowFromLaterRelease');
  return unmarshall(item) as T;
}

/** The request, with its plain values in DynamoDB's typed form. */
function marshalled<Input extends Values>(
  request: Input,
): Omit<Input, keyof Values> & Partial<Record<keyof Values, Item>> {
  const { ExpressionAttributeValues, ExclusiveStartKey } = request;
  return {
    ...request,
    ExpressionAttributeValues: ExpressionAttributeValues && toItem(ExpressionAttributeValues),
    ExclusiveStartKey: ExclusiveStartKey && toItem(ExclusiveStartKey),
  };
}

export const newRev = (): string => randomBytes(6).toString('base64url');

const withNewRev = <T extends Key>(row: T): T & Row => ({ ...row, v: FORMAT, rev: newRev() });

/** The condition that the row is still `old` or, with no `old`, that no live row has its key. */
function ifUnchanged(old: Row | null | undefined): object {
  if (old?.rev) {
    return {
      ConditionExpression: 'rev = :rev',
      ExpressionAttributeValues: toItem({ ':rev': old.rev }),
    };
  }
  // `put` and `update` give a row no `rev`. If it has one by now, someone has replaced it.
  if (old) return { ConditionExpression: 'attribute_exists(pk) AND attribute_not_exists(rev)' };
  return {
    ConditionExpression: 'attribute_not_exists(pk) OR #ttl <= :now',
    ExpressionAttributeNames: { '#ttl': 'ttl' },
    ExpressionAttributeValues: toItem({ ':now': Math.floor(Date.now() / 1000) }),
  };
}

/** Maps each `#name` in the expressions to `name`. */
function attributeNamesIn(expressions: string): Record<string, string> | undefined {
  const placeholders = expressions.match(/#\w+/g);
  if (!placeholders) return undefined;
  return Object.fromEntries(placeholders.map((placeholder) => [placeholder, placeholder.slice(1)]));
}

const backOff = (tries: number): Promise<void> => sleep(Math.random() * 25 * 2 ** tries);

/**
 * The SDK retries most passing faults, but not these two: a write to a row that is in someone's
 * transaction, and a transaction that was cancelled by a conflict or a throttle.
 */
function needsOurRetry({ name, CancellationReasons = [] }: WriteError): boolean {
  if (name === 'TransactionConflictException') return true;
  return CancellationReasons.some(({ Code }) => /Conflict|Throttling|Throughput/.test(Code ?? ''));
}

async function retryingConflicts<T>(write: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await write();
    } catch (error) {
      if (!needsOurRetry(error as WriteError) || tries === MOST_TRIES) throw error;
      await backOff(tries);
    }
  }
}

/** A single write and a transaction report a failed condition in different ways. */
function failedConditionIn(error: WriteError): { Item?: Item } | undefined {
  if (error.name === 'ConditionalCheckFailedException') return error;
  return error.CancellationReasons?.find(({ Code }) => Code === 'ConditionalCheckFailed');
}

/** Makes a failed condition a result, where the SDK throws. */
async function conditionally<T extends Row | undefined>(
  write: () => Promise<T>,
): Promise<Write<T>> {
  try {
    return { written: true, row: await retryingConflicts(write) };
  } catch (error) {
    const failure = failedConditionIn(error as WriteError);
    if (!failure) throw error;
    return { written: false, row: failure.Item && fromItem<T & Row>(failure.Item) };
  }
}

/** DynamoDB as the ledger uses it. Every read of the table itself is consistent. */
export class Table {
  readonly name: string;
  // Not the document client, which cannot keep its middleware between calls.
  readonly #client = new DynamoDBClient(CLIENT_CONFIG);

  /** Reads that are asked for at one moment share a call. */
  readonly #read = batchCalls((asks: Key[][]) => this.#readForAll(asks));

  constructor(name: string) {
    this.name = name;
  }

  async get<T extends Row>(key: Key): Promise<T | undefined> {
    const [row] = await this.getAll<T>([key]);
    return row;
  }

  /** The rows that exist, in the order of their keys. */
  async getAll<T extends Row>(wanted: Key[], { withExpired = false } = {}): Promise<T[]> {
    const items = (await this.#read(wanted)) ?? [];
    return items.map(fromItem<T>).filter((row) => withExpired || isLive(row));
  }

  /** Reads each key once, and gives each ask the items that it wanted. */
  async #readForAll(asks: Key[][]): Promise<Item[][]> {
    const distinct = new Map(asks.flat().map((key) => [key.pk + key.sk, key]));
    const batches = chunks([...distinct.values()], MOST_KEYS_IN_A_CALL);
    const found = await together(batches.map((batch) => this.#getBatch(batch)));
    const byKey = new Map(found.flat().map((item) => [`${item.pk?.S}${item.sk?.S}`, item]));
    const itemAt = ({ pk, sk }: Key): Item | undefined => byKey.get(pk + sk);
    return asks.map((wanted) => wanted.map(itemAt).filter((item) => item !== undefined));
  }

  async #getBatch(batch: Key[]): Promise<Item[]> {
    const items: Item[] = [];
    let Keys = batch.map(({ pk, sk }) => toItem({ pk, sk }));
    for (let tries = 0; Keys.length > 0; tries++) {
      if (tries === MOST_TRIES) throw passingFault('KeysLeftUnprocessed');
      if (tries > 0) await backOff(tries);
      const reply = await this.#client.send(
        new BatchGetItemCommand({ RequestItems: { [this.name]: { Keys, ConsistentRead: true } } }),
      );
      items.push(...(reply.Responses?.[this.name] ?? []));
      Keys = reply.UnprocessedKeys?.[this.name]?.Keys ?? [];
    }
    return items;
  }

  /** Up to `Limit` rows, expired ones included. If a page ends short of that, it reads on. */
  async query<T extends Row>(
    request: Request<QueryCommandInput> & { Limit: number },
  ): Promise<T[]> {
    const rows: T[] = [];
    let ExclusiveStartKey = marshalled(request).ExclusiveStartKey;
    do {
      const page = {
        TableName: this.name,
        ...marshalled(request),
        ConsistentRead: !request.IndexName,
        Limit: request.Limit - rows.length,
        ExclusiveStartKey,
      };
      const reply = await this.#client.send(new QueryCommand(page));
      rows.push(...(reply.Items ?? []).map(fromItem<T>));
      ExclusiveStartKey = reply.LastEvaluatedKey;
    } while (ExclusiveStartKey && rows.length < request.Limit);
    return rows;
  }

  /** Rows whose sort keys begin with that of `prefix`, from just past the sort key `after`. */
  range<T extends Row>(prefix: Key, limit: number, options: Range = {}): Promise<T[]> {
    const { pk, sk } = prefix;
    const { after, newestFirst = false } = options;
    return this.query<T>({
      KeyConditionExpression: sk ? 'pk = :pk AND begins_with(sk, :sk)' : 'pk = :pk',
      ExpressionAttributeValues: { ':pk': pk, ':sk': sk || undefined },
      ExclusiveStartKey: after === undefined ? undefined : { pk, sk: after },
      ScanIndexForward: !newestFirst,
      Limit: limit,
    });
  }

  /** The same, to their end, `size` at a time. */
  async *pages<T extends Row>(prefix: Key, size: number, options: Range = {}): AsyncGenerator<T[]> {
    let { after } = options;
    do {
      const page = await this.range<T>(prefix, size, { ...options, after });
      if (page.length > 0) yield page;
      after = page.length === size ? page.at(-1)?.sk : undefined;
    } while (after !== undefined);
  }

  async scan<T extends Row>(request: Request<ScanCommandInput>): Promise<Page<T>> {
    const reply = await this.#client.send(
      new ScanCommand({ TableName: this.name, ...marshalled(request) }),
    );
    return {
      rows: (reply.Items ?? []).map(fromItem<T>),
      next: reply.LastEvaluatedKey && unmarshall(reply.LastEvaluatedKey),
    };
  }

  async put<T extends Key>(row: T): Promise<void> {
    const request = { TableName: this.name, Item: toItem({ ...row, v: FORMAT }) };
    await retryingConflicts(() => this.#client.send(new PutItemCommand(request)));
  }

  async delete({ pk, sk }: Key): Promise<void> {
    const request = { TableName: this.name, Key: toItem({ pk, sk }) };
    await retryingConflicts(() => this.#client.send(new DeleteItemCommand(request)));
  }

  async deleteIfUnchanged(old: Row): Promise<void> {
    const request = {
      TableName: this.name,
      Key: toItem({ pk: old.pk, sk: old.sk }),
      ...ifUnchanged(old),
    };
    await conditionally(async () => {
      await this.#client.send(new DeleteItemCommand(request));
      return old;
    });
  }

  /**
   * Replaces a row if it is still the one that was read. With no `old`, it writes the row if no
   * live one has its key. The row and its `companions` are all written, or none is.
   */
  async swap<T extends Key>(
    old: Row | undefined,
    row: T,
    companions: Companion[] = [],
  ): Promise<Write<T & Row>> {
    const next = withNewRev(row);
    const Put = {
      TableName: this.name,
      Item: toItem(next),
      ...ifUnchanged(old),
      ReturnValuesOnConditionCheckFailure: 'ALL_OLD' as const,
    };
    const others = companions.map((companion) => this.#toTransactItem(companion));
    const write = await conditionally(async () => {
      if (others.length === 0) {
        await this.#client.send(new PutItemCommand(Put));
      } else {
        const TransactItems = [{ Put }, ...others];
        await this.#client.send(new TransactWriteItemsCommand({ TransactItems }));
      }
      return next;
    });
    // When a reply is lost, the SDK sends the write again. That fails, because the first try has
    // changed the row. But the row then has our own `rev`, so it was written after all.
    const hasOurRev = write.row?.rev === next.rev;
    return hasOurRev ? { written: true, row: next } : write;
  }

  /** Makes all these changes, or none. False if the condition of one failed. */
  async transact(changes: Companion[]): Promise<boolean> {
    const TransactItems = changes.map((change) => this.#toTransactItem(change));
    const { written } = await conditionally(async () => {
      await this.#client.send(new TransactWriteItemsCommand({ TransactItems }));
      return undefined;
    });
    return written;
  }

  #toTransactItem({ row, replaces, mustBeAbsent, deletes }: Companion): TransactWriteItem {
    const TableName = this.name;
    const Key = toItem({ pk: row.pk, sk: row.sk });
    if (mustBeAbsent) {
      const ConditionExpression = 'attribute_not_exists(pk)';
      return { ConditionCheck: { TableName, Key, ConditionExpression } };
    }
    const condition = replaces === undefined ? {} : ifUnchanged(replaces);
    if (deletes) return { Delete: { TableName, Key, ...condition } };
    return { Put: { TableName, Item: toItem(withNewRev(row)), ...condition } };
  }

  /**
   * Writes what `edit` makes of the row. If another writer got there first, `edit` is applied again
   * to that writer's row. An edit that returns nothing writes nothing.
   *
   * `companions` must have no conditions: if one failed, it would look as if the row were gone.
   */
  async edit<T extends Key>(
    asRead: (T & Row) | undefined,
    edit: (row: (T & Row) | undefined) => T | undefined,
    companions?: (old: (T & Row) | undefined, next: T) => Companion[],
  ): Promise<(T & Row) | undefined> {
    let row = asRead;
    for (let tries = 0; tries < MOST_EDIT_TRIES; tries++) {
      const next = edit(row);
      if (!next) return row;
      const write = await this.swap(row, next, companions?.(row, next));
      if (write.written) return write.row;
      row = write.row;
    }
    throw passingFault('RowTooContended');
  }

  /** Sets attributes in place, and gives the row as it then stands. */
  update<T extends Row>(key: Key, update: Update): Promise<Write<T>> {
    const { set = [], remove = [], when, values } = update;
    const assignments = ['v = if_not_exists(v, :format)', ...set];
    let UpdateExpression = `SET ${assignments.join(', ')}`;
    if (remove.length > 0) UpdateExpression += ` REMOVE ${remove.join(', ')}`;
    const request: UpdateItemCommandInput = {
      TableName: this.name,
      Key: toItem(key),
      UpdateExpression,
      ConditionExpression: when,
      ExpressionAttributeNames: attributeNamesIn(`${UpdateExpression} ${when}`),
      ExpressionAttributeValues: toItem({ ':format': FORMAT, ...values }),
      ReturnValues: 'ALL_NEW',
      ReturnValuesOnConditionCheckFailure: 'ALL_OLD',
    };
    return conditionally(async () => {
      const reply = await this.#client.send(new UpdateItemCommand(request));
      return fromItem<T>(reply.Attributes ?? {});
    });
  }
}
