import { SECOND } from '../../base/time.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { untilSecondIsOver } from './second.ts';

/** Sweep goes on with whatever is left after this long. */
const ERASING_FOR = 10 * SECOND;

export async function erase(ledger: Ledger, userId: string): Promise<undefined> {
  const erasedAt = await ledger.erasure.erase(userId, Date.now() + ERASING_FOR);
  await untilSecondIsOver(erasedAt);
}
