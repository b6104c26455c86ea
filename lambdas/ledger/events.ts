import { hash } from '../../base/hash.ts';
import type { Problem } from '../../base/problem.ts';
import type { EventIdentity } from '../../core/events/event.ts';
import { keys } from './keys.ts';
import { isLive, type Row, type Table, toTtl } from './table.ts';

/** What came of one arrival of an event. Repeats that end alike share a row. */
interface ArrivalRecord {
  event: string;
  at: number;
  accepted: boolean;
  notificationIds: string[];
  problems: Problem[];
  /** The types whose waiting mail it cancels, if there are any. */
  cancels?: string[];
  /** It only adds notifications that a fan-out made. */
  isOfFanOut?: true;
}

const MOST_ARRIVALS = 100;

/** What intake made of each event, so that it can be looked up by its id. */
export class Events {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  record(identity: EventIdentity, arrival: ArrivalRecord, retainUntil: number): Promise<void> {
    const { event, accepted, notificationIds, problems } = arrival;
    const key = keys.event(identity, hash(event, accepted, notificationIds, problems));
    return this.#table.put({ ...key, ...arrival, ttl: toTtl(retainUntil) });
  }

  /** Oldest first. Of two at the same time, the one with fewer problems comes last. */
  async arrivals(identity: EventIdentity): Promise<ArrivalRecord[]> {
    const rows = await this.#table.range<Row & ArrivalRecord>(keys.event(identity), MOST_ARRIVALS);
    return rows.filter(isLive).sort((a, b) => a.at - b.at || b.problems.length - a.problems.length);
  }
}
