import { together } from '../../base/async.ts';
import type { CallResult } from '../../channels/adapter.ts';
import { providerSpec } from '../../channels/specs.ts';
import { type Class, isBulk } from '../../core/notification/classes.ts';
import { needsWitness } from '../../core/sending/doubt.ts';
import {
  COSTLY_TRIAL_EVERY,
  hasAnsweredSince,
  isFailing,
  isUnanswered,
  type LaneHealth,
  TRIAL_EVERY,
} from '../../core/sending/health.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { logFault } from '../runtime/log.ts';
import { count } from '../runtime/metrics.ts';
import type { Probe } from './probe.ts';

/** Follows how one provider answers one lane, for one batch, and keeps the lane's account of it. */
export class Monitor {
  readonly #lanes: Ledger['lanes'];
  readonly #class: Class;
  readonly #provider: string;
  /** What the account is kept under. Each push service has its own, since each can be down by itself. */
  readonly #name: string;
  /** As read, and then kept up to date with this batch's calls. */
  readonly #health: Promise<LaneHealth>;
  #writes: Promise<unknown>;
  #probing?: Promise<boolean | undefined>;
  #trial?: Promise<unknown>;
  #sample?: string;

  constructor(lanes: Ledger['lanes'], klass: Class, provider: string, name: string) {
    this.#lanes = lanes;
    this.#class = klass;
    this.#provider = provider;
    this.#name = name;
    this.#health = lanes.health(klass, name);
    // A failure surfaces in whichever method awaits it.
    this.#writes = this.#health.catch(() => {});
  }

  /**
   * Whether a real message may go to the provider now. `probe` is absent if it has no sink. With
   * `needsAnswerSince`, the message may go only if the provider has answered a call since then.
   */
  async admits(probe: Probe | undefined, needsAnswerSince: number | undefined): Promise<boolean> {
    const health = await this.#health;
    const lacksAnswer = (): boolean =>
      needsAnswerSince !== undefined && !hasAnsweredSince(health, needsAnswerSince);
    if (!probe) {
      if (lacksAnswer()) return false;
      return !isFailing(health) || this.#mayBeTheTrial();
    }
    // The probe's result goes into `health`.
    if (isFailing(health) || lacksAnswer()) await this.sendProbe(probe, needsAnswerSince);
    return !isFailing(health) && !lacksAnswer();
  }

  /** It is dated after `time`. While a lane is failing, its workers together send one in ten seconds. */
  async sendProbe(probe: Probe, time = 0): Promise<void> {
    if (!isFailing(await this.#health)) {
      await this.#probe(probe, time);
      return;
    }
    this.#trial ??= this.#claimTrial(TRIAL_EVERY).then(
      (isOurs) => isOurs && this.#probe(probe, time),
    );
    await this.#trial;
  }

  /**
   * Whether the call made at `time`, which got no answer, met an outage. If a probe is answered, the failure was that
   * message's own. With no probe, it was an outage if the call before it had failed too.
   */
  async isOutage(time: number, probe?: Probe): Promise<boolean> {
    const health = await this.#health;
    const isAnswered = probe && !isFailing(health) ? await this.#probe(probe, time) : undefined;
    return isAnswered === undefined ? health.failures > 1 : !isAnswered;
  }

  /** True for the first of the batch to ask, if sweep is not waiting for a receipt, or an attempt in doubt may need a witness. */
  async wantsSample(id: string): Promise<boolean> {
    const { sample, failures } = await this.#health;
    const forSweep = this.#provider === 'ses' && !sample;
    const forDoubt = failures > 0 && needsWitness(this.#class, this.#provider);
    if (forSweep || forDoubt) this.#sample ??= id;
    return this.#sample === id;
  }

  /** Takes account of the call made for a notification at `sentAt`. */
  async noteCall(result: CallResult, id: string, sentAt: number): Promise<void> {
    const health = await this.#health;
    if (isUnanswered(result) || health.failures > 0) this.#count(health, result);
    if (result.kind !== 'accepted' || this.#sample !== id) return;
    this.#watch(sentAt);
    if (this.#provider === 'ses' && !health.sample)
      this.#write(() => this.#lanes.openSample(this.#class, { id, at: sentAt }));
  }

  /** Waits for its reads and writes, so that none outlives the invocation. */
  async close(): Promise<void> {
    await this.#writes;
  }

  /** Says whether it was answered. Those who ask while one is under way share it. */
  #probe(probe: Probe, after: number): Promise<boolean | undefined> {
    const sentAt = Math.max(Date.now(), after + 1);
    this.#probing ??= probe(sentAt).then(async (result) => {
      this.#probing = undefined;
      if (!result) return undefined;
      this.#count(await this.#health, result);
      if (result.kind === 'accepted') this.#watch(sentAt);
      return !isUnanswered(result);
    });
    return this.#probing;
  }

  /** With no sink, a real message is the trial. Bulk goes last, if one that is left in doubt could never be repeated. */
  async #mayBeTheTrial(): Promise<boolean> {
    if (!isBulk(this.#class) || providerSpec(this.#provider).idempotentFor)
      return this.#claimTrial(TRIAL_EVERY);
    const before = await together(
      (['security', 'transactional'] as const).map((lane) => this.#lanes.health(lane, this.#name)),
    );
    const isBeingTried = before.some(
      (other) => isFailing(other) && Number(other.trialAt) > Date.now() - COSTLY_TRIAL_EVERY,
    );
    return !isBeingTried && this.#claimTrial(COSTLY_TRIAL_EVERY);
  }

  #claimTrial(interval: number): Promise<boolean> {
    return this.#lanes.claimTrial(this.#class, this.#name, Date.now(), interval);
  }

  #count(health: LaneHealth, result: CallResult): void {
    const now = Date.now();
    if (isUnanswered(result)) {
      health.failures++;
      if (isFailing(health)) count('SendingPaused');
      this.#write(() => this.#lanes.countFailure(this.#class, this.#name, now));
    } else {
      Object.assign(health, { failures: 0, answeredAt: now });
      this.#write(() => this.#lanes.noteAnswer(this.#class, this.#name, now));
    }
  }

  #watch(sentAt: number): void {
    if (needsWitness(this.#class, this.#provider))
      this.#write(() => this.#lanes.watch({ lane: this.#class, provider: this.#provider, sentAt }));
  }

  /** In order, and in the background: the lane's bookkeeping must not stand between a send and its record. */
  #write(write: () => Promise<void>): void {
    this.#writes = this.#writes
      .then(write)
      .catch((error: unknown) => logFault("The lane's health could not be recorded", error));
  }
}
