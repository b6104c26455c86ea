import { stat } from 'node:fs/promises';
import type { Columns } from './columns.ts';
import { readCsv } from './csv.ts';
import { readJsonLines } from './json-lines.ts';
import { type Line, readLines, SAVE_AS_UTF8 } from './lines.ts';
import type { Row } from './row.ts';

/** In bytes. Refuses all but a plain file, since `readRows` reads the beginning more than once. */
export async function sizeOf(file: string): Promise<number> {
  const found = await stat(file).catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === 'ENOENT' ? 'there is no such file' : error.message;
    throw new Error(`Cannot read ${file}: ${cause}`);
  });
  if (!found.isFile()) {
    throw new Error(`Cannot read ${file}: it must be a file, and not a folder or a pipe`);
  }
  return found.size;
}

async function firstOf(lines: AsyncIterable<Line>): Promise<Line> {
  for await (const line of lines) if (line.problem || line.text.trim()) return line;
  throw new Error('It is empty.');
}

/** Throws if a file's first line shows it to be neither CSV nor JSON Lines. */
function refuseOtherFormats(firstLine: string): void {
  if (firstLine.includes('\0')) {
    throw new Error(
      `It is not UTF-8 text; it may be UTF-16, a workbook or an archive. ${SAVE_AS_UTF8}.`,
    );
  }
  if (/^\s*\[\s*($|[{\]])/.test(firstLine)) {
    throw new Error("It is a JSON array. Make it JSON Lines with: jq -c '.[]'");
  }
  if (firstLine.trim() === '{') {
    throw new Error('It is indented JSON. Put each object on one line with: jq -c .');
  }
}

/**
 * Streams the rows of a CSV or JSON Lines file. A bad row is yielded as a problem, and only a file
 * that cannot be read at all throws.
 */
export async function* readRows(
  file: string,
  columns: Columns,
  onRead?: (bytes: number) => void,
): AsyncGenerator<Row> {
  await sizeOf(file);
  const open = (): AsyncGenerator<Line> => readLines(file, onRead);
  try {
    const { text } = await firstOf(open());
    refuseOtherFormats(text);
    const isJson = /^\s*\{/.test(text) || /\.(jsonl|ndjson)$/i.test(file);
    yield* isJson ? readJsonLines(open(), columns) : readCsv(open, columns);
  } catch (error) {
    throw new Error(`Cannot read ${file}. ${(error as Error).message}`);
  }
}
