import { setTimeout as sleep } from 'node:timers/promises';
import { chunks } from '../base/async.ts';
import { MAX_EVENT_BYTES, MAX_EVENT_TYPE_LENGTH } from '../core/events/limits.ts';
import { type BusOptions, overBus } from './bus.ts';
import type { PostroomEvent } from './event.ts';
import { type HttpOptions, overHttp } from './signed-http.ts';
import type { Refusal, Transport } from './transport.ts';

export type Failure<Event = PostroomEvent> = Refusal & { event: Event };

/** Some events were not taken. All the others were, and it is safe to emit any of them again. */
export class EmitError<Event extends PostroomEvent = PostroomEvent> extends Error {
  override readonly name = 'EmitError';
  declare readonly failures: Failure<Event>[];

  constructor(failures: Failure<Event>[]) {
    const lines = failures
      .slice(0, 5)
      .map(({ event, detail }) => `${event?.event_type} ${event?.event_id}: ${detail}`);
    super(
      `Postroom did not take ${failures.length === 1 ? 'an event' : `${failures.length} events`}. ${lines.join('; ')}`,
    );
    // Not enumerable, so that a logged error does not print the events' addresses and data.
    Object.defineProperty(this, 'failures', { value: failures });
  }
}

const AT_ONCE = 50;
const TRIES = 5;

/** What no way in could carry, or what would fail the whole of its batch. */
export function refusalOf(event: PostroomEvent): Refusal | undefined {
  const refuse = (detail: string, code = 'invalid_field'): Refusal => ({
    code,
    detail,
    blame: 'event',
  });
  const { event_type: type, event_id: id } = event ?? {};
  if (typeof type !== 'string' || type === '' || type.length > MAX_EVENT_TYPE_LENGTH)
    return refuse(`event_type must be text of 1 to ${MAX_EVENT_TYPE_LENGTH} characters`);
  if (`${id ?? ''}`.trim() === '') return refuse('event_id is required');
  try {
    const tooLarge = Buffer.byteLength(JSON.stringify(event)) > MAX_EVENT_BYTES;
    return tooLarge
      ? refuse(`event is larger than ${MAX_EVENT_BYTES / 1024} KB`, 'too_large')
      : undefined;
  } catch (error) {
    return refuse(`event cannot be written as JSON: ${(error as Error).message}`, 'malformed_json');
  }
}

/** Hands events to Postroom: on the bus, or over signed HTTP. */
export class Producer<Event extends PostroomEvent = PostroomEvent> {
  readonly #transport: Transport;

  constructor(options: BusOptions | HttpOptions) {
    const { bus, url } = options as Partial<BusOptions & HttpOptions>;
    // With no name, EventBridge would take the events on the account's default bus, where nothing hears them.
    if (!bus === !url)
      throw new Error(
        'A Producer needs either { bus } or { url, secret }. Is an environment variable not set?',
      );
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
    let closed: Refusal | undefined;
    for (const some of chunks([...events], AT_ONCE)) {
      const refusal = closed;
      const failed = refusal
        ? some.map((event) => ({ ...refusal, event }))
        : await this.#send(some);
      failures.push(...failed);
      // When nothing gets through, the rest would only wait out the same retries.
      if (
        failed.length === some.length &&
        failed.every(({ blame }) => blame === 'passing' || blame === 'setup')
      )
        closed = failed[0];
    }
    return failures;
  }

  async #send(events: Event[]): Promise<Failure<Event>[]> {
    const failures: Failure<Event>[] = [];
    let left = events.filter((event) => {
      const refusal = refusalOf(event);
      return !(refusal && failures.push({ ...refusal, event }));
    });
    for (let tries = 1; left.length > 0; tries++) {
      if (tries > 1) await sleep((0.5 + Math.random()) * 25 * 2 ** tries);
      const refusals = await this.#transport.send(left);
      left = left.filter((event, index) => {
        const refusal = refusals[index];
        const again = refusal?.blame === 'passing' && tries < TRIES;
        if (refusal && !again) failures.push({ ...refusal, event });
        return again;
      });
    }
    return failures;
  }
}
