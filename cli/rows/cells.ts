// Splits the lines of a CSV file into rows of cells, one row at a time. A stream parser would lose
// every row after an unclosed quote; here it costs only its own line.

import { type CsvError, parse } from 'csv-parse/sync';
import { type Line, MAX_ROW_LENGTH } from './lines.ts';
import type { BadRow } from './row.ts';

const MOST_LINES_IN_A_ROW = 200;
const UNCLOSED =
  'has a quote (") that is not closed. Close it, and write a quote within a value as ""';

export type Cells = { line: number; cells: string[]; problem?: undefined } | BadRow;

type Split = { kind: 'cells'; cells: string[] } | { kind: 'open_quote' | 'broken' };

function split(text: string, delimiter: string, relaxQuotes = false): Split {
  // csv-parse takes longer to set up than to read a line.
  if (!text.includes('"')) return { kind: 'cells', cells: text.split(delimiter) };
  try {
    const options = { delimiter, relax_quotes: relaxQuotes, trim: true, record_delimiter: '\n' };
    return { kind: 'cells', cells: parse(text, options)[0] ?? [] };
  } catch (error) {
    const { code } = error as CsvError;
    // On a single line, a quote in the middle of a value is taken as it stands: 5" disk.
    const hasInnerQuote = code === 'INVALID_OPENING_QUOTE' && !text.includes('\n');
    if (hasInnerQuote && !relaxQuotes) return split(text, delimiter, true);
    return { kind: code === 'CSV_QUOTE_NOT_CLOSED' ? 'open_quote' : 'broken' };
  }
}

/** Cells are trimmed, and a row with only empty ones is left out. */
export async function* readCells(
  lines: AsyncGenerator<Line>,
  delimiter: string,
): AsyncGenerator<Cells> {
  const putBack: Line[] = [];
  const next = async (): Promise<Line | undefined> => putBack.shift() ?? (await lines.next()).value;
  try {
    for (let first = await next(); first; first = await next()) {
      const { line } = first;
      let { text } = first;
      let row = split(text, delimiter);

      // A quoted value may run over several lines, so take more until its quote closes.
      const more: Line[] = [];
      const hasRoom = (): boolean =>
        text.length <= MAX_ROW_LENGTH && more.length < MOST_LINES_IN_A_ROW;
      while (row.kind === 'open_quote' && hasRoom()) {
        const following = await next();
        if (!following) break;
        more.push(following);
        text += `\n${following.text}`;
        if (following.text.includes('"')) row = split(text, delimiter);
      }
      if (row.kind !== 'cells') {
        putBack.unshift(...more);
        yield { line, problem: first.problem ?? UNCLOSED };
        continue;
      }

      const problem = first.problem ?? more.find((one) => one.problem)?.problem;
      const cells = row.cells.map((cell) => cell.trim());
      if (problem) yield { line, problem };
      else if (cells.some(Boolean)) yield { line, cells };
    }
  } finally {
    await lines.return(undefined);
  }
}
