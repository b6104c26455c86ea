export const number = (count: number): string => count.toLocaleString('en');

export const counted = (count: number, noun: string): string =>
  `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

export const spaced = (name: string): string => name.replaceAll('_', ' ');

export const titled = (name: string): string =>
  spaced(name).replace(/^./, (first) => first.toUpperCase());

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

export function duration(seconds: number): string {
  const [size, unit] = seconds >= 3600 ? [3600, 'h'] : seconds >= 120 ? [60, 'min'] : [1, 's'];
  return `${Number((seconds / size).toFixed(1))} ${unit}`;
}

const DAY = new Intl.DateTimeFormat('en-GB', { day: 'numeric', month: 'short', timeZone: 'UTC' });

/** In UTC, as the stories and the logs are. */
export const moment = (at: string, { seconds = true } = {}): string =>
  `${DAY.format(new Date(at))}, ${at.slice(11, seconds ? 19 : 16)}`;
