import { hash } from '../../base/hash.ts';
import type { Problem } from '../../base/problem.ts';
import { keys } from './keys.ts';
import { isLive, type Row, type Table, toTtl } from './table.ts';

/** What came of one arrival of an event. Repeats that end alike share a row. */
interface Sighting {
  event: string;
  at: number;
  accepted: boolean;
  notificationIds: string[];
  problems: Problem[];
}

const MOST_SIGHTINGS = 100;

export class Events {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  record(eventId: string, sighting: Sighting, retainUntil: number): Promise<void> {
    const key = keys.event(
      eventId,
      hash(sighting.event, sighting.accepted, sighting.notificationIds, sighting.problems),
    );
    return this.#table.put({ ...key, ...sighting, ttl: toTtl(retainUntil) });
  }

  /** Oldest first. */
  async sightings(eventId: string): Promise<Sighting[]> {
    const rows = await this.#table.partition<Row & Sighting>(
      keys.event(eventId).pk,
      MOST_SIGHTINGS,
    );
    return rows.filter(isLive).sort((a, b) => a.at - b.at || b.problems.length - a.problems.length);
  }
}
