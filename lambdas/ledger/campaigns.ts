import { together } from '../../base/async.ts';
import { DAY } from '../../base/time.ts';
import type { Status } from '../../core/notification/model.ts';
import { campaignOutcome } from '../../core/notification/outcomes.ts';
import {
  type Campaign,
  NO_REACTIONS,
  newCampaign,
  type Reactions,
} from '../../core/policy/campaign.ts';
import { CHORES, campaignKey, everyShard, indexKeys, type Key, keys } from './keys.ts';
import { type Listing, listNewest, type Paging } from './listing.ts';
import { owing } from './outcomes.ts';
import { type Row, type Table, toTtl } from './table.ts';

type CampaignRow = Key &
  Campaign & { seq: string; statusKey: string; dueKey?: string; wakeAt?: number };

export type Counts = Partial<Record<Status, number>>;
type CounterRow = Key & {
  counts: Counts;
  round: number;
  reactions: Reactions;
  seen: string[];
  ttl?: number;
};

/** What one change of one row adds to a tally. */
export interface Increment {
  /** The changed row's key, which chooses the shard, and its `rev`, by which a repeat is known. */
  pk: string;
  rev: string;
  counts?: Counts;
  round?: number;
  reactions?: Partial<Reactions>;
}

const LISTED = 'campaigns';
/** Several batches' worth for one shard, since a stream repeats only its latest records. */
const REMEMBERED = 64;

const dayOf = (time: number): string => `day#${Math.floor(time / DAY)}`;

export function sum<T extends Partial<Record<string, number>>>(
  first: T,
  ...others: Partial<T>[]
): T {
  const total: Record<string, number> = {};
  for (const [name, value] of [first, ...others].flatMap((one) => Object.entries(one)))
    total[name] = (total[name] ?? 0) + Number(value);
  return total as T;
}

function incremented(
  row: CounterRow,
  { rev, counts = {}, round = 0, reactions = {} }: Increment,
): CounterRow {
  if (row.seen.includes(rev)) return row;
  const next = { ...row, counts: sum(row.counts, counts), seen: [...row.seen, rev] };
  if (round < row.round) return next;
  return {
    ...next,
    round,
    reactions: sum({ ...(round > row.round ? NO_REACTIONS : row.reactions) }, reactions),
  };
}

export class Campaigns {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  /** `key` is `campaignKey(id)`. */
  get(key: string): Promise<(CampaignRow & Row) | undefined> {
    return this.#table.get(keys.campaign(key));
  }

  /** Creates the campaign if need be, so that a pause holds even before its first event is taken in. */
  async change(id: string, change: (campaign: Campaign) => Campaign): Promise<Campaign> {
    const key = campaignKey(id);
    const fresh = newCampaign(id, Date.now());
    const edit = (old: CampaignRow | undefined): CampaignRow | undefined => {
      const next = change(old ?? fresh);
      if (next === old) return undefined;
      // While it is paused, and for a while after, sweep watches the notifications that wait for it.
      const watch =
        next.status === (old?.status ?? 'running')
          ? {}
          : {
              dueKey: next.status === 'paused' ? CHORES.paused : CHORES.released,
              wakeAt: next.changedAt,
            };
      return {
        ...next,
        ...keys.campaign(key),
        seq: indexKeys.seq(next.createdAt, key),
        statusKey: LISTED,
        ...watch,
      };
    };
    return (
      (await this.#table.edit(await this.get(key), edit, (old, next) =>
        owing(campaignOutcome(old, next)),
      )) ?? fresh
    );
  }

  list(paging: Paging): Promise<Listing<Campaign>> {
    return listNewest<CampaignRow & Row>(this.#table, 'status', [LISTED], paging);
  }

  count(key: string, increments: Increment[]): Promise<void> {
    return this.#add(`campaign#${key}`, increments);
  }

  /** Marketing mail of every campaign and of none, for the baseline. */
  countDay(now: number, increments: Increment[]): Promise<void> {
    return this.#add(dayOf(now), increments, toTtl(now + 9 * DAY));
  }

  async totals(key: string, round: number): Promise<{ counts: Counts; reactions: Reactions }> {
    const rows = await this.#shards([`campaign#${key}`]);
    const reactions = rows.filter((row) => row.round === round).map((row) => row.reactions);
    return {
      counts: sum<Counts>({}, ...rows.map(({ counts }) => counts)),
      reactions: sum({ ...NO_REACTIONS }, ...reactions),
    };
  }

  /** Today so far, and the seven days before. */
  async lastWeek(now: number): Promise<Campaign['baseline']> {
    const rows = await this.#shards(
      Array.from({ length: 8 }, (_, days) => dayOf(now - days * DAY)),
    );
    const { sent, unsubscribed } = sum(
      { ...NO_REACTIONS },
      ...rows.map(({ reactions }) => reactions),
    );
    return { sent, unsubscribed };
  }

  #shards(tallies: string[]): Promise<(CounterRow & Row)[]> {
    return this.#table.getAll(tallies.flatMap(everyShard).map(keys.counter));
  }

  async #add(tally: string, increments: Increment[], ttl?: number): Promise<void> {
    const byShard = Map.groupBy(increments, ({ pk }) => indexKeys.sharded(tally, pk));
    const rows = await this.#table.getAll<CounterRow & Row>([...byShard.keys()].map(keys.counter));
    await together(
      [...byShard].map(([shard, own]) =>
        this.#table.edit<CounterRow>(
          rows.find(({ pk }) => pk === shard),
          (old) => {
            const next = own.reduce(
              incremented,
              old ?? {
                ...keys.counter(shard),
                counts: {},
                round: 0,
                reactions: NO_REACTIONS,
                seen: [],
                ttl,
              },
            );
            return next === old
              ? undefined
              : { ...next, seen: next.seen.slice(-Math.max(REMEMBERED, own.length)) };
          },
        ),
      ),
    );
  }
}
