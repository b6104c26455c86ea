// Turns a file's rows into the records that the API takes.

import { bareAddress } from '../../../base/address.ts';
import { check } from '../../../base/problem.ts';
import { IMPORT_RECORDS, type ImportKind } from '../../../core/api/imports.ts';
import { type Columns, plainName } from '../../rows/columns.ts';
import type { DateOrder } from '../../rows/dates.ts';
import { readField, textOf } from '../../rows/fields.ts';
import type { BadRow, Row } from '../../rows/row.ts';
import { quoted } from '../../rows/text.ts';
import { COLUMNS, EMPTY_MEANS_NEVER } from './columns.ts';
import { checkUnknownColumn } from './unknown-columns.ts';

/** A row as the API takes it, or why it cannot be sent. */
export type Entry = { line: number; record: Record<string, unknown>; problem?: undefined } | BadRow;

export interface ReadOptions {
  kind: ImportKind;
  /** What --list and --tenant say of every row. */
  common: { list?: string; tenant?: string };
  dateOrder?: DateOrder;
  /** Plain names of the columns to pass over. */
  ignore: string[];
  onIgnored(column: string): void;
}

/** An ignored name no longer stands for a field, so that the next likeliest can. */
export function columnsFor({ kind, ignore }: ReadOptions): Columns {
  const columns: Columns = {};
  for (const [field, aliases] of Object.entries(COLUMNS[kind])) {
    columns[field] = aliases.filter((name) => !ignore.includes(plainName(name)));
  }
  return columns;
}

export function toEntry(row: Row, options: ReadOptions): Entry {
  const { kind, common, dateOrder, ignore, onIgnored } = options;
  if (row.problem !== undefined) return row;
  const { line, fields, names } = row;
  const lacksEmail = ['opt-outs', 'suppressions'].includes(kind) && !textOf(fields.email ?? '');
  const record: Record<string, unknown> = {};
  for (const [field, raw] of Object.entries(fields)) {
    const column = names[field] ?? field;
    const text = textOf(raw);
    if (ignore.length > 0 && ignore.includes(plainName(column))) continue;
    if (!Object.hasOwn(COLUMNS[kind], field)) {
      const { understood, problem } = checkUnknownColumn(kind, column, text);
      if (problem) return { line, problem };
      if (lacksEmail && bareAddress(text)) return { line, problem: strayAddressProblem(column) };
      if (!understood) onIgnored(column);
    } else if (text !== '') {
      const { value, problem } = readField(field, raw, dateOrder);
      if (problem) return { line, problem: `${field} ${problem}` };
      record[field] = value;
    } else if (field === 'date' && EMPTY_MEANS_NEVER.includes(plainName(column))) {
      return { line, problem: emptyDateProblem(column) };
    }
  }
  for (const [field, value] of Object.entries(common)) {
    if (value === undefined) continue;
    record[field] ??= value;
    if (`${record[field]}` === value) continue;
    return {
      line,
      problem: `${field} is ${quoted(`${record[field]}`)}, and --${field} is another`,
    };
  }
  if (kind === 'members' && !('list' in fields) && common.list === undefined) {
    throw new Error('The file has no list column. Name the list with --list NAME.');
  }

  // Some systems know a user by address, and later events may name only that.
  if (kind === 'opt-outs' && bareAddress(`${record.user_id}`)) record.email ??= record.user_id;
  const problem = problemIn(record, kind);
  return problem === undefined ? { line, record } : { line, problem };
}

const strayAddressProblem = (column: string): string =>
  `${quoted(column)} holds an address, and the row has no email. ` +
  `Rename it to email, or pass --ignore ${quoted(column)}`;

const emptyDateProblem = (column: string): string =>
  `${quoted(column)} is empty, which may mean that it never happened. ` +
  'If every row counts, rename the column to date';

/** What the API would refuse the record for. */
function problemIn(record: Record<string, unknown>, kind: ImportKind): string | undefined {
  const { problem } = check(IMPORT_RECORDS[kind], record);
  if (!problem) return undefined;
  const given = record[problem.field ?? ''];
  return given === undefined ? problem.detail : `${problem.detail}; got ${quoted(`${given}`)}`;
}
