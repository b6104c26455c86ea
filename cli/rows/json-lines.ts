import { isObject } from '../../base/problem.ts';
import { type Columns, nameColumns } from './columns.ts';
import type { Line } from './lines.ts';
import { type Row, zip } from './row.ts';
import { quoted } from './text.ts';

function rowOf({ line, text }: Line, columns: Columns): Row {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return { line, problem: 'is not JSON. Each line must hold one whole object' };
  }
  if (!isObject(value)) return { line, problem: 'must be a JSON object' };
  const given = Object.keys(value);
  const { fields, repeated } = nameColumns(given, columns);
  if (repeated) return { line, problem: `has two keys for ${quoted(repeated)}` };
  return { line, fields: zip(fields, Object.values(value)), names: zip(fields, given) };
}

export async function* readJsonLines(
  lines: AsyncIterable<Line>,
  columns: Columns,
): AsyncGenerator<Row> {
  for await (const one of lines) {
    if (one.problem) yield { line: one.line, problem: one.problem };
    else if (one.text.trim()) yield rowOf(one, columns);
  }
}
