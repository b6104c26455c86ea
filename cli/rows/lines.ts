import { createReadStream } from 'node:fs';

export const MAX_ROW_LENGTH = 65_536;
export const SAVE_AS_UTF8 = 'Save the file as "CSV UTF-8", or convert it with iconv';

export interface Line {
  /** Counted from 1, as an editor does. */
  line: number;
  text: string;
  problem?: string;
}

function lineOf(line: number, text: string): Line {
  if (text.length > MAX_ROW_LENGTH) {
    return { line, text: '', problem: `is longer than ${MAX_ROW_LENGTH} characters` };
  }
  // Files that were joined end to end have a byte order mark in the middle.
  const clean = text.replace(/^\uFEFF/, '');
  const problem = /[\uFFFD\0]/.test(text) ? `is not UTF-8 text. ${SAVE_AS_UTF8}` : undefined;
  return { line, text: clean, problem };
}

/** Unlike readline, this never holds the whole of an over-long line. */
export async function* readLines(
  file: string,
  onRead?: (bytes: number) => void,
): AsyncGenerator<Line> {
  const stream = createReadStream(file, { encoding: 'utf8', highWaterMark: 16 * 1024 });
  let line = 1;
  let unfinished = '';
  let endedInReturn = false;
  for await (const chunk of stream as AsyncIterable<string>) {
    onRead?.(stream.bytesRead);
    // A CRLF may fall between two chunks, and is still one line break.
    const fresh = endedInReturn ? chunk.replace(/^\n/, '') : chunk;
    endedInReturn = chunk.endsWith('\r');
    const texts = (unfinished + fresh).split(/\r\n?|\n/);
    unfinished = (texts.pop() ?? '').slice(0, MAX_ROW_LENGTH + 1);
    for (const text of texts) {
      yield lineOf(line, text);
      line++;
    }
  }
  if (unfinished) yield lineOf(line, unfinished);
}
