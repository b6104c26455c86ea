import { Temporal } from 'temporal-polyfill';
import type { DailyWindow, Recurrence } from '../../base/clock.ts';

const MINUTES_IN_DAY = 24 * 60;

const localOf = (time: number, zone: string): Temporal.ZonedDateTime =>
  Temporal.Instant.fromEpochMilliseconds(time).toZonedDateTimeISO(zone);

/** How long it is from one time of day until clocks next show another. All are in minutes. */
export const minutesBetween = (from: number, to: number): number =>
  (to - from + MINUTES_IN_DAY) % MINUTES_IN_DAY;

/**
 * The instants at which a zone's clocks show a time, from today on. When clocks go forward, a time
 * that is skipped falls after the gap. When they go back, a time may come twice, and the second is
 * given only with `bothIfTwice`.
 */
function* occurrences(
  { minute, weekday }: Recurrence,
  zone: string,
  now: number,
  { bothIfTwice }: { bothIfTwice: boolean },
): Generator<number> {
  const clock = { hour: Math.floor(minute / 60), minute: minute % 60 };
  for (let day = localOf(now, zone).toPlainDate(); ; day = day.add({ days: 1 })) {
    if (weekday !== undefined && day.dayOfWeek !== weekday) continue;
    const wallTime = day.toPlainDateTime(clock);
    yield wallTime.toZonedDateTime(zone).epochMilliseconds;
    if (bothIfTwice) {
      yield wallTime.toZonedDateTime(zone, { disambiguation: 'later' }).epochMilliseconds;
    }
  }
}

/** When clocks go back, a time that comes twice counts once. */
export function nextOccurrence(recurrence: Recurrence, zone: string, now: number): number {
  const times = occurrences(recurrence, zone, now, { bothIfTwice: false });
  return times.find((time) => time > now) ?? now;
}

/** When the quiet hours that hold `now` end, or nothing if it is outside them. */
export function quietUntil(
  { from, to }: DailyWindow,
  zone: string,
  now: number,
): number | undefined {
  const { hour, minute } = localOf(now, zone);
  const isQuiet = minutesBetween(from, hour * 60 + minute) < minutesBetween(from, to);
  if (!isQuiet) return undefined;
  const ends = occurrences({ minute: to }, zone, now, { bothIfTwice: true });
  return ends.find((time) => time > now);
}
