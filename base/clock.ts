import { parsed } from './problem.ts';

/** Minutes after local midnight. It runs over midnight when `to` is the smaller. */
export interface DailyWindow {
  from: number;
  to: number;
}

/** Reads `08:00` or `8:00` as minutes after midnight. */
export function parseClock(text: string): number | undefined {
  const [, hours, minutes] = /^([01]?\d|2[0-3]|24(?=:00)):([0-5]\d)$/.exec(text.trim()) ?? [];
  return hours === undefined ? undefined : (Number(hours) % 24) * 60 + Number(minutes);
}

export const formatClock = (minutes: number): string =>
  [Math.floor(minutes / 60), minutes % 60].map((part) => `${part}`.padStart(2, '0')).join(':');

export function parseWindow(text: string): DailyWindow | undefined {
  const [from, to, ...extra] = text.split(/[-–—~]/).map(parseClock);
  return from === undefined || to === undefined || from === to || extra.length > 0
    ? undefined
    : { from, to };
}

export const formatWindow = ({ from, to }: DailyWindow): string =>
  `${formatClock(from)}-${formatClock(to)}`;

export const DailyWindow = parsed(
  parseWindow,
  'must be two different times on the 24-hour clock, such as "22:00-08:00"',
);

const WEEKDAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];

/** A local time each day or, with `weekday` (1 is Monday), each week. */
export interface Recurrence {
  minute: number;
  weekday?: number;
}

export function parseWeekly(text: string): Recurrence | undefined {
  const [, day = '?', clock = ''] = /^([a-z]{3,})\s+(\S+)$/.exec(text.trim().toLowerCase()) ?? [];
  const [weekday, minute] = [
    WEEKDAYS.findIndex((name) => name.startsWith(day)) + 1,
    parseClock(clock),
  ];
  return weekday > 0 && minute !== undefined ? { weekday, minute } : undefined;
}
