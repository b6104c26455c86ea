// dynalite checks requests and evaluates expressions, so those rules are not our own reading of
// DynamoDB. Its storage is asynchronous and has no transactions, so its actions run here against a
// store that stores nothing, and only notes what they would write.

import { createRequire } from 'node:module';
import type { Json } from '../template.ts';
import { AwsError, Invalid } from './protocol.ts';

export type Item = Record<string, Json>;

const load = createRequire(import.meta.url);
const validations = load('dynalite/validations/index.js');
const db = load('dynalite/db/index.js');

export const MAX_ITEM_BYTES = 400 * 1024;
const OPTIONS = { maxItemSize: MAX_ITEM_BYTES };
const ACTIONS = [
  'putItem',
  'updateItem',
  'deleteItem',
  'getItem',
  'batchGetItem',
  'query',
  'scan',
] as const;
export type Action = (typeof ACTIONS)[number];

const MODULES = new Map<string, Json>(
  ACTIONS.map((name) => [
    name,
    { ...load(`dynalite/validations/${name}.js`), run: load(`dynalite/actions/${name}.js`) },
  ]),
);

function translate(error: Json): Error {
  if (!error.body) return error;
  const code = error.body.__type.split('#')[1];
  const message = error.body.message ?? error.body.Message;
  if (code === 'ConditionalCheckFailedException') return new AwsError(code, message);
  return new Invalid(code, message);
}

/** Gives the request with its expressions parsed. */
export function validate(action: Action, input: Json): Json {
  const { types, custom } = MODULES.get(action);
  try {
    const request = validations.checkTypes({ ...input }, types);
    validations.checkValidations(request, types, custom, { options: OPTIONS });
    return request;
  } catch (error) {
    throw translate(error);
  }
}

export function checkKey(key: Item, description: Json): void {
  const error = db.validateKey(key, description);
  if (error) throw translate(error);
}

/**
 * What one item's action would answer and write, without writing it. `next` is null for a delete.
 */
export function dryRun(
  action: Action,
  request: Json,
  description: Json,
  current: Item | undefined,
): { reply: Json; next?: Item | null } {
  type Done = (error?: Json, value?: Json) => void;
  const result: { reply: Json; next?: Item | null; error?: Json } = { reply: {} };
  const write = (next: Item | null, done: Done): void => {
    result.next = next;
    done();
  };
  const items = {
    lock: (_: string, run: (release: (done: Done) => Done) => void): void => run((done) => done),
    get: (_: string, done: Done): void =>
      done(current ? undefined : { name: 'NotFoundError' }, current),
    put: (_: string, item: Item, done: Done): void => write(item, done),
    del: (_: string, done: Done): void => write(null, done),
  };
  const index = {
    put: (_: string, __: Item, done: Done): void => done(),
    del: (_: string, done: Done): void => done(),
  };
  const store = {
    options: OPTIONS,
    getTable: (_: string, done: Done): void => done(undefined, description),
    getItemDb: () => items,
    getIndexDb: () => index,
  };
  MODULES.get(action).run(store, request, (error: Json, reply: Json) =>
    Object.assign(result, { error, reply }),
  );
  if (result.error) throw translate(result.error);
  return result;
}

/** How many more bytes than UTF-16 units the strings in a value have. */
function surplusBytes(value: Json): number {
  if (typeof value === 'string') return Buffer.byteLength(value) - value.length;
  if (typeof value !== 'object') return 0;
  let surplus = 0;
  for (const name in value) surplus += surplusBytes(value[name]);
  return surplus;
}

/** dynalite measures a string by its length, and DynamoDB by its bytes in UTF-8. */
export const itemSize = (item: Item): number => db.itemSize(item) + surplusBytes(item);

export const passesFilter = (item: Item, request: Json): boolean =>
  !request._filter || db.matchesExprFilter(item, request._filter.expression);

export const meetsCondition = (value: Json, condition: Json): boolean =>
  db.compare(condition.ComparisonOperator, value, condition.AttributeValueList);
