import { together } from '../../base/async.ts';
import { passingFault } from '../../base/fault.ts';
import { hash } from '../../base/hash.ts';
import type { EventIdentity } from '../../core/events/event.ts';
import type { FanOut, FanOutContent } from '../../core/events/fan-out.ts';
import { listInHand } from '../../core/events/fan-out.ts';
import type { DueEntry } from './due.ts';
import type { Handle } from './handles.ts';
import type { Key } from './keys.ts';
import { indexKeys, keys, prefixes } from './keys.ts';
import type { ContentRow } from './notification-row.ts';
import { PRESUMED_LOST_AFTER } from './notification-row.ts';
import type { Companion, Row } from './table.ts';
import { isLive, type Table, toTtl } from './table.ts';

/** A fan-out as the ledger gave it. Only such a one can be saved. */
export type StoredFanOut = FanOut & Row & { dueKey?: string; wakeAt?: number };

/** An event has one for each set of lists that it has come with, which is nearly always one. */
const MOST_FOR_AN_EVENT = 100;

export const handleOfFanOut = ({ pk, sk }: Key): Handle => `${pk}/${sk}`;

function toRow(key: Key, fanOut: FanOut): Omit<StoredFanOut, 'v'> {
  const isOpen = listInHand(fanOut) !== undefined;
  return {
    ...fanOut,
    ...key,
    ttl: toTtl(fanOut.retainUntil),
    dueKey: isOpen ? indexKeys.sharded(prefixes.fanOut(), key.pk) : undefined,
    wakeAt: isOpen ? Date.now() + PRESUMED_LOST_AFTER : undefined,
  };
}

/**
 * How far each event has got through its lists. Progress is saved only after the notifications
 * before it are written, so a worker that dies skips nobody. The next does that part again, and
 * finds them there, so it repeats nobody.
 */
export class FanOuts {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  /** False for a repeat of the event, which reaches nobody new. */
  async begin(fresh: FanOut, content: FanOutContent): Promise<boolean> {
    const names = fresh.lists.map(({ list }) => list);
    const key = keys.fanOut(fresh, hash(fresh.event, names.toSorted()));
    const earlier = (await this.ofEvent(fresh)).filter(({ event }) => event === fresh.event);
    const old = earlier.find(({ sk }) => sk === key.sk);
    if (old && !old.hasFailures) return false;

    const overlapping = earlier.filter(({ lists }) =>
      lists.some(({ list }) => names.includes(list)),
    );
    const takenAt = Math.min(fresh.takenAt, ...overlapping.map((one) => one.takenAt));
    const row = toRow(key, { ...fresh, takenAt });
    const contentRow = {
      ...keys.fanOutContent(key),
      content: JSON.stringify(content),
      ttl: row.ttl,
    };
    const { written } = await this.#table.swap(old, row, [{ row: contentRow }]);
    // With an `old`, it was a worker that came first, and the fan-out has yet to begin again.
    if (old && !written) throw passingFault('RowTooContended');
    return written;
  }

  async ofEvent(event: EventIdentity): Promise<StoredFanOut[]> {
    const rows = await this.#table.range<StoredFanOut>(keys.fanOut(event), MOST_FOR_AN_EVENT);
    return rows.filter(isLive);
  }

  /** Nothing once it is done. */
  async find(
    handle: Handle,
  ): Promise<{ fanOut: StoredFanOut; content: FanOutContent } | undefined> {
    const [pk = '', sk = ''] = handle.split('/');
    const [fanOut, contentRow] = await together([
      this.#table.get<StoredFanOut>({ pk, sk }),
      this.#table.get<ContentRow>(keys.fanOutContent({ pk, sk })),
    ]);
    return fanOut && contentRow && { fanOut, content: JSON.parse(contentRow.content) };
  }

  /** If another worker has saved its progress since, this writes nothing, and that one leads. */
  async save(asRead: StoredFanOut, next: FanOut): Promise<void> {
    const key = { pk: asRead.pk, sk: asRead.sk };
    const forgetting: Companion = { row: keys.fanOutContent(key), deletes: true };
    await this.#table.swap(asRead, toRow(key, next), listInHand(next) ? [] : [forgetting]);
  }

  /** Notes that another hint is on its way. Gives nothing if the index's entry was stale. */
  async markQueued({ pk, sk, wakeAt }: DueEntry): Promise<StoredFanOut | undefined> {
    const { written, row } = await this.#table.update<StoredFanOut>(
      { pk, sk },
      {
        set: ['wakeAt = :later'],
        when: 'wakeAt = :at',
        values: { ':at': wakeAt, ':later': Date.now() + PRESUMED_LOST_AFTER },
      },
    );
    return written ? row : undefined;
  }
}
