import { type Quota, UNMEASURED } from '../../core/sending/allowance.ts';
import { type Key, keys } from './keys.ts';
import type { Row, Table } from './table.ts';

/** Mails a second that one row books, in at most two writes each. A key takes 1,000 writes a second. */
const SHARD_RATE = 250;

/** Unused time that may be made up in a burst. It must stay well under a second, so that a burst leaves room for security mail. */
const CREDIT = 400;

/** The account's sending allowance, and the timetable on which every lane books its sends. */
export class Pace {
  readonly #table: Table;
  #lastSeen = 0;
  /** Rows are taken in turn. Taken at random, one would grow a queue while another stood idle. */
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

  /** Books the next free moments for `count` sends at `rate` a second, and gives them: fewer, if they pass `horizon`. */
  async book(count: number, accountRate: number, rate: number, horizon: number): Promise<number[]> {
    const shards = Math.ceil(accountRate / SHARD_RATE);
    const turn = (1000 * shards) / rate;
    const moments: number[] = [];
    while (moments.length < count) {
      // At most a second's worth at once, so that the last is never far past the horizon.
      const turns = Math.min(count - moments.length, Math.ceil(1000 / turn));
      const first = await this.#advance(keys.pace(this.#bookings++ % shards), turn, turns, horizon);
      if (first === undefined) break;
      moments.push(
        ...Array.from({ length: turns }, (_, index) => Math.floor(first + index * turn)),
      );
    }
    return moments;
  }

  /** A row holds only `freeAt`, which each booking moves on. A booking repeated by a retry wastes its turns. */
  async #advance(
    key: Key,
    turn: number,
    turns: number,
    horizon: number,
  ): Promise<number | undefined> {
    const span = turn * turns;
    const credit = Math.floor(CREDIT / turn) * turn;
    for (let tries = 0; tries < 4; tries++) {
      const now = Date.now();
      const stale = now - 1.5 * credit;
      const change =
        this.#lastSeen < stale
          ? {
              set: ['freeAt = :start'],
              when: 'attribute_not_exists(freeAt) OR freeAt < :stale',
              values: { ':start': now - credit + span, ':stale': stale },
            }
          : {
              set: ['freeAt = freeAt + :span'],
              when: 'freeAt BETWEEN :stale AND :far',
              values: { ':span': span, ':stale': stale, ':far': now + horizon },
            };
      const { written, row } = await this.#table.update<Row & { freeAt: number }>(key, change);
      this.#lastSeen = row?.freeAt ?? 0;
      if (written) return this.#lastSeen - span;
      if (this.#lastSeen > now + horizon) return undefined;
    }
    return undefined;
  }
}
