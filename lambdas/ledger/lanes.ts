import { DAY } from '../../base/time.ts';
import type { Class } from '../../core/notification/classes.ts';
import type { Lane } from '../../core/notification/lanes.ts';
import type { Witness } from '../../core/sending/doubt.ts';
import type { LaneHealth } from '../../core/sending/health.ts';
import type { WatchedCall } from '../../core/sending/tags.ts';
import { keys, timeIn } from './keys.ts';
import { type Row, type Table, toTtl } from './table.ts';

const WATCHED_CALLS_KEPT = 30 * DAY;

/**
 * What a lane's workers share: how each provider has been answering, and the calls that test its
 * receipt feed.
 */
export class Lanes {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  async health(lane: Lane, provider?: string): Promise<LaneHealth> {
    const row = await this.#table.get<Row & Partial<LaneHealth>>(keys.lane(lane, provider));
    return { failures: 0, ...row };
  }

  /** A retried write may count a failure twice, which only slows the lane one call sooner. */
  async countFailure(lane: Lane, provider: string, now: number): Promise<void> {
    await this.#table.update(keys.lane(lane, provider), {
      set: ['failures = if_not_exists(failures, :zero) + :one', 'trialAt = :now'],
      values: { ':zero': 0, ':one': 1, ':now': now },
    });
  }

  async noteAnswer(lane: Lane, provider: string, now: number): Promise<void> {
    await this.#table.update(keys.lane(lane, provider), {
      set: ['answeredAt = :now'],
      remove: ['failures', 'trialAt'],
      values: { ':now': now },
    });
  }

  /** Whether the caller may try a failing provider. It is true for one caller in each interval. */
  async claimTrial(lane: Lane, provider: string, now: number, interval: number): Promise<boolean> {
    const { written } = await this.#table.update(keys.lane(lane, provider), {
      set: ['trialAt = :now'],
      when: 'attribute_not_exists(trialAt) OR trialAt <= :before',
      values: { ':now': now, ':before': now - interval },
    });
    return written;
  }

  /** Names a mail that SES accepted. Sweep will check that it gets a receipt. */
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

  /** Notes a probe or a sampled mail that the provider accepted, which may serve as a witness. */
  async watch(call: WatchedCall): Promise<void> {
    const values = { ':ttl': toTtl(call.sentAt + WATCHED_CALLS_KEPT) };
    await this.#table.update(keys.watchedCall(call), { set: ['#ttl = :ttl'], values });
  }

  /**
   * A receipt may come before `watch` has noted its call. It then creates the row, since a receipt
   * proves that the provider accepted the call.
   */
  async noteReceipt(call: WatchedCall, now: number): Promise<void> {
    const set = ['receivedAt = if_not_exists(receivedAt, :now)', '#ttl = :ttl'];
    const values = { ':now': now, ':ttl': toTtl(call.sentAt + WATCHED_CALLS_KEPT) };
    await this.#table.update(keys.watchedCall(call), { set, values });
  }

  /**
   * The first watched call after an attempt. No later one will do: if the first has no receipt, the
   * feed was losing receipts, and may have lost the attempt's too.
   */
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
