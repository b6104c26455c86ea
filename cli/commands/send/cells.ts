// Finds damage that leaves a row well formed, so that it would be mailed as it stands.

import { parseMailbox } from '../../../base/address.ts';
import type { ParsedRow } from '../../rows/row.ts';
import { quoted } from '../../rows/text.ts';

const SPREADSHEET_ERROR =
  /^(#(N\/A|NAME\?|(REF|VALUE|DIV\/0|NUM|NULL|SPILL|CALC|ERROR)!)|Err:\d{3})$/;

/** Two stray quotes make one value of all that lies between them, other rows included. */
function holdsRows(value: string, delimiter: string, width: number): boolean {
  const lines = value.split('\n').map((line) => line.split(delimiter));
  if (lines.length === 1) return false;
  const cells = lines.flat();
  if (cells.some((cell) => parseMailbox(cell.trim()))) return true;
  if (lines.slice(1).some((line) => line.length === width)) return true;
  // If both quotes are in one column, each line break comes with a row's worth of delimiters.
  const delimiters = cells.length - lines.length;
  const lineBreaks = lines.length - 1;
  return delimiters === lineBreaks * (width - 1);
}

export function damageIn({ fields, names, delimiter }: ParsedRow): string | undefined {
  const width = Object.keys(fields).length;
  for (const [field, value] of Object.entries(fields)) {
    if (typeof value !== 'string') continue;
    const column = names[field] ?? field;
    if (SPREADSHEET_ERROR.test(value)) {
      return `has the spreadsheet error ${value} in ${quoted(column)}. Mend its formula`;
    }
    if (delimiter && holdsRows(value, delimiter, width)) {
      return (
        `has a quote (") in ${quoted(column)} that takes in what look like other rows, ` +
        `over ${value.split('\n').length} lines. None of them is sent. ` +
        'Write a quote within a value as "", or use JSON Lines if the value is meant'
      );
    }
  }
  return undefined;
}
