import { batchCalls, sleep } from '../../base/async.ts';
import type { Obstacle } from '../../channels/adapter.ts';
import type { Class } from '../../core/notification/classes.ts';
import type { Notification } from '../../core/notification/model.ts';
import { allowedRate, type Quota, roomUntil, UNMEASURED } from '../../core/sending/allowance.ts';
import { horizonOf, triesToBook } from '../../core/sending/horizon.ts';
import type { ProviderSettings } from '../../core/stack/providers.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { logFault } from '../runtime/log.ts';
import { count } from '../runtime/metrics.ts';

export interface Unavailable {
  obstacle: Obstacle;
  detail: string;
}

/** One send that wants a turn. */
interface Ask {
  quota: Quota;
  weight: number;
}

/**
 * Security mail goes at once, and books its turn afterwards. Only once the provider has had no room
 * for it does it wait for a turn, which the other classes then leave free.
 */
const goesAtOnce = ({ class: klass, decisions }: Notification): boolean =>
  klass === 'security' && decisions.at(-1)?.reason !== 'throttled';

async function quotaOf(pace: Ledger['pace'], provider: ProviderSettings): Promise<Quota> {
  const { kind, ratePerSecond: rate = Number.POSITIVE_INFINITY } = provider;
  if (kind !== 'ses') return { ...UNMEASURED, rate };
  const measured = await pace.quota();
  return { ...measured, rate: Math.min(measured.rate, rate) };
}

/** Gives one batch's sends their turns at one provider. */
export class Pacer {
  readonly #pace: Ledger['pace'];
  readonly #class: Class;
  readonly #provider: string;
  readonly #quota: Promise<Quota>;

  /** Gives a send its turn, if one is free. A batch's sends book together, in one write. */
  readonly #book = batchCalls((asks: Ask[]) => {
    // Each send asks with the same quota.
    const { quota } = asks[0] as Ask;
    return this.#pace.book({
      provider: this.#provider,
      weights: asks.map(({ weight }) => weight),
      accountRate: quota.rate,
      rate: allowedRate(quota, this.#class),
      horizon: horizonOf(this.#class, quota.rate),
    });
  });

  constructor(pace: Ledger['pace'], klass: Class, provider: ProviderSettings) {
    this.#pace = pace;
    this.#class = klass;
    this.#provider = provider.kind;
    this.#quota = quotaOf(pace, provider);
    // A failed read is thrown by the method that awaits it. Until then it must not be unhandled.
    this.#quota.catch(() => {});
  }

  /**
   * Sleeps until it is this send's turn. If that is further off than a worker should wait, it gives
   * the reason instead. While a lane's few workers sleep, its queue holds the backlog, which costs
   * no writes and no receives.
   */
  async awaitTurn(notification: Notification, weight: number): Promise<Unavailable | undefined> {
    if (goesAtOnce(notification)) return undefined;
    const quota = await this.#quota;
    // Security mail is always tried, since the measurement may be a minute old.
    const isSecurity = this.#class === 'security';
    if (!quota.enabled && !isSecurity) {
      return { obstacle: 'provider_paused', detail: 'SendingDisabled' };
    }

    const allowanceEndsAt = isSecurity ? Number.POSITIVE_INFINITY : roomUntil(quota, this.#class);
    // Past the daily allowance there is no use in booking.
    const hasAllowance = Date.now() < allowanceEndsAt;
    const turn = hasAllowance ? await this.#bookSoon({ quota, weight }) : allowanceEndsAt;
    if (turn === undefined) return { obstacle: 'throttled', detail: 'NoTurnFree' };
    if (turn >= allowanceEndsAt) {
      count('SendingPaused');
      return { obstacle: 'provider_paused', detail: 'DailyAllowanceSpent' };
    }
    if (turn > Date.now()) await sleep(turn - Date.now());
    return undefined;
  }

  async #bookSoon(ask: Ask): Promise<number | undefined> {
    const { rate } = ask.quota;
    for (let tries = 1; ; tries++) {
      const turn = await this.#book(ask);
      if (turn !== undefined || tries === triesToBook(this.#class, rate)) return turn;
      await sleep(horizonOf(this.#class, rate));
    }
  }

  /** Books for a send that went at once, so that the other lanes give way. Never throws. */
  async noteSend(notification: Notification, weight: number): Promise<void> {
    if (!goesAtOnce(notification)) return;
    try {
      await this.#book({ quota: await this.#quota, weight });
    } catch (error) {
      logFault('A turn could not be booked', error);
    }
  }

  /** Waits for the read that the constructor began, so that it does not outlive the invocation. */
  async close(): Promise<void> {
    await Promise.allSettled([this.#quota]);
  }
}
