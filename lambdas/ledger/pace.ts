import { SECOND } from '../../base/time.ts';
import { type Quota, UNMEASURED } from '../../core/sending/allowance.ts';
import { type Key, keys } from './keys.ts';
import type { Row, Table, Update } from './table.ts';

/** One shard of the timetable. It holds only its next free turn, which each booking moves on. */
type PaceRow = Row & { freeAt: number };

interface Booking {
  /** How many turns are wanted. */
  count: number;
  /** Mails a second for all classes together, which sets the number of shards. */
  accountRate: number;
  /** Mails a second at which this class may send. */
  rate: number;
  /** Nothing is booked on a shard whose next free turn is further ahead than this. */
  horizon: number;
}

/**
 * Mails a second that one shard books. Each costs at most two writes, and DynamoDB allows a key
 * 1,000 writes a second.
 */
const SHARD_RATE = 250;

/**
 * Milliseconds of unused time that may be made up in a burst. It must stay well under a second, so
 * that a burst leaves room for security mail.
 */
const CREDIT = 400;

/** A shard is idle once its next free turn is this many credits in the past. */
const IDLE_AFTER_CREDITS = 1.5;

const MOST_TRIES = 4;

/** Books `span` milliseconds from `start`, if the shard is idle. */
const restarting = (start: number, span: number, idleBefore: number): Update => ({
  set: ['freeAt = :start'],
  when: 'attribute_not_exists(freeAt) OR freeAt < :stale',
  values: { ':start': start + span, ':stale': idleBefore },
});

/** Books `span` milliseconds after the last booking, if the shard is neither idle nor full. */
const extending = (span: number, idleBefore: number, fullAfter: number): Update => ({
  set: ['freeAt = freeAt + :span'],
  when: 'freeAt BETWEEN :stale AND :far',
  values: { ':span': span, ':stale': idleBefore, ':far': fullAfter },
});

/** The account's sending allowance, and the timetable on which every lane books its sends. */
export class Pace {
  readonly #table: Table;
  #lastSeenFreeAt = 0;
  /** Shards are used in rotation. At random, one would grow a queue while another stood idle. */
  #bookings = Math.floor(Math.random() * 1000);

  constructor(table: Table) {
    this.#table = table;
  }

  async quota(): Promise<Quota> {
    return (await this.#table.get<Row & Quota>(keys.quota())) ?? UNMEASURED;
  }

  setQuota(quota: Quota): Promise<void> {
    return this.#table.put({ ...keys.quota(), ...quota });
  }

  /**
   * Books the next free turns, and gives their times: fewer than asked, if they pass the horizon.
   */
  async book({ count, accountRate, rate, horizon }: Booking): Promise<number[]> {
    const shards = Math.ceil(accountRate / SHARD_RATE);
    // Milliseconds between two turns on one shard.
    const gap = (SECOND * shards) / rate;
    const turns: number[] = [];
    while (turns.length < count) {
      // At most a second's worth at once, so that the last is never far past the horizon.
      const wanted = Math.min(count - turns.length, Math.ceil(SECOND / gap));
      const shard = keys.pace(this.#bookings % shards);
      this.#bookings += 1;
      const first = await this.#bookOnShard(shard, gap, wanted, horizon);
      if (first === undefined) break;
      for (let index = 0; index < wanted; index++) turns.push(Math.floor(first + index * gap));
    }
    return turns;
  }

  /**
   * Gives the first of `count` turns, which are `gap` apart. If the SDK repeats the write, it books
   * twice, and the extra turns are wasted.
   *
   * An idle shard and a busy one need different updates, and the row is not read first. So this
   * guesses from the last `freeAt` that it saw. A wrong guess fails its condition, which shows the
   * true `freeAt` for the next try.
   */
  async #bookOnShard(
    key: Key,
    gap: number,
    count: number,
    horizon: number,
  ): Promise<number | undefined> {
    const span = gap * count;
    const credit = Math.floor(CREDIT / gap) * gap;
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const now = Date.now();
      const idleBefore = now - IDLE_AFTER_CREDITS * credit;
      const fullAfter = now + horizon;
      const seemsIdle = this.#lastSeenFreeAt < idleBefore;
      const update = seemsIdle
        ? restarting(now - credit, span, idleBefore)
        : extending(span, idleBefore, fullAfter);
      const { written, row } = await this.#table.update<PaceRow>(key, update);
      const freeAt = row?.freeAt ?? 0;
      this.#lastSeenFreeAt = freeAt;
      if (written) return freeAt - span;
      if (freeAt > fullAfter) return undefined;
    }
    return undefined;
  }
}
