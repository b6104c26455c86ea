import { type Quota, UNMEASURED } from '../policy/allowance.ts';
import { keys } from './keys.ts';
import type { Row, Table } from './table.ts';

/** Mails a second that one row books, at one or two writes each. A key takes 1,000 writes a second. */
const SHARD_RATE = 250;

/** Unused time that may be made up in a burst. It must stay well under a second, so that a burst leaves room for security mail. */
const CREDIT = 400;

/** The account's sending allowance, and the timetable on which every lane books its sends. */
export class Pace {
  readonly #table: Table;
  #lastSeen = 0;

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
   * Books the next free moment for one send at `rate` a second, and gives it; or nothing if it is further off than `horizon`.
   * A row holds only `freeAt`, which each booking moves on. A booking repeated by a retry wastes one turn.
   */
  async book(accountRate: number, rate: number, horizon: number): Promise<number | undefined> {
    const shards = Math.ceil(accountRate / SHARD_RATE);
    const key = keys.pace(Math.floor(Math.random() * shards));
    const turn = (1000 * shards) / rate;
    const credit = Math.floor(CREDIT / turn) * turn;
    for (let tries = 0; tries < 4; tries++) {
      const now = Date.now();
      const stale = now - 1.5 * credit;
      const change =
        this.#lastSeen < stale
          ? {
              set: ['freeAt = :start'],
              when: 'attribute_not_exists(freeAt) OR freeAt < :stale',
              values: { ':start': now - credit + turn, ':stale': stale },
            }
          : {
              set: ['freeAt = freeAt + :turn'],
              when: 'freeAt BETWEEN :stale AND :far',
              values: { ':turn': turn, ':stale': stale, ':far': now + horizon },
            };
      const { written, row } = await this.#table.update<Row & { freeAt: number }>(key, change);
      this.#lastSeen = row?.freeAt ?? 0;
      if (written) return Math.floor(this.#lastSeen - turn);
      if (this.#lastSeen > now + horizon) return undefined;
    }
    return undefined;
  }
}
