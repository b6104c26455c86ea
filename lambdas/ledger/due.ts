import { together } from '../../base/async.ts';
import type { Hinted, Lane } from '../../core/notification/lanes.ts';
import { CHORES, everyShard, indexKeys, keys, prefixes } from './keys.ts';
import { PRESUMED_LOST_AFTER } from './notification-row.ts';
import type { Row, Table } from './table.ts';

type IndexEntry = Row & { dueKey: string; wakeAt: number };

/** Something for sweep to do. For a notification or an outcome, `id` is its id. */
export type DueEntry = IndexEntry & { id: string };

/**
 * How an open notification waits:
 * - `queued`: a message on its lane should bring it back.
 * - `parked`: it is an email, and sweep must wake it when SES has room.
 * - `unpaced`: it is on another channel, and sweep must wake it.
 */
export type Waiting = 'queued' | 'parked' | 'unpaced';

/** The due index as it stood when a sweep began. */
export interface DueView {
  hasOpen(lane: Lane): boolean;
  /** Up to `limit` of a lane's entries that are due by `time`, longest overdue first. */
  overdue(lane: Lane, waiting: Waiting, time: number, limit: number): Promise<DueEntry[]>;
  /** The same, for what waits for the campaign of a chore. */
  waitingFor(lane: Lane, campaign: DueEntry, time: number, limit: number): Promise<DueEntry[]>;
  /** Outcomes that relay should have published by now. */
  outcomes(limit: number): Promise<DueEntry[]>;
  /** Fan-outs whose hint seems to be lost. */
  fanOuts(limit: number): Promise<DueEntry[]>;
  /** Erasures and deletions of lists to finish, or campaigns to watch or recount. */
  chores(kind: keyof typeof CHORES): Promise<DueEntry[]>;
}

export const campaignKeyIn = ({ pk }: DueEntry): string => pk.slice(keys.campaign('').pk.length);

const MOST_CHORES = 200;
const MOST_ENTRIES_SCANNED = 1000;

/** The index of open notifications, by when sweep should look at each. */
export class Due {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  /**
   * A small index is read whole, which spares a quiet deployment a query for every shard, every
   * minute.
   */
  async view(now: number): Promise<DueView> {
    const { rows, next } = await this.#table.scan<IndexEntry>({
      IndexName: 'due',
      Limit: MOST_ENTRIES_SCANNED,
    });
    const isWhole = next === undefined;
    const read = async (partition: string, time: number, limit: number): Promise<DueEntry[]> => {
      const entries = isWhole
        ? rows.filter(({ dueKey, wakeAt }) => dueKey === partition && wakeAt <= time)
        : await this.#query(partition, time, limit);
      return entries.map((entry) => ({ ...entry, id: entry.pk }));
    };
    const readShards = async (prefix: string, time: number, limit: number): Promise<DueEntry[]> => {
      const partitions = everyShard(prefix);
      // Twice an even share, since the shards are not evenly filled.
      const share = Math.ceil((2 * limit) / partitions.length);
      const pages = await together(partitions.map((partition) => read(partition, time, share)));
      const entries = pages.flat().sort((a, b) => a.wakeAt - b.wakeAt);
      return entries.slice(0, limit);
    };
    return {
      hasOpen: (lane) => !isWhole || rows.some(({ dueKey }) => dueKey.startsWith(`${lane}#`)),
      overdue: (lane, waiting, time, limit) => readShards(prefixes.due(lane, waiting), time, limit),
      waitingFor: (lane, campaign, time, limit) =>
        readShards(prefixes.due(lane, campaignKeyIn(campaign)), time, limit),
      outcomes: (limit) => readShards(prefixes.outcome(), now, limit),
      fanOuts: (limit) => readShards(prefixes.fanOut(), now, limit),
      chores: (kind) => read(CHORES[kind], now, MOST_CHORES),
    };
  }

  #query(partition: string, time: number, limit: number): Promise<IndexEntry[]> {
    return this.#table.query<IndexEntry>({
      IndexName: 'due',
      KeyConditionExpression: 'dueKey = :partition AND wakeAt <= :now',
      ExpressionAttributeValues: { ':partition': partition, ':now': time },
      Limit: limit,
    });
  }

  /** Takes a chore out of the index, unless it has been set again since the entry was read. */
  async dropChore({ pk, sk, dueKey, wakeAt }: DueEntry): Promise<void> {
    const update = {
      remove: ['dueKey', 'wakeAt'],
      when: 'dueKey = :key AND wakeAt = :at',
      values: { ':key': dueKey, ':at': wakeAt },
    };
    await this.#table.update({ pk, sk }, update);
  }

  /**
   * Notes that a lane message is on its way. Gives the row, or nothing if it no longer matches the
   * entry: an index can lag behind the table.
   */
  async markQueued(lane: Lane, entry: DueEntry, now: number): Promise<Hinted | undefined> {
    const wakeAt = now + PRESUMED_LOST_AFTER;
    const key = keys.notification(entry.pk);
    const { written, row } = await this.#table.update<DueEntry & Hinted>(key, {
      set: ['dueKey = :queued', 'wakeAt = :later'],
      remove: ['parked'],
      when: 'dueKey = :key AND wakeAt = :at',
      values: {
        ':queued': indexKeys.sharded(prefixes.due(lane, 'queued'), entry.pk),
        ':later': wakeAt,
        ':key': entry.dueKey,
        ':at': entry.wakeAt,
      },
    });
    // If a reply is lost, the SDK's retry fails its condition. The row then has our own `wakeAt`.
    const isMarked = written || row?.wakeAt === wakeAt;
    return isMarked ? row : undefined;
  }
}
