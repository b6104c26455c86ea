import { DAY } from '../../base/time.ts';
import type { Class } from '../../core/notification/classes.ts';
import type { Lane } from '../../core/notification/lanes.ts';
import type { Witness } from '../../core/sending/doubt.ts';
import type { LaneHealth } from '../../core/sending/health.ts';
import type { WatchedCall } from '../../core/sending/tags.ts';
import { keys, timeIn } from './keys.ts';
import { type Row, type Table, toTtl } from './table.ts';

const WATCHED_CALLS_KEPT = 30 * DAY;

/** What a lane's workers share: how each provider has been answering, and the calls that test its receipt feed. */
export class Lanes {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  async health(lane: Lane, provider?: string): Promise<LaneHealth> {
    return {
      failures: 0,
      ...(await this.#table.get<Row & Partial<LaneHealth>>(keys.lane(lane, provider))),
    };
  }

  /** A retried write may count a failure twice, which only slows the lane one call sooner. */
  async countFailure(lane: Lane, provider: string, now: number): Promise<void> {
    const set = ['failures = if_not_exists(failures, :zero) + :one', 'trialAt = :now'];
    await this.#table.update(keys.lane(lane, provider), {
      set,
      values: { ':zero': 0, ':one': 1, ':now': now },
    });
  }

  async noteAnswer(lane: Lane, provider: string, now: number): Promise<void> {
    const change = {
      set: ['answeredAt = :now'],
      remove: ['failures', 'trialAt'],
      values: { ':now': now },
    };
    await this.#table.update(keys.lane(lane, provider), change);
  }

  /** True for one caller in each interval. */
  async claimTrial(lane: Lane, provider: string, now: number, interval: number): Promise<boolean> {
    const when = 'attribute_not_exists(trialAt) OR trialAt <= :before';
    return (
      await this.#table.update(keys.lane(lane, provider), {
        set: ['trialAt = :now'],
        when,
        values: { ':now': now, ':before': now - interval },
      })
    ).written;
  }

  async openSample(klass: Class, sample: LaneHealth['sample']): Promise<void> {
    await this.#table.update(keys.lane(klass), {
      set: ['#sample = :sample'],
      values: { ':sample': sample },
    });
  }

  async closeSample(klass: Class, checked: LaneHealth['checked']): Promise<void> {
    await this.#table.update(keys.lane(klass), {
      remove: ['#sample'],
      ...(checked && { set: ['#checked = :checked'], values: { ':checked': checked } }),
    });
  }

  async watch(call: WatchedCall): Promise<void> {
    const values = { ':ttl': toTtl(call.sentAt + WATCHED_CALLS_KEPT) };
    await this.#table.update(keys.watchedCall(call), { set: ['#ttl = :ttl'], values });
  }

  /** The receipt may come before the call is noted. It proves as well that the provider accepted it. */
  async noteReceipt(call: WatchedCall, now: number): Promise<void> {
    const set = ['receivedAt = if_not_exists(receivedAt, :now)', '#ttl = :ttl'];
    const values = { ':now': now, ':ttl': toTtl(call.sentAt + WATCHED_CALLS_KEPT) };
    await this.#table.update(keys.watchedCall(call), { set, values });
  }

  /** Only the first counts: if it has no receipt, the feed was losing them, and may have lost the attempt's. */
  async witnessAfter(attempt: WatchedCall): Promise<Witness | undefined> {
    const { pk, sk } = keys.watchedCall(attempt);
    const [first] = await this.#table.query<Row & { receivedAt?: number }>({
      KeyConditionExpression: 'pk = :pk AND sk > :sk',
      ExpressionAttributeValues: { ':pk': pk, ':sk': sk },
      Limit: 1,
    });
    return first && { sentAt: timeIn(first.sk), receivedAt: first.receivedAt };
  }
}
