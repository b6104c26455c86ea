import type { Class } from '../contract/classes.ts';
import { together } from '../runtime/async.ts';
import { everyShard, indexKeys, keys, prefixes } from './keys.ts';
import { PRESUMED_LOST_AFTER } from './notifications.ts';
import type { Row, Table } from './table.ts';

export type DueEntry = Row & { dueKey: string; wakeAt: number };

/** The due index as it stood when a sweep began. */
export interface DueView {
  hasOpen(klass: Class): boolean;
  /** Up to `limit` entries whose time has come, longest overdue first. */
  overdue(klass: Class, parked: boolean, limit: number): Promise<DueEntry[]>;
}

/** The index of open notifications, by when sweep should look at each. */
export class Due {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  /** A small index is read whole, which spares a quiet deployment a query for every shard, every minute. */
  async view(now: number): Promise<DueView> {
    const { rows, next } = await this.#table.scan<DueEntry>({ IndexName: 'due', Limit: 1000 });
    const read = (partition: string, limit: number): Promise<DueEntry[]> | DueEntry[] =>
      next
        ? this.#table.query<DueEntry>({
            IndexName: 'due',
            KeyConditionExpression: 'dueKey = :partition AND wakeAt <= :now',
            ExpressionAttributeValues: { ':partition': partition, ':now': now },
            Limit: limit,
          })
        : rows.filter(({ dueKey, wakeAt }) => dueKey === partition && wakeAt <= now);
    return {
      hasOpen: (klass) => next !== undefined || rows.some(({ dueKey }) => dueKey.startsWith(`${klass}#`)),
      async overdue(klass, parked, limit) {
        const partitions = everyShard(prefixes.due(klass, parked));
        const share = Math.ceil((2 * limit) / partitions.length);
        const pages = await together(partitions.map((partition) => read(partition, share)));
        return pages
          .flat()
          .sort((a, b) => a.wakeAt - b.wakeAt)
          .slice(0, limit);
      },
    };
  }

  /** Notes that a lane message is on its way. False if the entry was stale, as a lagging index's can be. */
  async markQueued(klass: Class, entry: DueEntry, now: number): Promise<boolean> {
    const wakeAt = now + PRESUMED_LOST_AFTER;
    const { written, row } = await this.#table.update<DueEntry>(keys.notification(entry.pk), {
      set: ['dueKey = :queued', 'wakeAt = :later'],
      remove: ['parked'],
      when: 'dueKey = :key AND wakeAt = :at',
      values: {
        ':queued': indexKeys.sharded(prefixes.due(klass, false), entry.pk),
        ':later': wakeAt,
        ':key': entry.dueKey,
        ':at': entry.wakeAt,
      },
    });
    // The write may have failed against its own first try.
    return written || row?.wakeAt === wakeAt;
  }
}
