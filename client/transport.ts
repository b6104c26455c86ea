import type { PostroomEvent } from './event.ts';

/** Why Postroom does not have an event, or one of its recipients. */
export interface Refusal {
  code: string;
  detail: string;
  /**
   * `event` and `recipient` will be refused again until they are changed. `setup` is a wrong
   * secret, address or permission. `passing` may succeed on another try.
   */
  blame: 'event' | 'recipient' | 'setup' | 'passing';
}

/** A way for events to reach Postroom: the bus, or signed HTTP. */
export interface Transport {
  /** Tries each event once, and never throws. Gives, in their order, what stopped each. */
  send(events: PostroomEvent[]): Promise<(Refusal | undefined)[]>;
}

/** How long a transport waits for an answer. */
export const DEADLINE = 10_000;

/** Why a call failed, in words. Node's `fetch` keeps the reason in `cause`. */
export const describe = (error: Error): string =>
  (error.cause as Error | undefined)?.message || error.message || error.name;
