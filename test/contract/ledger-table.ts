import { INDEXES } from '../../core/stack/table.ts';

const keySchema = ([hash, range]) => [
  { AttributeName: hash, KeyType: 'HASH' },
  { AttributeName: range, KeyType: 'RANGE' },
];

/** A table with the ledger's keys, indexes and stream. */
export const table = {
  BillingMode: 'PAY_PER_REQUEST',
  KeySchema: keySchema(['pk', 'sk']),
  AttributeDefinitions: [...new Set(['pk', 'sk', ...Object.values(INDEXES).flat()])].map(
    (AttributeName) => ({
      AttributeName,
      AttributeType: AttributeName === 'wakeAt' ? 'N' : 'S',
    }),
  ),
  GlobalSecondaryIndexes: Object.entries(INDEXES).map(([IndexName, keys]) => ({
    IndexName,
    KeySchema: keySchema(keys),
    Projection: { ProjectionType: 'KEYS_ONLY' },
  })),
  StreamSpecification: { StreamViewType: 'NEW_IMAGE' },
};

export const key = (pk, sk = 'row') => ({ pk, sk });

export const put = ({ documents, TableName }, Item, rest = {}) =>
  documents.put({ TableName, Item, ...rest });

export const get = async ({ documents, TableName }, Key) =>
  (await documents.get({ TableName, Key, ConsistentRead: true })).Item;

export async function putAll(aws, items) {
  for (const item of items) await put(aws, item);
}

/** Each step is written as `{ Put: { Item } }`, without the table's name. */
export function transact({ documents, TableName }, steps, rest = {}) {
  const named = (step) =>
    Object.fromEntries(
      Object.entries(step).map(([kind, input]) => [kind, { TableName, ...input }]),
    );
  return documents.transactWrite({ TransactItems: steps.map(named), ...rest });
}
