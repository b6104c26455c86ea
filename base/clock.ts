// Times of day and of the week, as people write them. They are in no zone.

import { parsedString } from './problem.ts';

/** Minutes after local midnight. It runs over midnight when `to` is the smaller. */
export interface DailyWindow {
  from: number;
  to: number;
}

/** Reads `08:00` or `8:00` as minutes after midnight. `24:00` is the same as `00:00`. */
export function parseClock(text: string): number | undefined {
  const [, hours, minutes] = /^([01]?\d|2[0-3]|24(?=:00)):([0-5]\d)$/.exec(text.trim()) ?? [];
  if (hours === undefined) return undefined;
  return (Number(hours) % 24) * 60 + Number(minutes);
}

const twoDigits = (value: number): string => `${value}`.padStart(2, '0');

export const formatClock = (minutes: number): string =>
  `${twoDigits(Math.floor(minutes / 60))}:${twoDigits(minutes % 60)}`;

export function parseWindow(text: string): DailyWindow | undefined {
  const [from, to, ...extra] = text.split(/[-–—~]/).map(parseClock);
  if (from === undefined || to === undefined || extra.length > 0) return undefined;
  return from === to ? undefined : { from, to };
}

export const formatWindow = ({ from, to }: DailyWindow): string =>
  `${formatClock(from)}-${formatClock(to)}`;

export const DailyWindow = parsedString(
  parseWindow,
  'must be two different times on the 24-hour clock, such as "22:00-08:00"',
);

const WEEKDAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];

/** A local time each day or, with `weekday` (1 is Monday), each week. */
export interface Recurrence {
  minute: number;
  weekday?: number;
}

/** Reads `monday 08:00`. The first three letters of the day are enough. */
export function parseWeekly(text: string): Recurrence | undefined {
  const [, day, clock] = /^([a-z]{3,})\s+(\S+)$/.exec(text.trim().toLowerCase()) ?? [];
  if (day === undefined || clock === undefined) return undefined;
  const weekday = WEEKDAYS.findIndex((name) => name.startsWith(day)) + 1;
  const minute = parseClock(clock);
  return weekday > 0 && minute !== undefined ? { weekday, minute } : undefined;
}
