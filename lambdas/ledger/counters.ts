// Counts that many writers add to. Each is spread over shards, and a repeated change counts once.

import { together } from '../../base/async.ts';
import { DAY } from '../../base/time.ts';
import type { Status } from '../../core/notification/model.ts';
import type { Campaign, Reactions } from '../../core/policy/campaign.ts';
import { NO_REACTIONS } from '../../core/policy/campaign.ts';
import type { Key } from './keys.ts';
import { everyShard, indexKeys, keys } from './keys.ts';
import type { Row } from './table.ts';
import { type Table, toTtl } from './table.ts';

export type Counts = Partial<Record<Status, number>>;

export interface Totals {
  counts: Counts;
  reactions: Reactions;
}

/** One shard. `seen` has the ids of the latest changes that it has counted. */
type CounterRow = Key & Totals & { round: number; seen: string[]; ttl?: number };

/** What one change adds to a counter. */
export interface Increment {
  /** A hash, whose end chooses the shard: the id of what changed. */
  about: string;
  /** The same only for a repeat of this change. */
  changeId: string;
  counts?: Counts;
  round?: number;
  reactions?: Partial<Reactions>;
}

/** Several batches' worth for one shard is enough: a stream repeats only its latest records. */
const CHANGES_REMEMBERED = 64;

/** Today so far, and the seven days before. */
const BASELINE_DAYS = 8;
const DAY_COUNTER_KEPT = 9 * DAY;

const dayCounter = (time: number): string => `day#${Math.floor(time / DAY)}`;
const campaignCounter = (key: string): string => `campaign#${key}`;

/** Adds them up, field by field. */
export function sum<T extends Partial<Record<string, number>>>(
  first: T,
  ...others: Partial<T>[]
): T {
  const total: Record<string, number> = {};
  for (const [name, value] of [first, ...others].flatMap((one) => Object.entries(one))) {
    total[name] = (total[name] ?? 0) + Number(value);
  }
  return total as T;
}

function incremented(row: CounterRow, increment: Increment): CounterRow {
  const { changeId, counts = {}, round = 0, reactions = {} } = increment;
  if (row.seen.includes(changeId)) return row;
  const next = { ...row, counts: sum(row.counts, counts), seen: [...row.seen, changeId] };
  // Reactions are kept only for the campaign's latest round.
  if (round < row.round) return next;
  const before = round > row.round ? NO_REACTIONS : row.reactions;
  return { ...next, round, reactions: sum({ ...before }, reactions) };
}

function emptyShard(shard: string, ttl: number | undefined): CounterRow {
  return { ...keys.counter(shard), counts: {}, round: 0, reactions: NO_REACTIONS, seen: [], ttl };
}

export class Counters {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  addToCampaign(key: string, increments: Increment[]): Promise<void> {
    return this.#add(campaignCounter(key), increments);
  }

  /** Marketing mail of every campaign and of none, for the baseline. */
  addToDay(now: number, increments: Increment[]): Promise<void> {
    return this.#add(dayCounter(now), increments, toTtl(now + DAY_COUNTER_KEPT));
  }

  async ofCampaign(key: string, round: number): Promise<Totals> {
    const rows = await this.#shardsOf([campaignCounter(key)]);
    const ofRound = rows.filter((row) => row.round === round);
    return {
      counts: sum<Counts>({}, ...rows.map(({ counts }) => counts)),
      reactions: sum({ ...NO_REACTIONS }, ...ofRound.map(({ reactions }) => reactions)),
    };
  }

  async ofLastWeek(now: number): Promise<Campaign['baseline']> {
    const days = Array.from({ length: BASELINE_DAYS }, (_, ago) => dayCounter(now - ago * DAY));
    const rows = await this.#shardsOf(days);
    const reactions = rows.map((row) => row.reactions);
    const { sent, unsubscribed } = sum({ ...NO_REACTIONS }, ...reactions);
    return { sent, unsubscribed };
  }

  #shardsOf(counters: string[]): Promise<(CounterRow & Row)[]> {
    return this.#table.getAll(counters.flatMap(everyShard).map(keys.counter));
  }

  async #add(counter: string, increments: Increment[], ttl?: number): Promise<void> {
    const byShard = Map.groupBy(increments, ({ about }) => indexKeys.sharded(counter, about));
    const rows = await this.#table.getAll<CounterRow & Row>([...byShard.keys()].map(keys.counter));
    const writes = [...byShard].map(([shard, own]) => {
      const asRead = rows.find(({ pk }) => pk === shard);
      return this.#table.edit<CounterRow>(asRead, (old) => {
        let next = old ?? emptyShard(shard, ttl);
        for (const increment of own) next = incremented(next, increment);
        if (next === old) return undefined;
        const remembered = Math.max(CHANGES_REMEMBERED, own.length);
        return { ...next, seen: next.seen.slice(-remembered) };
      });
    });
    await together(writes);
  }
}
