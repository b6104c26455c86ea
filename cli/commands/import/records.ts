import { bareAddress } from '../../../base/address.ts';
import { check } from '../../../base/problem.ts';
import { iso } from '../../../base/time.ts';
import { IMPORT_RECORDS, type ImportKind } from '../../../core/api/imports.ts';
import { type Columns, plainName } from '../../rows/columns.ts';
import { type DateOrder, readDate } from '../../rows/dates.ts';
import { damageTo } from '../../rows/ids.ts';
import type { Row } from '../../rows/row.ts';
import { quoted } from '../../rows/text.ts';
import { COLUMNS, DATES_OF_THE_DEED } from './columns.ts';
import { weigh } from './unknown-columns.ts';

/** A row as the API takes it, or why it cannot be sent. */
export type Entry =
  | { line: number; record: Record<string, unknown>; problem?: undefined }
  | { line: number; problem: string };

export interface Reading {
  kind: ImportKind;
  dateOrder?: DateOrder;
  /** Plain names of the columns to pass over. */
  ignore: string[];
  onIgnored(column: string): void;
}

const REASONS: [RegExp, string][] = [
  [/^(hard|permanent|(hard|permanent)?bounced?)$/, 'hard_bounce'],
  [/^((spam)?complain(t|ed)|spam(report)?|abuse)$/, 'complaint'],
  [/^(manual|manualsuppression)$/, 'manual'],
];
const DEEDS = DATES_OF_THE_DEED.map(plainName);

/** An ignored name no longer stands for a field, so that the next likeliest can. */
export const columnsFor = ({ kind, ignore }: Reading): Columns =>
  Object.fromEntries(
    Object.entries(COLUMNS[kind]).map(([field, aliases]) => [
      field,
      aliases.filter((name) => !ignore.includes(plainName(name))),
    ]),
  );

/** Database exports write an empty value as NULL or \N, and ="007" or '007 keeps a spreadsheet from dropping zeros. */
export function textOf(value: unknown): string {
  const text =
    typeof value === 'string' ? value.trim() : value === null ? '' : JSON.stringify(value);
  return text === 'NULL' || text === '\\N' ? '' : text.replace(/^="(.*)"$|^'(.*?)'?$/, '$1$2');
}

export function readField(
  field: string,
  raw: unknown,
  dateOrder?: DateOrder,
): { value?: unknown; problem?: string } {
  const text = textOf(raw);
  if (typeof raw === 'object' || typeof raw === 'boolean') return { problem: 'must be text' };
  if (text.includes('\n'))
    return { problem: 'runs over several lines. Look for a stray quote (")' };
  switch (field) {
    case 'user_id':
      return typeof raw === 'number' ? { value: raw } : { value: text, problem: damageTo(text) };
    case 'phone':
      return { value: text, problem: damageTo(text) };
    case 'channel':
      return { value: plainName(text) };
    case 'reason': {
      const value = REASONS.find(([words]) => words.test(plainName(text)))?.[1];
      const hint = /unsub|opt/i.test(text)
        ? '. Import this row as an opt-out: a suppression also stops password resets'
        : '';
      return value
        ? { value }
        : { problem: `${quoted(text)} must be hard_bounce, complaint or manual${hint}` };
    }
    case 'date': {
      const date = readDate(text, dateOrder);
      if (date.problem !== undefined) return date;
      return { value: date.isDay ? iso(date.time).slice(0, 10) : iso(date.time) };
    }
    default:
      return { value: text };
  }
}

export function toEntry(row: Row, { kind, dateOrder, ignore, onIgnored }: Reading): Entry {
  if (row.problem !== undefined) return row;
  const { line, fields, names } = row;
  const record: Record<string, unknown> = {};
  for (const [field, raw] of Object.entries(fields)) {
    const [column = field, text] = [names[field], textOf(raw)];
    if (ignore.length > 0 && ignore.includes(plainName(column))) continue;
    if (!Object.hasOwn(COLUMNS[kind], field)) {
      const { understood, problem } = weigh(kind, column, text);
      if (problem) return { line, problem };
      if (kind !== 'profiles' && !textOf(fields.email ?? '') && bareAddress(text))
        return {
          line,
          problem: `${quoted(column)} holds an address, and the row has no email. Rename it to email, or pass --ignore ${quoted(column)}`,
        };
      if (!understood) onIgnored(column);
    } else if (text !== '') {
      const { value, problem } = readField(field, raw, dateOrder);
      if (problem) return { line, problem: `${field} ${problem}` };
      record[field] = value;
    } else if (field === 'date' && DEEDS.includes(plainName(column))) {
      return {
        line,
        problem: `${quoted(column)} is empty, which may mean that it never happened. If every row counts, rename the column to date`,
      };
    }
  }
  // Some systems know a user by address, and later events may name only that.
  if (kind === 'opt-outs' && bareAddress(`${record.user_id}`)) record.email ??= record.user_id;
  const { problem } = check(IMPORT_RECORDS[kind], record);
  if (!problem) return { line, record };
  const given = record[problem.field ?? ''];
  return {
    line,
    problem: given === undefined ? problem.detail : `${problem.detail}; got ${quoted(`${given}`)}`,
  };
}
