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

/**
 * How far ahead each class may book. A more urgent class may book further ahead, so it still finds
 * a turn when the others find none.
 */
const HORIZONS: Record<Class, number> = {
  security: 20 * SECOND,
  transactional: 7 * SECOND,
  marketing: 4 * SECOND,
  digest: 4 * SECOND,
};

/** Gives one batch's sends their turns at SES, which alone has a quota that we pace to. */
export class Pacer {
  readonly #pace: Ledger['pace'];
  readonly #class: Class;
  readonly #quota: Promise<Quota>;

  /** Gives a send its turn, if one is free. A batch's sends book together, in one write. */
  readonly #book = batchCalls((asks: Quota[]) => {
    // Each send asks with the same quota.
    const quota = asks[0] as Quota;
    return this.#pace.book({
      count: asks.length,
      accountRate: quota.rate,
      rate: allowedRate(quota, this.#class),
      horizon: HORIZONS[this.#class],
    });
  });

  constructor(pace: Ledger['pace'], klass: Class) {
    this.#pace = pace;
    this.#class = klass;
    this.#quota = pace.quota();
    // A failed read is thrown by the method that awaits it. Until then it must not be unhandled.
    this.#quota.catch(() => {});
  }

  /**
   * Sleeps until it is this send's turn. If that is further off than a worker should wait, it gives
   * the reason instead. While a lane's few workers sleep, its queue holds the backlog, which costs
   * no writes and no receives.
   */
  async awaitTurn(): Promise<Unavailable | undefined> {
    if (this.#class === 'security') return undefined;
    const quota = await this.#quota;
    if (!quota.enabled) return { obstacle: 'provider_paused', detail: 'SendingDisabled' };
    const allowanceEndsAt = roomUntil(quota, this.#class);
    // Past the daily allowance there is no use in booking.
    const hasAllowance = Date.now() < allowanceEndsAt;
    const turn = hasAllowance ? await this.#bookWithOneRetry(quota) : allowanceEndsAt;
    if (turn === undefined) return { obstacle: 'throttled', detail: 'NoTurnFree' };
    if (turn >= allowanceEndsAt) {
      count('SendingPaused');
      return { obstacle: 'provider_paused', detail: 'DailyAllowanceSpent' };
    }
    if (turn > Date.now()) await sleep(turn - Date.now());
    return undefined;
  }

  async #bookWithOneRetry(quota: Quota): Promise<number | undefined> {
    const turn = await this.#book(quota);
    if (turn !== undefined) return turn;
    await sleep(HORIZONS[this.#class]);
    return this.#book(quota);
  }

  /**
   * Security mail never waits for a turn. It books one afterwards, so that the other lanes give
   * way. Never throws.
   */
  async noteSend(): Promise<void> {
    if (this.#class !== 'security') return;
    try {
      await this.#book(await this.#quota);
    } catch (error) {
      logFault('A turn could not be booked', error);
    }
  }

  /** Waits for the read that the constructor began, so that it does not outlive the invocation. */
  async close(): Promise<void> {
    await Promise.allSettled([this.#quota]);
  }
}
