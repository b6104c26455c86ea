import type { Track } from '../../core/notification/classes.ts';
import type { Lane } from '../../core/notification/lanes.ts';
import type { Device } from '../../core/people/device.ts';
import { hostOf } from '../../core/people/device.ts';
import type { Backlog } from '../../core/sending/doubt.ts';
import { receiptTrackOf } from '../../core/stack/providers.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Queue } from '../queues/queue.ts';
import { Monitor } from './monitor.ts';
import { Pacer } from './pacer.ts';

/** What the messages of one batch share. */
export class Batch {
  readonly #ledger: Ledger;
  readonly #lane: Lane;
  readonly #receiptQueues: Map<Track, Queue>;
  readonly #monitors = new Map<string, Monitor>();
  #pacer?: Pacer;

  constructor(
    ledger: Ledger,
    lane: Lane,
    firstProvider: string | undefined,
    receiptQueues: Map<Track, Queue>,
  ) {
    this.#ledger = ledger;
    this.#lane = lane;
    this.#receiptQueues = receiptQueues;
    // The usual provider's are opened now, so that their reads overlap the notifications'.
    if (firstProvider !== 'ses') return;
    this.monitorOf('ses');
    this.pacerOf('ses');
  }

  /** A webhook's trouble is one endpoint's, and the inbox's is the ledger's, so neither has an outage to watch for. */
  monitorOf(provider: string, device?: Device): Monitor | undefined {
    if (this.#lane === 'webhook' || provider === 'inbox') return undefined;
    const name = device?.kind === 'webpush' ? `${provider}#${hostOf(device)}` : provider;
    const monitor =
      this.#monitors.get(name) ?? new Monitor(this.#ledger.lanes, this.#lane, provider, name);
    this.#monitors.set(name, monitor);
    return monitor;
  }

  pacerOf(provider: string): Pacer | undefined {
    if (this.#lane === 'webhook' || provider !== 'ses') return undefined;
    this.#pacer ??= new Pacer(this.#ledger.pace, this.#lane);
    return this.#pacer;
  }

  async backlogOf(provider: string): Promise<Backlog | undefined> {
    if (this.#lane === 'webhook') return undefined;
    return this.#receiptQueues.get(receiptTrackOf(provider, this.#lane))?.counts();
  }

  async close(): Promise<void> {
    await Promise.all([this.#pacer, ...this.#monitors.values()].map((part) => part?.close()));
  }
}
