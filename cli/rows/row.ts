/**
 * `fields` has known columns under their fields' names, and the others under their own.
 * `names` gives the file's own name for each. CSV's values are trimmed text, and those of JSON Lines are as parsed.
 * Only CSV has a `delimiter`.
 */
export type Row =
  | {
      line: number;
      fields: Record<string, unknown>;
      names: Record<string, string>;
      delimiter?: string;
      problem?: undefined;
    }
  | { line: number; problem: string };

export const zip = <T>(keys: string[], values: T[]): Record<string, T> =>
  Object.fromEntries(keys.map((key, index) => [key, values[index] as T]));
