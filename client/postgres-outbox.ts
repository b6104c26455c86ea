import type { PostroomEvent } from './event.ts';
import { entryOf } from './outbox-entry.ts';

/** One connection, in the shape of `pg`'s. */
export interface PostgresClient {
  query(text: string, values?: unknown[]): Promise<unknown>;
  getTransactionStatus?(): string | null;
  /** Only a pool has this. */
  totalCount?: never;
}

/** PostgreSQL's transaction status "idle". */
const NOT_IN_TRANSACTION = 'I';

/** Stores events in the app's own transaction, for a `PostgresRelay` to send. */
export class PostgresOutbox<Event extends PostroomEvent = PostroomEvent> {
  // `event` is text because jsonb refuses \u0000 and lone surrogates, which would abort the
  // app's transaction.
  static readonly schema = `CREATE TABLE IF NOT EXISTS postroom_outbox (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  event text NOT NULL,
  created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  failures integer NOT NULL DEFAULT 0,
  error text
);
CREATE INDEX IF NOT EXISTS postroom_outbox_waiting ON postroom_outbox (failures, id) \
WHERE error IS NULL;`;

  /**
   * `client` is the one that ran `BEGIN`. If any event is refused, it throws an `EmitError` and
   * stores none.
   */
  async add(client: PostgresClient, events: Event | readonly Event[]): Promise<void> {
    if ('totalCount' in client) {
      throw new Error(
        'The outbox was given a pool, which would commit the event by itself. ' +
          'Pass the client that ran BEGIN',
      );
    }
    if (client.getTransactionStatus?.() === NOT_IN_TRANSACTION) {
      throw new Error(
        'The outbox was given a client that is not in a transaction. ' +
          'Await BEGIN on that client first',
      );
    }
    const entries = (Array.isArray(events) ? events : [events]).map(entryOf);
    await client.query('INSERT INTO postroom_outbox (event) SELECT unnest($1::text[])', [entries]);
  }
}
