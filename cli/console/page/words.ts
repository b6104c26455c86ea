export const number = (count: number): string => count.toLocaleString('en');

export const counted = (count: number, noun: string): string =>
  `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

export const spaced = (name: string): string => name.replaceAll('_', ' ');

export const titled = (name: string): string =>
  spaced(name).replace(/^./, (first) => first.toUpperCase());

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

export function duration(seconds: number): string {
  const rounded = (value: number): number => Number(value.toFixed(1));
  if (seconds >= 3600) return `${rounded(seconds / 3600)} h`;
  if (seconds >= 120) return `${rounded(seconds / 60)} min`;
  return `${rounded(seconds)} s`;
}

const DAY = new Intl.DateTimeFormat('en-GB', { day: 'numeric', month: 'short', timeZone: 'UTC' });

/** Takes an ISO 8601 instant. Shows it in UTC, as the timelines and the logs do. */
export function dateAndTime(at: string, { seconds = true } = {}): string {
  const timeOfDay = seconds ? at.slice(11, 19) : at.slice(11, 16);
  return `${DAY.format(new Date(at))}, ${timeOfDay}`;
}
