import { setTimeout as sleep } from 'node:timers/promises';
import { EventBridgeClient } from '@aws-sdk/client-eventbridge';
import { SECOND } from '../../../base/time.ts';
import type { Api } from '../../../client/api.ts';
import { Producer } from '../../../client/producer.ts';
import { inGroups } from '../../rows/groups.ts';
import type { Target } from '../../terminal/target.ts';
import type { Mailing } from './mailing.ts';
import { eventFor, type GoodRow } from './rows.ts';

const AT_ONCE = 50;
const SECONDS_TO_ARRIVE = 30;

export interface Route {
  api: Api;
  aws: Target['aws'];
  bus: string;
  /** The operator named the bus, so it may be the wrong one. */
  isGuess: boolean;
}

/** EventBridge answers 200 even for a bus that does not exist. */
async function awaitArrival({ api, bus }: Route, eventId: string | number): Promise<void> {
  for (let second = 0; second < SECONDS_TO_ARRIVE; second++) {
    if (await api.getEvent(eventId)) return;
    await sleep(SECOND);
  }
  throw new Error(
    `The first event did not reach Postroom in ${SECONDS_TO_ARRIVE} seconds. ` +
      `Is ${bus} this stack's bus?`,
  );
}

/** Yields how many more events the bus has taken, and throws once it refuses one. */
export async function* emitAll(
  route: Route,
  mailing: Mailing,
  rows: AsyncIterable<GoodRow>,
): AsyncGenerator<number> {
  const producer = new Producer({ bus: route.bus, eventBridge: new EventBridgeClient(route.aws) });
  let isProven = !route.isGuess;
  for await (const group of inGroups(rows, AT_ONCE)) {
    const events = group.map((row) => eventFor(mailing, row));
    const failures = await producer.tryEmit(events);
    if (!isProven && failures.length === 0) await awaitArrival(route, events[0]?.event_id ?? '');
    isProven = true;
    yield events.length - failures.length;
    if (failures[0]) {
      throw new Error(`The bus ${route.bus} refused an event: ${failures[0].detail}`);
    }
  }
}
