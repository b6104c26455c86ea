import { together } from '../../base/async.ts';
import { INDEXES, type IndexName } from '../../core/stack/table.ts';
import { AFTER_ALL } from './keys.ts';
import type { Row, Table } from './table.ts';

type IndexEntry = Row & { seq: string };

export interface Paging {
  limit: number;
  cursor?: string;
}

/** A page may be short or empty and still have a cursor. */
export interface Listing<T> {
  items: T[];
  cursor?: string;
}

/**
 * The newest rows across an index's partitions. They are read from the table, since the index may
 * lag.
 */
export async function listNewest<T extends Row>(
  table: Table,
  index: IndexName,
  partitions: string[],
  { limit, cursor, withExpired }: Paging & { withExpired?: boolean },
): Promise<Listing<T>> {
  const [partitionKey] = INDEXES[index];
  const readEntries = (partition: string): Promise<IndexEntry[]> =>
    table.query<IndexEntry>({
      IndexName: index,
      KeyConditionExpression: `${partitionKey} = :partition AND seq < :before`,
      ExpressionAttributeValues: { ':partition': partition, ':before': cursor ?? AFTER_ALL },
      ScanIndexForward: false,
      Limit: limit + 1,
    });
  const pages = await together(partitions.map(readEntries));
  const entries = pages.flat().sort((a, b) => (a.seq < b.seq ? 1 : -1));
  // A lagging index can show a row under its old key and its new one.
  const distinct = new Map(entries.slice(0, limit).map((entry) => [entry.pk, entry]));
  return {
    items: await table.getAll<T>([...distinct.values()], { withExpired }),
    cursor: entries.length > limit ? entries[limit - 1]?.seq : undefined,
  };
}
