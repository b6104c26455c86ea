// DynamoDB's rules for capacity units and stored bytes.
import { type Item, itemSize } from '../../sandbox/aws/dynalite.ts';
import type { Json } from '../../sandbox/template.ts';

/** Write units, each under the partition key of the table or index that takes them. */
export type Writes = [partition: string, units: number][];

const KB = 1024;
/** What DynamoDB adds to each stored item, in a table or an index. */
const OVERHEAD = 100;

const sizeOf = (item: Item | undefined): number => (item ? itemSize(item) : 0);

function entryIn({ KeySchema }: Json, item: Item | undefined): Item | undefined {
  const names: string[] = KeySchema.map(({ AttributeName }: Json) => AttributeName);
  return names.every((name) => item?.[name])
    ? Object.fromEntries([...names, 'pk', 'sk'].map((name) => [name, item?.[name]]))
    : undefined;
}

/**
 * One item's write. `tried` is what was put, which a failed condition is billed for all the same.
 */
export function writesFor(
  table: Json,
  { key, before, after, tried }: { key: Item; before?: Item; after?: Item; tried?: Item },
  inTransaction: boolean,
): Writes {
  const units = Math.max(1, Math.ceil(Math.max(sizeOf(before), sizeOf(after), sizeOf(tried)) / KB));
  // Every index holds keys only, so an entry is added, removed, or both. A transaction does not
  // double that.
  const indexed = (table.GlobalSecondaryIndexes ?? []).flatMap((index: Json): Writes => {
    const entries = [entryIn(index, before), entryIn(index, after)];
    if (JSON.stringify(entries[0]) === JSON.stringify(entries[1])) return [];
    return entries.flatMap(
      (entry): Writes =>
        entry ? [[`${index.IndexName}: ${entry[index.KeySchema[0].AttributeName].S}`, 1]] : [],
    );
  });
  return [[`table: ${key.pk.S}`, inTransaction ? 2 * units : units], ...indexed];
}

const unitsToRead = (bytes: number, isConsistent: boolean): number =>
  Math.max(1, Math.ceil(bytes / (4 * KB))) / (isConsistent ? 1 : 2);

/** A key with no item costs as much as a small one. */
export function readUnitsFor(operation: string, input: Json, reply: Json): number {
  if (operation === 'GetItem') return unitsToRead(sizeOf(reply.Item), input.ConsistentRead);
  if (operation === 'Query' || operation === 'Scan')
    return unitsToRead(
      reply.Items.reduce((sum: number, item: Item) => sum + sizeOf(item), 0),
      input.ConsistentRead,
    );
  return Object.entries<Json>(operation === 'BatchGetItem' ? input.RequestItems : {})
    .flatMap(([table, { Keys, ConsistentRead }]) =>
      Keys.map((_: Item, index: number) =>
        unitsToRead(sizeOf(reply.Responses[table][index]), ConsistentRead),
      ),
    )
    .reduce((sum, units) => sum + units, 0);
}

export const storedBytes = (table: Json, item: Item): { table: number; indexes: number } => ({
  table: sizeOf(item) + OVERHEAD,
  indexes: (table.GlobalSecondaryIndexes ?? [])
    .flatMap((index: Json) => entryIn(index, item) ?? [])
    .reduce((sum: number, entry: Item) => sum + sizeOf(entry) + OVERHEAD, 0),
});
