import { DAY } from '../../base/time.ts';
import type { Envelope, EventIdentity } from '../../core/events/event.ts';
import type { Interpretation } from '../../core/events/interpret.ts';

/** The least time for which an event is on record, if its notifications do not keep it. */
export const EVENTS_KEPT = 30 * DAY;

/** The bus gives an event an `id`, and so does `outbox`. */
export type QueuedEnvelope = Envelope & { id?: string };

/** Which event has come, and when. One event may arrive several times. */
export interface Arrival extends EventIdentity {
  /** The event's name, such as `order.paid`. */
  event: string;
  /** The event's own time, or else when the bus or the gateway took it. */
  happenedAt: number;
  /** When its message was put on the events queue. */
  queuedAt: number;
  now: number;
}

export function arrivalOf(
  envelope: QueuedEnvelope,
  interpretation: Interpretation,
  { queuedAt, now }: Pick<Arrival, 'queuedAt' | 'now'>,
): Arrival {
  // With no event_id of its own, an event can be found under the id that PutEvents returned.
  const eventId = interpretation.eventId ?? String(envelope.id);

  // An event cannot have happened after the bus took it. But the bus's time is in whole seconds,
  // so the event's own time may be as late as the last millisecond of that second.
  const busTime = Date.parse(envelope.time);
  const endOfBusSecond = busTime + 999;
  const statedTime = interpretation.event?.timestamp ?? busTime;
  const happenedAt = Math.min(now, endOfBusSecond, statedTime);

  const { tenant } = interpretation;
  return { event: envelope['detail-type'], eventId, tenant, happenedAt, queuedAt, now };
}
