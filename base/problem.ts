// Checks input, and says what is wrong with it.

import * as v from 'valibot';

/** Why input was refused. It names the field but never its value, so it is safe to store. */
export interface Problem {
  status: number;
  code: string;
  detail: string;
  field?: string;
}

export type Checked<T> = { value: T; problem?: undefined } | { problem: Problem };

export const valuesIn = <T>(results: Checked<T>[]): T[] =>
  results.flatMap((result) => (result.problem ? [] : [result.value]));

export const problemsIn = (results: Checked<unknown>[]): Problem[] =>
  results.flatMap((result) => result.problem ?? []);

export const invalid = (field: string, cause: string, code = 'invalid_field'): Problem => ({
  status: 422,
  code,
  field,
  detail: `${field} ${cause}`,
});

export function parseJson(bytes: Uint8Array): Checked<unknown> {
  try {
    return { value: JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes)) };
  } catch (error) {
    const place = /line \d+ column \d+/.exec(String(error))?.[0];
    const detail = `The body is not JSON in UTF-8${place ? ` (${place})` : ''}`;
    return { problem: { status: 400, code: 'malformed_json', detail } };
  }
}

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** For JSON that is read for whatever it has. Anything but an object counts as an empty one. */
export function objectIn(text: Uint8Array | string): Record<string, unknown> {
  const json = parseJson(typeof text === 'string' ? Buffer.from(text) : text);
  return !json.problem && isObject(json.value) ? json.value : {};
}

export const isUnknownKey = (issue: v.BaseIssue<unknown>): boolean =>
  issue.type === 'strict_object' && issue.expected === 'never';

/** The cause for issues whose schema gives none. Valibot's own wording would quote the value. */
export function causeOf(issue: v.BaseIssue<unknown>): string {
  if (isUnknownKey(issue)) return 'is not a known field';
  if (issue.input === undefined) return 'is required';
  if (issue.type === 'max_length') return `must not be longer than ${issue.requirement}`;
  if (issue.type === 'non_empty') return 'must not be empty';
  return `must be ${expectedInWords(issue.expected ?? 'valid')}`;
}

/** From Valibot's notation, such as `string`, `Array` or `("a" | "b")`. */
function expectedInWords(expected: string): string {
  if (expected === 'Object' || expected === 'Array') return `an ${expected.toLowerCase()}`;
  if (['string', 'number', 'boolean'].includes(expected)) return `a ${expected}`;
  return expected.replace(/^\((.*)\)$/, 'one of $1');
}

const LONGEST_PATH_SHOWN = 100;

/** Gives the value, or the first problem. `prefix` goes before the name of the problem's field. */
export function check<S extends v.GenericSchema>(
  schema: S,
  input: unknown,
  prefix?: string,
): Checked<v.InferOutput<S>> {
  const result = v.safeParse(schema, input, { abortEarly: true, message: causeOf });
  if (result.success) return { value: result.output };
  const [issue] = result.issues;
  const path = v.getDotPath(issue)?.slice(0, LONGEST_PATH_SHOWN);
  const field = [prefix, path].filter(Boolean).join('.');
  return { problem: invalid(field || 'body', issue.message) };
}

/** A string that `parse` turns into a value, or else refuses with `cause`. */
export function parsedString<T>(
  parse: (text: string) => T | undefined,
  cause: string,
): v.GenericSchema<string, T> {
  return v.pipe(
    v.string(cause),
    v.rawTransform(({ dataset, addIssue, NEVER }) => {
      const value = parse(dataset.value);
      if (value === undefined) addIssue({ message: cause });
      return value ?? NEVER;
    }),
  );
}
