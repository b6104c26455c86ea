// Finds a CSV file's header and delimiter, and reads its rows by them.

import { parseMailbox } from '../../base/address.ts';
import { type Cells, readCells } from './cells.ts';
import { type Columns, nameColumns } from './columns.ts';
import type { Line } from './lines.ts';
import { type Row, zip } from './row.ts';
import { quoted } from './text.ts';

const DELIMITERS = [',', ';', '\t', '|'];
const HEADER_WITHIN_ROWS = 20;
/** Above the header, a line with fewer values than this is taken for a title. */
const FEWEST_VALUES_IN_DATA = 3;

interface Header {
  line: number;
  delimiter: string;
  names: string[];
}

/** `open` gives the file's lines from its beginning, each time that it is called. */
export async function* readCsv(
  open: () => AsyncGenerator<Line>,
  columns: Columns,
): AsyncGenerator<Row> {
  const header = await findHeader(open, columns);
  const { delimiter } = header;
  const width = header.names.findLastIndex(Boolean) + 1;
  const given = header.names.slice(0, width).map((name, index) => name || `column ${index + 1}`);
  const { fields, repeated } = nameColumns(given, columns);
  if (repeated) {
    throw new Error(
      `Line ${header.line} has two columns for ${quoted(repeated)}. Rename or remove one.`,
    );
  }
  const names = zip(fields, given);

  for await (const row of readCells(open(), delimiter)) {
    const { line } = row;
    // Sorting a sheet can move its header down.
    if (line < header.line && looksLikeData(row, width)) {
      const problem = `looks like a row, but the header is below it, on line ${header.line}`;
      yield { line, problem };
    }
    if (line <= header.line) continue;
    if (row.problem !== undefined) {
      yield row;
      continue;
    }
    const problem = widthProblem(row.cells, width, delimiter);
    // Exports that were joined end to end repeat their header.
    const repeatsHeader = row.cells.every((cell, index) => cell === (header.names[index] ?? ''));
    if (problem) yield { line, problem };
    else if (!repeatsHeader) yield { line, fields: zip(fields, row.cells), names, delimiter };
  }
}

/**
 * Tries each delimiter on each early row, and takes the pair that shows the most known columns.
 * So a title or `sep=;` is passed over.
 */
async function findHeader(open: () => AsyncGenerator<Line>, columns: Columns): Promise<Header> {
  let best: Header | undefined;
  let mostKnown = 0;
  let firstRowProblem = '';
  for (const delimiter of DELIMITERS) {
    let seen = 0;
    for await (const row of readCells(open(), delimiter)) {
      seen++;
      if (seen > HEADER_WITHIN_ROWS) break;
      if (row.problem !== undefined) {
        if (seen === 1 && delimiter === ',') firstRowProblem = ` Line ${row.line} ${row.problem}.`;
        continue;
      }
      const { known } = nameColumns(row.cells, columns);
      // A row of data could pass for a header, since "email" is also a value: a channel's name.
      if (known > mostKnown && !hasAddress(row.cells)) {
        best = { line: row.line, delimiter, names: row.cells };
        mostKnown = known;
      }
    }
  }
  if (best) return best;
  throw new Error(
    'It has no header. Begin it with a line that names its columns, ' +
      `from: ${Object.keys(columns).join(', ')}.${firstRowProblem}`,
  );
}

const hasAddress = (cells: string[]): boolean => cells.some((cell) => parseMailbox(cell));

function looksLikeData(row: Cells, width: number): boolean {
  if (row.problem !== undefined) return false;
  const values = row.cells.filter(Boolean).length;
  return hasAddress(row.cells) || values >= Math.max(FEWEST_VALUES_IN_DATA, width);
}

function widthProblem(cells: string[], width: number, delimiter: string): string | undefined {
  if (cells.length < width) {
    const cure = `Give an empty value its ${quoted(delimiter)} too`;
    return `has only ${cells.length} of the header's ${width} columns. ${cure}`;
  }
  if (cells.slice(width).some(Boolean)) {
    const cure = `Put quotes around a value that holds ${quoted(delimiter)}`;
    return `has more values than the header's ${width} columns. ${cure}`;
  }
  return undefined;
}
