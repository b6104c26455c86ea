// Times and counts, for people to read.
import { DAY, HOUR, MINUTE, SECOND } from './time.ts';

/** `2027-03-01 12:00:00 UTC`, from a time in ISO 8601. */
export const timeInWords = (time: unknown): string =>
  `${String(time).slice(0, 19).replace('T', ' ')} UTC`;

export const counted = (count: unknown, noun: string): string =>
  `${count} ${noun}${count === 1 ? '' : 's'}`;

/** `90 minutes` or `3 days`. Up to two days are told in hours. */
export function spanInWords(seconds: unknown): string {
  const time = Number(seconds) * SECOND;
  if (time > 2 * DAY && time % DAY === 0) return counted(time / DAY, 'day');
  if (time % HOUR === 0) return counted(time / HOUR, 'hour');
  if (time % MINUTE === 0) return counted(time / MINUTE, 'minute');
  return counted(time / SECOND, 'second');
}

/** As a catalog writes it: `90m` or `3d`. */
export function formatDuration(time: number): string {
  if (time % DAY === 0) return `${time / DAY}d`;
  if (time % HOUR === 0) return `${time / HOUR}h`;
  if (time % MINUTE === 0) return `${time / MINUTE}m`;
  return `${time / SECOND}s`;
}
