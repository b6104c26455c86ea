import { setTimeout as sleep } from 'node:timers/promises';
import { chunks } from '../base/async.ts';
import { MAX_EVENT_BYTES, MAX_EVENT_TYPE_LENGTH } from '../core/events/limits.ts';
import { type BusOptions, overBus } from './bus.ts';
import type { PostroomEvent } from './event.ts';
import { type HttpOptions, overHttp } from './signed-http.ts';
import type { Refusal, Transport } from './transport.ts';

export type Failure<Event = PostroomEvent> = Refusal & { event: Event };

const MOST_FAILURES_LISTED = 5;

/** Some events were not taken. All the others were, and it is safe to emit any of them again. */
export class EmitError<Event extends PostroomEvent = PostroomEvent> extends Error {
  override readonly name = 'EmitError';
  declare readonly failures: Failure<Event>[];

  constructor(failures: Failure<Event>[]) {
    const lines = failures
      .slice(0, MOST_FAILURES_LISTED)
      .map(({ event, detail }) => `${event?.event_type} ${event?.event_id}: ${detail}`);
    const howMany = failures.length === 1 ? 'an event' : `${failures.length} events`;
    super(`Postroom did not take ${howMany}. ${lines.join('; ')}`);
    // Not enumerable, so that a logged error does not print the events' addresses and data.
    Object.defineProperty(this, 'failures', { value: failures });
  }
}

const BATCH_SIZE = 50;
const MOST_TRIES = 5;
/** The wait before try number n is about this times 2^n. */
const BACKOFF_UNIT = 25;

const refuse = (code: string, detail: string): Refusal => ({ code, detail, blame: 'event' });

/** Refuses an event that no transport could carry, or that would fail the whole of its batch. */
export function refusalOf(event: PostroomEvent): Refusal | undefined {
  const { event_type: type, event_id: id } = event ?? {};
  if (typeof type !== 'string' || type === '' || type.length > MAX_EVENT_TYPE_LENGTH) {
    const detail = `event_type must be text of 1 to ${MAX_EVENT_TYPE_LENGTH} characters`;
    return refuse('invalid_field', detail);
  }
  if (`${id ?? ''}`.trim() === '') return refuse('invalid_field', 'event_id is required');
  try {
    if (Buffer.byteLength(JSON.stringify(event)) <= MAX_EVENT_BYTES) return undefined;
    return refuse('too_large', `event is larger than ${MAX_EVENT_BYTES / 1024} KB`);
  } catch (error) {
    return refuse('malformed_json', `event cannot be written as JSON: ${(error as Error).message}`);
  }
}

const wouldStopAnyEvent = ({ blame }: Refusal): boolean => blame === 'passing' || blame === 'setup';

/** Hands events to Postroom: on the bus, or over signed HTTP. */
export class Producer<Event extends PostroomEvent = PostroomEvent> {
  readonly #transport: Transport;

  constructor(options: BusOptions | HttpOptions) {
    const { bus, url } = options as Partial<BusOptions & HttpOptions>;
    // With no bus name, EventBridge would take the events on the account's default bus, where
    // nothing hears them.
    const hasExactlyOne = Boolean(bus) !== Boolean(url);
    if (!hasExactlyOne) {
      throw new Error(
        'A Producer needs either { bus } or { url, secret }. Is an environment variable not set?',
      );
    }
    this.#transport = bus ? overBus(options as BusOptions) : overHttp(options as HttpOptions);
  }

  /** Resolves once every event is queued, and otherwise throws an `EmitError`. */
  async emit(events: Event | readonly Event[]): Promise<void> {
    const failures = await this.tryEmit(Array.isArray(events) ? events : [events as Event]);
    if (failures.length > 0) throw new EmitError(failures);
  }

  /** Like `emit`, but gives the failures. Each holds the very object that was passed in. */
  async tryEmit(events: readonly Event[]): Promise<Failure<Event>[]> {
    const failures: Failure<Event>[] = [];
    // Once a whole batch cannot get through, the rest would only wait out the same retries. So
    // they are given its refusal without being sent.
    let blockedBy: Refusal | undefined;
    for (const batch of chunks([...events], BATCH_SIZE)) {
      if (blockedBy) {
        for (const event of batch) failures.push({ ...blockedBy, event });
        continue;
      }
      const failed = await this.#sendBatch(batch);
      failures.push(...failed);
      if (failed.length === batch.length && failed.every(wouldStopAnyEvent)) blockedBy = failed[0];
    }
    return failures;
  }

  async #sendBatch(events: Event[]): Promise<Failure<Event>[]> {
    const failures: Failure<Event>[] = [];
    let unsent: Event[] = [];
    for (const event of events) {
      const refusal = refusalOf(event);
      if (refusal) failures.push({ ...refusal, event });
      else unsent.push(event);
    }

    for (let tries = 1; unsent.length > 0; tries++) {
      if (tries > 1) {
        const jitter = 0.5 + Math.random();
        await sleep(jitter * BACKOFF_UNIT * 2 ** tries);
      }
      const refusals = await this.#transport.send(unsent);
      const toRetry: Event[] = [];
      for (const [index, event] of unsent.entries()) {
        const refusal = refusals[index];
        if (!refusal) continue;
        if (refusal.blame === 'passing' && tries < MOST_TRIES) toRetry.push(event);
        else failures.push({ ...refusal, event });
      }
      unsent = toRetry;
    }
    return failures;
  }
}
