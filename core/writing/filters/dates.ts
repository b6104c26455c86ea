// The filter `date`. `Intl` gives all the words, and Liquid only the digits of a % format.

import { MINUTE, parseInstant } from '../../../base/time.ts';
import { localeOfFormats } from '../language.ts';
import { remembered } from '../remembered.ts';
import type { Reader } from '../settings.ts';
import { unprintable } from '../unprintable.ts';

/** A zone is a name or, as Liquid has it, the minutes by which it is behind UTC. */
export interface Moment {
  time: number;
  zone: string | number;
}

/**
 * A calendar day, or a time with no offset, belongs to no zone. Shifting it into the user's could
 * print the day before.
 */
export function readMoment(value: unknown, zone: Moment['zone']): Moment {
  const text = String(value).trim();
  if (text === 'now' || text === 'today') return { time: Date.now(), zone };
  // From 2001 to 2286, a time has ten digits in seconds and thirteen in milliseconds.
  if (/^\d{10}(\.\d+)?$/.test(text)) return { time: Number(text) * 1000, zone };
  if (/^\d{13}$/.test(text)) return { time: Number(text), zone };
  const instant = parseInstant(text);
  if (instant !== undefined) return { time: instant, zone };
  const asIfUtc = parseInstant(`${text}Z`) ?? parseInstant(`${text}T00:00Z`);
  if (asIfUtc !== undefined) return { time: asIfUtc, zone: 0 };
  throw unprintable(
    'is not a date in ISO 8601 (2027-03-04, 2027-03-04T09:00:00Z) or an epoch time',
  );
}

type Options = Intl.DateTimeFormatOptions;

const formatFor = remembered(
  (locale: string, options: Options) => new Intl.DateTimeFormat(locale, options),
);

function inZone({ time, zone }: Moment): { time: number; timeZone: string } {
  if (typeof zone === 'string') return { time, timeZone: zone };
  return { time: time - zone * MINUTE, timeZone: 'UTC' };
}

export function formatMoment(moment: Moment, reader: Reader, options: Options = {}): string {
  const { time, timeZone } = inZone(moment);
  return formatFor(localeOfFormats(reader), { ...options, timeZone }).format(time);
}

const STYLES = new Map<string, Options>([
  ['short', { dateStyle: 'short' }],
  ['medium', { dateStyle: 'medium' }],
  ['long', { dateStyle: 'long' }],
  ['full', { dateStyle: 'full' }],
  ['time', { timeStyle: 'short' }],
]);

/** Liquid's own format, for a `date` that names none. */
const ENGLISH_DEFAULT = '%A, %B %-e, %Y at %-l:%M %P %z';

const isEnglish = ({ language }: Reader): boolean => /^en(-|$)/.test(language);

/** `strftime` is Liquid's, for this moment. */
export function formatDate(
  moment: Moment,
  reader: Reader,
  format: string | undefined,
  strftime: (format: string) => unknown,
): unknown {
  if (format === undefined) {
    if (isEnglish(reader)) return strftime(ENGLISH_DEFAULT);
    return formatMoment(moment, reader, { dateStyle: 'full', timeStyle: 'short' });
  }
  if (format.includes('%')) return strftime(withWords(format, moment, reader));
  const style = STYLES.get(format.toLowerCase());
  if (style) return formatMoment(moment, reader, style);
  throw unprintable(`needs a format with % in it, or one of ${[...STYLES.keys()].join(', ')}`);
}

/** As in `%-d`: flags, a width, a modifier that Liquid ignores, and the conversion. */
const DIRECTIVE = /%([-_0^#:]*)([1-9]\d*)?[EO]?(.)/g;

/** Replaces each directive that depends on the language with its text. */
function withWords(given: string, moment: Moment, reader: Reader): string {
  const format = given.replace(DIRECTIVE, (whole) => (whole === '%r' ? '%I:%M:%S %p' : whole));
  const conversions = [...format.matchAll(DIRECTIVE)].map(([, , , conversion]) => conversion);
  const hasDay = conversions.includes('d') || conversions.includes('e');
  return format.replace(DIRECTIVE, (whole, flags: string, width = 0, conversion: string) => {
    const words = wordsFor(conversion, hasDay, moment, reader);
    if (words === undefined) return whole;
    const cased = /[\^#]/.test(flags) ? words.toLocaleUpperCase(reader.language) : words;
    return cased.padStart(Math.min(Number(width), 100)).replaceAll('%', '%%');
  });
}

const DAY: Options = { year: 'numeric', month: 'numeric', day: 'numeric' };
const CLOCK: Options = { hour: 'numeric', minute: 'numeric', second: 'numeric' };

function wordsFor(
  conversion: string,
  hasDay: boolean,
  moment: Moment,
  reader: Reader,
): string | undefined {
  // %d and %Y are Gregorian, so the words must be too. In Persian and Thai they would not be.
  const whole = (options: Options): string =>
    formatMoment(moment, reader, { ...options, calendar: 'gregory' });
  const part = (type: Intl.DateTimeFormatPartTypes, options: Options): string => {
    const { time, timeZone } = inZone(moment);
    const format = formatFor(localeOfFormats(reader), {
      ...options,
      timeZone,
      calendar: 'gregory',
    });
    return format.formatToParts(time).find((one) => one.type === type)?.value ?? '';
  };
  const monthName = (month: 'long' | 'short'): string => {
    // In Polish, March is "marzec", but its fourth day is "4 marca".
    const besideDay = hasDay ? part('month', { day: 'numeric', month }) : '';
    // Beside a day, Japanese and Finnish may have only the month's number.
    return /\p{L}/u.test(besideDay) ? besideDay : whole({ month });
  };
  const dayPeriod = (): string => part('dayPeriod', { hour: 'numeric', hour12: true });

  switch (conversion) {
    case 'A':
      return whole({ weekday: 'long' });
    case 'a':
      return whole({ weekday: 'short' });
    case 'B':
      return monthName('long');
    case 'b':
    case 'h':
      return monthName('short');
    case 'p':
      return isEnglish(reader) ? dayPeriod().toUpperCase() : dayPeriod();
    case 'P':
      return dayPeriod().toLowerCase();
    case 'q':
      // The "th" of "4th".
      return isEnglish(reader) ? undefined : '';
    case 'x':
      return whole(DAY);
    case 'X':
      return whole(CLOCK);
    case 'c':
      return whole({ ...DAY, ...CLOCK });
    default:
      return undefined;
  }
}
