// Damage that leaves a row well formed, and would be mailed as it stands.
import { parseMailbox } from '../../../base/address.ts';
import type { Row } from '../../rows/row.ts';
import { quoted } from '../../rows/text.ts';

const SPREADSHEET_ERROR =
  /^(#(N\/A|NAME\?|(REF|VALUE|DIV\/0|NUM|NULL|SPILL|CALC|ERROR)!)|Err:\d{3})$/;

/** Two stray quotes make one value of all that lies between them, which is a row's worth of delimiters for each line break. */
function holdsRows(value: string, delimiter: string, width: number): boolean {
  const lines = value.split('\n').map((line) => line.split(delimiter));
  const cells = lines.flat();
  return (
    lines.length > 1 &&
    (cells.some((cell) => parseMailbox(cell.trim())) ||
      lines.slice(1).some(({ length }) => length === width) ||
      cells.length - lines.length === (lines.length - 1) * (width - 1))
  );
}

export function damageIn({
  fields,
  names,
  delimiter,
}: Extract<Row, { problem?: undefined }>): string | undefined {
  const width = Object.keys(fields).length;
  for (const [field, value] of Object.entries(fields)) {
    if (typeof value !== 'string') continue;
    const column = (): string => quoted(names[field] ?? field);
    if (SPREADSHEET_ERROR.test(value))
      return `has the spreadsheet error ${value} in ${column()}. Mend its formula`;
    if (delimiter && holdsRows(value, delimiter, width))
      return `has a quote (") in ${column()} that takes in what look like other rows, over ${value.split('\n').length} lines. None of them is sent. Write a quote within a value as "", or use JSON Lines if the value is meant`;
  }
  return undefined;
}
