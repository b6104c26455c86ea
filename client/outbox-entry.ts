import type { PostroomEvent } from './event.ts';
import { EmitError, refusalOf } from './producer.ts';

/**
 * Gives the event a `timestamp` if it has none. Expiry and the order of cancellations count from
 * that, and a relay may run much later.
 */
export const stamped = <Event extends PostroomEvent>(event: Event, at: Date): Event => ({
  ...event,
  timestamp: event?.timestamp ?? at.toISOString(),
});

/**
 * The JSON that an outbox stores. If no relay could carry the event, it throws here, while the app
 * can still roll back.
 */
export function entryOf(event: PostroomEvent): string {
  const entry = stamped(event, new Date());
  const refusal = refusalOf(entry);
  if (refusal) throw new EmitError([{ ...refusal, event }]);
  return JSON.stringify(entry);
}
