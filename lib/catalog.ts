// Reads a catalog, compiles it, and says on which line each of its faults is.

import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Token } from 'aws-cdk-lib';
import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  LineCounter,
  parseDocument,
  visit,
} from 'yaml';
import { isObject } from '../base/problem.ts';
import { compileCatalog } from '../core/catalog/compile.ts';
import type { CompiledCatalog } from '../core/catalog/compiled.ts';
import type { CatalogFault } from '../core/catalog/fault.ts';
import type { CatalogDefinition } from '../core/catalog/schema.ts';

const MAX_FILE_BYTES = 1024 * 1024;

/** Gives `file:line` for an offset in the catalog's text. */
type PlaceAt = (offset: number) => string;

/** Says where a key of the catalog is written. */
type Locate = (path: CatalogFault['path']) => string;

/** Lists every fault found, one to a line, each with its place. */
export class CatalogError extends Error {
  override readonly name = 'CatalogError';
}

export interface CatalogOverrides {
  /** Replaces the catalog's top-level `from`, so that one file can serve staging and production. */
  readonly from?: string;
}

/**
 * What is sent for each event. It is checked, and every template is rendered with its example, when
 * it is made.
 */
export class Catalog {
  /** Reads YAML or JSON. Template files are relative to the catalog. */
  static fromFile(file: string, overrides: CatalogOverrides = {}): Catalog {
    const { document, placeAt } = parseFile(file);
    let definition = toValue(document, file);
    if (isObject(definition) && overrides.from) {
      definition = { ...definition, from: overrides.from };
    }
    return new Catalog(definition, dirname(file), (path) => placeAt(offsetOf(document, path)));
  }

  /** Template files are relative to `directory`, which defaults to the working directory. */
  static fromObject(definition: CatalogDefinition, directory = '.'): Catalog {
    return new Catalog(definition, directory, () => 'catalog');
  }

  readonly compiled: CompiledCatalog;
  /** Each type's `example`, by the type's name. */
  readonly examples: Record<string, Record<string, unknown>>;

  private constructor(definition: unknown, directory: string, locate: Locate) {
    const tokens = tokenFaults(definition, []);
    if (tokens.length > 0) throw errorOf(tokens, directory, locate);
    const result = compileCatalog(definition, (file) => readText(resolve(directory, file), file));
    if ('faults' in result) throw errorOf(result.faults, directory, locate);

    this.compiled = result.catalog;
    const types = Object.entries((definition as CatalogDefinition).types);
    this.examples = Object.fromEntries(types.map(([name, type]) => [name, type.example]));
  }
}

function errorOf(faults: CatalogFault[], directory: string, locate: Locate): CatalogError {
  const lines = faults.map(({ path, cause, template }) => {
    const place = template ? `${join(directory, template.file)}:${template.line}` : locate(path);
    return `${place} ${path.join('.') || 'The catalog'} ${cause}`;
  });
  return new CatalogError([...new Set(lines)].join('\n'));
}

function parseFile(file: string): { document: Document; placeAt: PlaceAt } {
  const lines = new LineCounter();
  const text = readText(file);
  const document = parseDocument(text, {
    lineCounter: lines,
    merge: true,
    prettyErrors: false,
    logLevel: 'error',
  });
  const placeAt: PlaceAt = (offset) => `${file}:${lines.linePos(offset).line}`;

  const [error] = document.errors;
  if (error) {
    const [offset] = error.pos;
    const line = text.split('\n')[lines.linePos(offset).line - 1];
    const cure = line?.includes('{{') ? ' Put quotes round text that holds {{ }}.' : '';
    throw new CatalogError(
      `${placeAt(offset)} is not valid YAML or JSON: ${error.message}.${cure}`,
    );
  }
  refuseAccidentalComments(document, placeAt);
  return { document, placeAt };
}

/** In `subject: Order #{{ data.id }}`, YAML would silently drop the # and all that follows. */
function refuseAccidentalComments(document: Document, placeAt: PlaceAt): void {
  visit(document, {
    Scalar(_, { type, comment, range }) {
      const isUnquoted = type === 'PLAIN';
      const looksLikeText = /^(\S|\s*\{\{)/.test(comment ?? '');
      if (isUnquoted && looksLikeText) {
        throw new CatalogError(
          `${placeAt(range?.[0] ?? 0)} loses "#${comment}", which YAML reads as a comment. ` +
            'Put quotes round the text, or a space after the #.',
        );
      }
    },
  });
}

function readText(file: string, shownAs = file): string {
  try {
    const bytes = readFileSync(file);
    if (bytes.length > MAX_FILE_BYTES) throw new Error('it is larger than 1 MB');
    // One line ending, so that a checkout on Windows gives the same template_version.
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const causes: Record<string, string> = {
      ENOENT: 'there is no such file',
      ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8. Save it as UTF-8',
    };
    throw new CatalogError(`cannot read ${shownAs}: ${causes[code ?? ''] ?? message}.`);
  }
}

function toValue(document: Document, file: string): unknown {
  try {
    return JSON.parse(JSON.stringify(document.toJS()));
  } catch (error) {
    const [cause] = (error as Error).message.split('\n');
    throw new CatalogError(`${file} has an alias that cannot be followed: ${cause}.`);
  }
}

/** Where a key is written or, if it is missing, the nearest key above it. */
function offsetOf(document: Document, path: CatalogFault['path']): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    if (!isCollection(node)) break;
    const written: unknown = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step)?.key
      : node.get(step, true);
    if (!isNode(written)) break;
    offset = written.range?.[0] ?? offset;
    node = node.get(step, true);
  }
  return offset;
}

function tokenFaults(value: unknown, path: CatalogFault['path']): CatalogFault[] {
  if (Token.isUnresolved(value)) {
    const cause = 'holds a CDK token. A catalog is compiled at synth, before tokens have values.';
    return [{ path, cause }];
  }
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => tokenFaults(child, [...path, key]));
}
