import { setTimeout as sleep } from 'node:timers/promises';
import { MAX_EVENT_BYTES } from '../core/events/limits.ts';
import type { PostroomEvent } from './event.ts';
import { stamped } from './outbox-entry.ts';
import { EmitError, type Failure, type Producer } from './producer.ts';

interface Emitter {
  on?(name: 'error', listener: (error: Error) => void): unknown;
  off?(name: 'error', listener: (error: Error) => void): unknown;
}

interface PooledClient extends Emitter {
  query(text: string, values?: unknown[]): Promise<{ rows: unknown[] }>;
  release(destroy?: boolean): void;
}

export interface PostgresRelayOptions<Event extends PostroomEvent = PostroomEvent> {
  /** A `pg` Pool, or anything of its shape. */
  pool: Emitter & { connect(): Promise<PooledClient> };
  producer: Pick<Producer<Event>, 'tryEmit'>;
  /**
   * Told of each row that is refused, and of each failure that `run` outlives.
   * @default console.error
   */
  onError?: (error: Error) => void;
}

export interface Drained {
  sent: number;
  /** Rows that stay in the table with an `error`. */
  refused: number;
}

interface Row {
  id: string;
  /** Null if it is too large to fetch. */
  event: string | null;
  created_ms: string;
}

const BATCH = 50;
const [IDLE_WAIT, LONGEST_WAIT] = [500, 15_000];

// The timeout frees the rows of a relay that is frozen or cut off. A batch's retries take under a minute.
const BEGIN =
  "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '2min'";

// Rows that have failed go last, so they cannot hold up others. The casts keep the app's own type parsers out of it.
const CLAIM = `SELECT id::text, floor(extract(epoch FROM created_at) * 1000)::text AS created_ms,
  CASE WHEN octet_length(event) <= ${4 * MAX_EVENT_BYTES} THEN event END AS event
  FROM postroom_outbox AS waiting WHERE error IS NULL ORDER BY failures, waiting.id LIMIT ${BATCH} FOR UPDATE SKIP LOCKED`;

/** A row's event, or why it has none. */
function read({ event, created_ms }: Row): PostroomEvent | string {
  if (event === null) return `too_large: event is larger than ${MAX_EVENT_BYTES / 1024} KB`;
  try {
    return stamped(JSON.parse(event), new Date(Number(created_ms)));
  } catch {
    return 'malformed_json: event is not JSON';
  }
}

/** Hands the rows of `postroom_outbox` to Postroom. Any number may run at once. */
export class PostgresRelay<Event extends PostroomEvent = PostroomEvent> {
  readonly #pool: PostgresRelayOptions['pool'];
  readonly #producer: PostgresRelayOptions<Event>['producer'];
  readonly #report: (error: Error) => void;

  constructor({ pool, producer, onError }: PostgresRelayOptions<Event>) {
    this.#pool = pool;
    this.#producer = producer;
    // Not the whole error: pg hangs its client, with the connection's settings, on some.
    this.#report =
      onError ??
      ((error): void => console.error(`Postroom's outbox relay: ${error.message || error.stack}`));
  }

  /** Sends until no row is free, or `signal` aborts. Throws if the database or Postroom fails; the unsent rows stay. */
  async drain(signal?: AbortSignal): Promise<Drained> {
    const total = { sent: 0, refused: 0 };
    while (!signal?.aborted) {
      const { sent, refused } = await this.#batch();
      total.sent += sent;
      total.refused += refused;
      if (sent + refused < BATCH) break;
    }
    return total;
  }

  /** Drains again and again, through any failure. Once `signal` aborts, it finishes its batch and resolves. */
  async run(signal: AbortSignal): Promise<void> {
    // A pool with no listener ends the process when the database closes an idle connection.
    const report = (error: Error): void => this.#report(error);
    this.#pool.on?.('error', report);
    try {
      for (let wait = IDLE_WAIT; !signal.aborted; ) {
        try {
          await this.drain(signal);
          wait = IDLE_WAIT;
        } catch (error) {
          report(error as Error);
          wait = Math.min(2 * wait, LONGEST_WAIT);
        }
        await sleep(wait, undefined, { signal }).catch(() => {});
      }
    } finally {
      this.#pool.off?.('error', report);
    }
  }

  async #batch(): Promise<Drained> {
    const client = await this.#pool.connect();
    // A connection that is lost between two queries says why only through this event.
    let lost: Error | undefined;
    const onLost = (error: Error): void => {
      lost ??= error;
    };
    client.on?.('error', onLost);
    const { sent, refused, failed } = await this.#settle(client).catch((error: unknown) => {
      // Closing the connection rolls back, and frees the rows.
      client.release(true);
      throw lost ?? error;
    });
    client.off?.('error', onLost);
    client.release();

    for (const [id, why] of refused)
      this.#report(new Error(`Row ${id} of postroom_outbox was refused, and stays there. ${why}`));
    if (failed.size > 0) throw new EmitError([...failed.values()]);
    return { sent, refused: refused.size };
  }

  /** The rows stay locked while they are sent, so a relay that dies leaves them to the next. Postroom drops the repeats. */
  async #settle(
    client: PooledClient,
  ): Promise<{ sent: number; refused: Map<string, string>; failed: Map<string, Failure<Event>> }> {
    await client.query(BEGIN);
    const rows = (await client.query(CLAIM)).rows as Row[];
    const ids = new Map<Event, string>();
    const refused = new Map<string, string>();
    const failed = new Map<string, Failure<Event>>();
    for (const row of rows) {
      const event = read(row);
      if (typeof event === 'string') refused.set(row.id, event);
      else ids.set(event as Event, row.id);
    }
    for (const failure of await this.#producer.tryEmit([...ids.keys()])) {
      const id = ids.get(failure.event) as string;
      if (failure.blame === 'setup' || failure.blame === 'passing') failed.set(id, failure);
      // The detail can name a field of the event, and text cannot hold NUL.
      else refused.set(id, `${failure.code}: ${failure.detail}`.replaceAll('\0', '\\0'));
    }

    const sent = rows.map(({ id }) => id).filter((id) => !refused.has(id) && !failed.has(id));
    if (sent.length > 0)
      await client.query('DELETE FROM postroom_outbox WHERE id = ANY($1)', [sent]);
    if (failed.size > 0)
      await client.query('UPDATE postroom_outbox SET failures = failures + 1 WHERE id = ANY($1)', [
        [...failed.keys()],
      ]);
    for (const idAndError of refused)
      await client.query('UPDATE postroom_outbox SET error = $2 WHERE id = $1', idAndError);
    await client.query('COMMIT');
    return { sent: sent.length, refused, failed };
  }
}
