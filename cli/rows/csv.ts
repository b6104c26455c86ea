import { type CsvError, parse } from 'csv-parse/sync';
import { parseMailbox } from '../../base/address.ts';
import { type Columns, nameColumns } from './columns.ts';
import { type Line, MAX_ROW_LENGTH } from './lines.ts';
import { type Row, zip } from './row.ts';
import { quoted } from './text.ts';

const DELIMITERS = [',', ';', '\t', '|'];
const HEADER_WITHIN = 20;
const MOST_LINES_IN_A_ROW = 200;
const UNCLOSED =
  'has a quote (") that is not closed. Close it, and write a quote within a value as ""';

type Cells =
  { line: number; cells: string[]; problem?: undefined } | { line: number; problem: string };

function split(
  text: string,
  delimiter: string,
  relax_quotes = false,
): string[] | 'open' | 'broken' {
  // csv-parse takes longer to set up than to read a line.
  if (!text.includes('"')) return text.split(delimiter);
  try {
    return parse(text, { delimiter, relax_quotes, trim: true, record_delimiter: '\n' })[0] ?? [];
  } catch (error) {
    const { code } = error as CsvError;
    if (code === 'INVALID_OPENING_QUOTE' && !relax_quotes && !text.includes('\n'))
      return split(text, delimiter, true);
    return code === 'CSV_QUOTE_NOT_CLOSED' ? 'open' : 'broken';
  }
}

/** Parses a row at a time. A stream parser would lose every row after an unclosed quote; here it costs only its own line. */
async function* readCells(lines: AsyncGenerator<Line>, delimiter: string): AsyncGenerator<Cells> {
  const ahead: Line[] = [];
  const next = async (): Promise<Line | undefined> => ahead.shift() ?? (await lines.next()).value;
  try {
    for (let first = await next(); first; first = await next()) {
      const more: Line[] = [];
      let { text } = first;
      let cells = split(text, delimiter);
      while (
        cells === 'open' &&
        text.length <= MAX_ROW_LENGTH &&
        more.length < MOST_LINES_IN_A_ROW
      ) {
        const following = await next();
        if (!following) break;
        more.push(following);
        text += `\n${following.text}`;
        if (following.text.includes('"')) cells = split(text, delimiter);
      }
      if (typeof cells === 'string') {
        ahead.unshift(...more);
        yield { line: first.line, problem: first.problem ?? UNCLOSED };
        continue;
      }
      const problem = first.problem ?? more.find((one) => one.problem)?.problem;
      if (problem) yield { line: first.line, problem };
      else if (cells.some((cell) => cell.trim()))
        yield { line: first.line, cells: cells.map((cell) => cell.trim()) };
    }
  } finally {
    await lines.return(undefined);
  }
}

const hasAddress = (cells: string[]): boolean => cells.some((cell) => parseMailbox(cell));

interface Header {
  line: number;
  delimiter: string;
  names: string[];
}

/** The header is the early row, and the delimiter the one, that shows the most known columns. So a title or `sep=;` is passed over. */
async function findHeader(open: () => AsyncGenerator<Line>, columns: Columns): Promise<Header> {
  let best: (Header & { score: number }) | undefined;
  let trouble = '';
  for (const delimiter of DELIMITERS) {
    let seen = 0;
    for await (const row of readCells(open(), delimiter)) {
      if (++seen > HEADER_WITHIN) break;
      if (row.problem !== undefined) {
        if (seen === 1 && delimiter === ',') trouble = ` Line ${row.line} ${row.problem}.`;
        continue;
      }
      const { known } = nameColumns(row.cells, columns);
      // Data could pass for a header, since a channel is called email.
      if (known > (best?.score ?? 0) && !hasAddress(row.cells))
        best = { line: row.line, delimiter, names: row.cells, score: known };
    }
  }
  if (best) return best;
  throw new Error(
    `It has no header. Begin it with a line that names its columns, from: ${Object.keys(columns).join(', ')}.${trouble}`,
  );
}

export async function* readCsv(
  open: () => AsyncGenerator<Line>,
  columns: Columns,
): AsyncGenerator<Row> {
  const header = await findHeader(open, columns);
  const width = header.names.findLastIndex(Boolean) + 1;
  const given = header.names.slice(0, width).map((name, index) => name || `column ${index + 1}`);
  const { fields, repeated } = nameColumns(given, columns);
  if (repeated)
    throw new Error(
      `Line ${header.line} has two columns for ${quoted(repeated)}. Rename or remove one.`,
    );
  const names = zip(fields, given);

  for await (const row of readCells(open(), header.delimiter)) {
    const { line } = row;
    if (line <= header.line) {
      // Sorting a sheet can move its header down.
      const isData =
        row.problem === undefined &&
        line < header.line &&
        (hasAddress(row.cells) || row.cells.filter(Boolean).length >= Math.max(3, width));
      if (isData)
        yield {
          line,
          problem: `looks like a row, but the header is below it, on line ${header.line}`,
        };
    } else if (row.problem !== undefined) yield row;
    else if (row.cells.length < width)
      yield {
        line,
        problem: `has only ${row.cells.length} of the header's ${width} columns. Give an empty value its ${quoted(header.delimiter)} too`,
      };
    else if (row.cells.slice(width).some(Boolean))
      yield {
        line,
        problem: `has more values than the header's ${width} columns. Put quotes around a value that holds ${quoted(header.delimiter)}`,
      };
    // Exports that were joined end to end repeat their header.
    else if (row.cells.some((cell, index) => cell !== (header.names[index] ?? '')))
      yield { line, fields: zip(fields, row.cells), names, delimiter: header.delimiter };
  }
}
