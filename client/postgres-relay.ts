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

interface BatchResult<Event> {
  sent: number;
  /** The `error` of each row that will not be tried again, by the row's id. */
  refused: Map<string, string>;
  /** The failure of each row that will be tried again, by the row's id. */
  failed: Map<string, Failure<Event>>;
}

const BATCH_SIZE = 50;
const IDLE_WAIT = 500;
const LONGEST_WAIT = 15_000;

// The timeout frees the rows of a relay that is frozen or cut off. A batch's retries take under a
// minute.
const BEGIN =
  "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '2min'";

// Rows that have failed go last, so they cannot hold up others. The columns are cast to text so
// that no type parser which the app has set on `pg` can change them.
const LOCK_ROWS =
  'SELECT id::text, floor(extract(epoch FROM created_at) * 1000)::text AS created_ms,\n' +
  `  CASE WHEN octet_length(event) <= ${4 * MAX_EVENT_BYTES} THEN event END AS event\n` +
  '  FROM postroom_outbox AS waiting WHERE error IS NULL ' +
  `ORDER BY failures, waiting.id LIMIT ${BATCH_SIZE} FOR UPDATE SKIP LOCKED`;

const DELETE_SENT = 'DELETE FROM postroom_outbox WHERE id = ANY($1)';
const COUNT_FAILURE = 'UPDATE postroom_outbox SET failures = failures + 1 WHERE id = ANY($1)';
const SET_ERROR = 'UPDATE postroom_outbox SET error = $2 WHERE id = $1';

function parseRow({ event, created_ms }: Row): { event: PostroomEvent } | { error: string } {
  if (event === null) {
    return { error: `too_large: event is larger than ${MAX_EVENT_BYTES / 1024} KB` };
  }
  try {
    return { event: stamped(JSON.parse(event), new Date(Number(created_ms))) };
  } catch {
    return { error: 'malformed_json: event is not JSON' };
  }
}

/** Logs only the message: on some errors, `pg` puts its client, with the connection's settings. */
function logError(error: Error): void {
  console.error(`Postroom's outbox relay: ${error.message || error.stack}`);
}

/** Hands the rows of `postroom_outbox` to Postroom. Any number may run at once. */
export class PostgresRelay<Event extends PostroomEvent = PostroomEvent> {
  readonly #pool: PostgresRelayOptions['pool'];
  readonly #producer: PostgresRelayOptions<Event>['producer'];
  readonly #report: (error: Error) => void;

  constructor({ pool, producer, onError }: PostgresRelayOptions<Event>) {
    this.#pool = pool;
    this.#producer = producer;
    this.#report = onError ?? logError;
  }

  /**
   * Sends until no row is free, or `signal` aborts. Throws if the database or Postroom fails; the
   * unsent rows stay.
   */
  async drain(signal?: AbortSignal): Promise<Drained> {
    const total = { sent: 0, refused: 0 };
    while (!signal?.aborted) {
      const { sent, refused } = await this.#relayBatch();
      total.sent += sent;
      total.refused += refused;
      if (sent + refused < BATCH_SIZE) break;
    }
    return total;
  }

  /**
   * Drains again and again, through any failure. Once `signal` aborts, it finishes its batch and
   * resolves.
   */
  async run(signal: AbortSignal): Promise<void> {
    // A pool with no listener ends the process when the database closes an idle connection.
    const report = (error: Error): void => this.#report(error);
    this.#pool.on?.('error', report);
    try {
      let wait = IDLE_WAIT;
      while (!signal.aborted) {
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

  async #relayBatch(): Promise<Drained> {
    const client = await this.#pool.connect();
    // A connection that is lost between two queries says why only through this event.
    let lost: Error | undefined;
    const onLost = (error: Error): void => {
      lost ??= error;
    };
    client.on?.('error', onLost);
    let result: BatchResult<Event>;
    try {
      result = await this.#sendInTransaction(client);
    } catch (error) {
      // Closing the connection rolls back, and frees the rows.
      client.release(true);
      throw lost ?? error;
    }
    client.off?.('error', onLost);
    client.release();

    const { sent, refused, failed } = result;
    for (const [id, why] of refused) {
      this.#report(new Error(`Row ${id} of postroom_outbox was refused, and stays there. ${why}`));
    }
    if (failed.size > 0) throw new EmitError([...failed.values()]);
    return { sent, refused: refused.size };
  }

  /**
   * The rows stay locked while they are sent, so a relay that dies leaves them to the next.
   * Postroom drops the repeats.
   */
  async #sendInTransaction(client: PooledClient): Promise<BatchResult<Event>> {
    await client.query(BEGIN);
    const rows = (await client.query(LOCK_ROWS)).rows as Row[];

    const rowIdOf = new Map<Event, string>();
    const refused = new Map<string, string>();
    for (const row of rows) {
      const parsed = parseRow(row);
      if ('error' in parsed) refused.set(row.id, parsed.error);
      else rowIdOf.set(parsed.event as Event, row.id);
    }

    const failures = await this.#producer.tryEmit([...rowIdOf.keys()]);
    const failed = new Map<string, Failure<Event>>();
    for (const failure of failures) {
      const id = rowIdOf.get(failure.event) as string;
      if (failure.blame === 'setup' || failure.blame === 'passing') {
        failed.set(id, failure);
      } else {
        // The detail can name a field of the event, and a text column cannot hold NUL.
        refused.set(id, `${failure.code}: ${failure.detail}`.replaceAll('\0', '\\0'));
      }
    }

    const sent = rows.map(({ id }) => id).filter((id) => !refused.has(id) && !failed.has(id));
    if (sent.length > 0) await client.query(DELETE_SENT, [sent]);
    if (failed.size > 0) await client.query(COUNT_FAILURE, [[...failed.keys()]]);
    for (const [id, error] of refused) await client.query(SET_ERROR, [id, error]);
    await client.query('COMMIT');
    return { sent: sent.length, refused, failed };
  }
}
