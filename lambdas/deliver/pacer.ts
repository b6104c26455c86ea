import { batchCalls, sleep } from '../../base/async.ts';
import { SECOND } from '../../base/time.ts';
import type { Obstacle } from '../../channels/adapter.ts';
import type { Class } from '../../core/notification/classes.ts';
import { allowedRate, type Quota, roomUntil } from '../../core/sending/allowance.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { logFault } from '../runtime/log.ts';
import { count } from '../runtime/metrics.ts';

export interface Unavailable {
  obstacle: Obstacle;
  detail: string;
}

/** How far ahead a class may book. Each sees further than the classes after it, so it finds a turn when they find none. */
const horizonOf = (klass: Class): number =>
  ({ security: 20, transactional: 7, marketing: 4, digest: 4 })[klass] * SECOND;

/** Gives one batch's sends their turns at SES, which alone has a quota that we pace to. */
export class Pacer {
  readonly #pace: Ledger['pace'];
  readonly #class: Class;
  readonly #quota: Promise<Quota>;

  constructor(pace: Ledger['pace'], klass: Class) {
    this.#pace = pace;
    this.#class = klass;
    this.#quota = pace.quota();
    // A failure surfaces in whichever method awaits it.
    this.#quota.catch(() => {});
  }

  /**
   * Returns when it is this send's turn, or with the reason why it must wait longer than a worker should.
   * While its few workers sleep, the queue holds the backlog, and that costs no writes and no receives.
   */
  async awaitTurn(): Promise<Unavailable | undefined> {
    if (this.#class === 'security') return undefined;
    const quota = await this.#quota;
    if (!quota.enabled) return { obstacle: 'provider_paused', detail: 'SendingDisabled' };
    const closesAt = roomUntil(quota, this.#class);
    // Past the daily allowance there is no use in booking.
    let turn = Date.now() < closesAt ? await this.#book(quota) : closesAt;
    if (turn === undefined) {
      await sleep(horizonOf(this.#class));
      turn = await this.#book(quota);
    }
    if (turn === undefined) return { obstacle: 'throttled', detail: 'NoTurnFree' };
    if (turn >= closesAt) {
      count('SendingPaused');
      return { obstacle: 'provider_paused', detail: 'DailyAllowanceSpent' };
    }
    if (turn > Date.now()) await sleep(turn - Date.now());
    return undefined;
  }

  /** A batch's sends book together, in one write. */
  readonly #book = batchCalls((asks: Quota[]) => {
    const quota = asks[0] as Quota;
    return this.#pace.book(
      asks.length,
      quota.rate,
      allowedRate(quota, this.#class),
      horizonOf(this.#class),
    );
  });

  /** Security mail never waits for a turn. It books one afterwards, so that the other lanes give way. Never throws. */
  async noteSend(): Promise<void> {
    if (this.#class !== 'security') return;
    await this.#quota
      .then(this.#book)
      .catch((error: unknown) => logFault('A turn could not be booked', error));
  }

  /** Waits for the read that the constructor began, so that it does not outlive the invocation. */
  async close(): Promise<void> {
    await Promise.allSettled([this.#quota]);
  }
}
