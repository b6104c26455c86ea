import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { compileFunction } from 'node:vm';

/**
 * The names that a bundle takes from us rather than from Node. They are its only ways to the clock,
 * to chance and to the outside.
 */
export const SUPPLIED = [
  'module',
  'exports',
  'require',
  'process',
  'console',
  'Date',
  'Math',
  'setTimeout',
  'clearTimeout',
  'AbortSignal',
  'fetch',
  'Response',
] as const;

type Compiled = (...supplied: unknown[]) => void;

/**
 * By source text. Functions and sandboxes that run the same file share its code, and what V8 has
 * learned of it, but no state.
 */
const COMPILED = new Map<string, Compiled>();

function compile(filename: string): Compiled {
  const source = readFileSync(filename, 'utf8');
  const code =
    COMPILED.get(source) ?? (compileFunction(source, [...SUPPLIED], { filename }) as Compiled);
  COMPILED.set(source, code);
  return code;
}

/** A function's files. Each is compiled when an instance first asks for it. */
export class Bundle {
  readonly entry: string;
  /** Those that an instance asked for after it had started. */
  readonly readLate = new Set<string>();
  readonly #compiled = new Map<string, Compiled>();
  readonly #folder: string;

  constructor(folder: string, entry: string) {
    this.#folder = folder;
    this.entry = entry;
  }

  file(name: string): Compiled {
    const code = this.#compiled.get(name) ?? compile(join(this.#folder, name));
    this.#compiled.set(name, code);
    return code;
  }
}
