import type { PostroomEvent } from './event.ts';

/** Why Postroom does not have an event, or one of its recipients. */
export interface Refusal {
  code: string;
  detail: string;
  /** `event` and `recipient` will be refused again until they are changed. `setup` is a wrong secret, address or permission. */
  blame: 'event' | 'recipient' | 'setup' | 'passing';
}

/** One way in. */
export interface Transport {
  /** Tries each event once, and never throws. Gives, in their order, what stopped each. */
  send(events: PostroomEvent[]): Promise<(Refusal | undefined)[]>;
}

export const DEADLINE = 10_000;

/** Node's `fetch` keeps the reason in `cause`. */
export const describe = (error: Error): string =>
  (error.cause as Error | undefined)?.message || error.message || error.name;
