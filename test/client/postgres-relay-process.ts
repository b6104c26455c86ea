// A relay as an app would run it. With "stall", it stops for good between its first send and its
// commit.
import pg from 'pg';
import { PostgresRelay, Producer } from '../../client/index.ts';

const { database, http, stall } = JSON.parse(process.argv[2] as string);
const real = new Producer(http);
const producer = {
  async tryEmit(events) {
    const failures = await real.tryEmit(events);
    if (events.length > 0) process.send?.(events.map(({ event_id }) => event_id));
    return stall ? new Promise(() => {}) : failures;
  },
};
const stop = new AbortController();
process.once('SIGTERM', () => stop.abort());
const pool = new pg.Pool(database);
process.send?.([]);
await new PostgresRelay({ pool, producer }).run(stop.signal);
await pool.end();
process.disconnect();
