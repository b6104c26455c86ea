import * as v from 'valibot';

/** Why input was refused. It names the field and never repeats the value, so it is safe to store. */
export interface Problem {
  status: number;
  code: string;
  detail: string;
  field?: string;
}

export type Checked<T> = { value: T; problem?: undefined } | { problem: Problem };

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
  const expected = issue.expected
    ?.replace(/^\((.*)\)$/, 'one of $1')
    .replace(/^(Object|Array)$/, (name) => `an ${name.toLowerCase()}`);
  return `must be ${expected?.replace(/^(string|number|boolean)$/, 'a $1') ?? 'valid'}`;
}

export function check<S extends v.GenericSchema>(
  schema: S,
  input: unknown,
  prefix?: string,
): Checked<v.InferOutput<S>> {
  const result = v.safeParse(schema, input, { abortEarly: true, message: causeOf });
  if (result.success) return { value: result.output };
  const [issue] = result.issues;
  const field = [prefix, v.getDotPath(issue)?.slice(0, 100)].filter(Boolean).join('.');
  return { problem: invalid(field || 'body', issue.message) };
}

/** A string that `parse` turns into a value, or else refuses with `cause`. */
export const parsed = <T>(
  parse: (text: string) => T | undefined,
  cause: string,
): v.GenericSchema<string, T> =>
  v.pipe(
    v.string(cause),
    v.rawTransform(({ dataset, addIssue, NEVER }) => {
      const value = parse(dataset.value);
      if (value === undefined) addIssue({ message: cause });
      return value ?? NEVER;
    }),
  );
