import { sleep } from '../../base/async.ts';
import { SECOND } from '../../base/time.ts';

/**
 * A cancel or an erasure waits for this before it answers. It covers events up to its own time, and
 * the bus rounds an event's time down to a whole second. Without the wait, it could also cover an
 * event that was emitted after the answer.
 */
export async function untilSecondIsOver(time: number): Promise<void> {
  const end = (Math.floor(time / SECOND) + 1) * SECOND;
  // A timer can fire a millisecond early.
  while (Date.now() < end) await sleep(end - Date.now());
}
