import { DAY, iso, parseInstant } from '../../base/time.ts';
import { quoted } from './text.ts';

export const DATE_ORDERS = ['dmy', 'mdy'] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

const MONTHS =
  'january february march april may june july august september october november december'.split(
    ' ',
  );
const CLOCK =
  /(?:T|,? (?:at )?)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([ap]m)? ?(?:Z|UTC|GMT)? ?(?:([+-]\d\d):?(\d\d)?)?(?: UTC| \(.*\))?$/i;
const SPREADSHEET_EPOCH = Date.UTC(1899, 11, 30);

type Parts = (string | number | undefined)[];

/** Year, month and day. */
function partsOf(text: string, order?: DateOrder): Parts | 'ambiguous' {
  const yearFirst =
    /^(\d{4})[-/.년] ?(\d\d?)[-/.월] ?(\d\d?)[.일]?$/.exec(text) ??
    /^(\d{4})(\d\d)(\d\d)$/.exec(text);
  if (yearFirst) return yearFirst.slice(1);

  const [, a = '', b = '', year] = /^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)$/.exec(text) ?? [];
  if (year) {
    // With a short year, the first number could be the year too.
    if (
      !order &&
      (year.length === 2 || (Number(a) <= 12 && Number(b) <= 12 && Number(a) !== Number(b)))
    )
      return 'ambiguous';
    return (order ? order === 'dmy' : Number(a) > 12) ? [year, b, a] : [year, a, b];
  }

  const bare = text
    .replace(/^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i, '')
    .replace(/(?<=\d)(st|nd|rd|th)\b/i, '');
  const named = (
    /^(?<day>\d\d?)[-. ]+(?<month>[a-z]{3,})[-., ]+(?<year>\d{4}|\d\d)$/i.exec(bare) ??
    /^(?<month>[a-z]{3,})[-. ]+(?<day>\d\d?)[-, ]+(?<year>\d{4})$/i.exec(bare)
  )?.groups;
  return named
    ? [
        named.year,
        MONTHS.findIndex((name) => name.startsWith(`${named.month}`.toLowerCase())) + 1,
        named.day,
      ]
    : [];
}

/** Reads a date as databases and spreadsheets write it. With no offset it is in UTC. `isDay` says that it has no time. */
export function readDate(
  given: string,
  order?: DateOrder,
): { time: number; isDay?: boolean; problem?: undefined } | { problem: string } {
  const text = given.slice(0, 100).replace(/\s+/g, ' ').trim();
  if (/^\d{9,10}(\.\d+)?$/.test(text)) return { time: Math.round(Number(text) * 1000) };
  if (/^\d{12,13}$/.test(text)) return { time: Number(text) };
  if (/^\d{5}([.,]\d+)?$/.test(text)) {
    const day = iso(SPREADSHEET_EPOCH + Number.parseInt(text, 10) * DAY).slice(0, 10);
    return {
      problem: `${quoted(text)} looks like a spreadsheet's number for ${day}. Format the column as a date, and save again`,
    };
  }

  const clock = CLOCK.exec(text);
  const parts = partsOf(text.slice(0, clock?.index), order);
  if (parts === 'ambiguous')
    return {
      problem: `${quoted(text)} could have the day or the month first. Say which with --date-order dmy or --date-order mdy`,
    };
  const [
    ,
    hour = '0',
    minute = '00',
    second = '00',
    half,
    offsetHours = '+00',
    offsetMinutes = '00',
  ] = clock ?? [];
  const hours =
    half && Number(hour) <= 12 ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : hour;
  const [year, month, day, hh] = [parts[0], parts[1], parts[2], hours].map((part) =>
    `${part}`.padStart(2, '0'),
  );
  const time = parseInstant(
    `${year?.padStart(4, '20')}-${month}-${day}T${hh}:${minute}:${second.replace(',', '.')}${offsetHours}:${offsetMinutes}`,
  );
  if (time !== undefined) return { time, isDay: !clock };
  return {
    problem: `${quoted(given)} is not a date${order ? ` in ${order} order` : ''}. Write it as 2026-03-04 or 2026-03-04T12:00:00Z`,
  };
}
