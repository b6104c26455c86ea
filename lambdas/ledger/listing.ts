import { together } from '../../base/async.ts';
import { INDEXES, type IndexName } from '../../core/stack/table.ts';
import type { Row, Table } from './table.ts';

export interface Paging {
  limit: number;
  cursor?: string;
}

/** A page may be short or empty and still have a cursor. */
export interface Listing<T> {
  items: T[];
  cursor?: string;
}

/** The newest rows across an index's partitions. They are read from the table, since the index may lag. */
export async function listNewest<T extends Row>(
  table: Table,
  index: IndexName,
  partitions: string[],
  { limit, cursor, withExpired }: Paging & { withExpired?: boolean },
): Promise<Listing<T>> {
  const pages = await together(
    partitions.map((partition) =>
      table.query<Row & { seq: string }>({
        IndexName: index,
        KeyConditionExpression: `${INDEXES[index][0]} = :partition AND seq < :before`,
        ExpressionAttributeValues: { ':partition': partition, ':before': cursor ?? '~' },
        ScanIndexForward: false,
        Limit: limit + 1,
      }),
    ),
  );
  const entries = pages.flat().sort((a, b) => (a.seq < b.seq ? 1 : -1));
  // A lagging index can show a row under its old key and its new one.
  const shown = [...new Map(entries.slice(0, limit).map((entry) => [entry.pk, entry])).values()];
  return {
    items: await table.getAll<T>(shown, { withExpired }),
    cursor: entries.length > limit ? entries[limit - 1]?.seq : undefined,
  };
}
