export interface ParsedRow {
  line: number;
  /**
   * A known column is under its field's name, and any other under its own. CSV's values are trimmed
   * text, and those of JSON Lines are as parsed.
   */
  fields: Record<string, unknown>;
  /** The file's own name for each field. */
  names: Record<string, string>;
  /** Only for CSV. */
  delimiter?: string;
  problem?: undefined;
}

export interface BadRow {
  line: number;
  problem: string;
}

export type Row = ParsedRow | BadRow;

export const zip = <T>(keys: string[], values: T[]): Record<string, T> =>
  Object.fromEntries(keys.map((key, index) => [key, values[index] as T]));
