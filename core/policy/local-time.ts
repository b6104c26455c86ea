import { Temporal } from 'temporal-polyfill';
import type { DailyWindow, Recurrence } from '../../base/clock.ts';

const localOf = (time: number, zone: string): Temporal.ZonedDateTime =>
  Temporal.Instant.fromEpochMilliseconds(time).toZonedDateTimeISO(zone);

/** The instants at which a zone's clocks show a time, from today on. One that a clock change skips falls after the gap. */
function* occurrences(
  { minute, weekday }: Recurrence,
  zone: string,
  now: number,
  repeats: boolean,
): Generator<number> {
  const clock = { hour: Math.floor(minute / 60), minute: minute % 60 };
  for (let day = localOf(now, zone).toPlainDate(); ; day = day.add({ days: 1 })) {
    if (weekday !== undefined && day.dayOfWeek !== weekday) continue;
    const wall = day.toPlainDateTime(clock);
    yield wall.toZonedDateTime(zone).epochMilliseconds;
    if (repeats) yield wall.toZonedDateTime(zone, { disambiguation: 'later' }).epochMilliseconds;
  }
}

/** When clocks go back, a time that comes twice counts once. */
export const nextOccurrence = (recurrence: Recurrence, zone: string, now: number): number =>
  occurrences(recurrence, zone, now, false).find((time) => time > now) ?? now;

/** When the quiet hours that hold `now` end, or nothing if it is outside them. */
export function quietUntil(
  { from, to }: DailyWindow,
  zone: string,
  now: number,
): number | undefined {
  const { hour, minute } = localOf(now, zone);
  const sinceStart = (minutes: number): number => (minutes - from + 1440) % 1440;
  if (sinceStart(hour * 60 + minute) >= sinceStart(to)) return undefined;
  return occurrences({ minute: to }, zone, now, true).find((time) => time > now);
}
