// Says what is wrong with a key that the catalog's schema does not have at that place.

import { isObject } from '../../base/problem.ts';
import { suggestion } from '../../base/suggestion.ts';
import type { Path } from './fault.ts';
import { CatalogSchema } from './schema.ts';

/** Where valibot's schemas, and those of `shaped`, keep others. */
interface Schema {
  entries?: Record<string, unknown>;
  shape?: unknown;
  wrapped?: unknown;
  value?: unknown;
  options?: unknown[];
}

/** A schema, and each that it merely wraps or offers as a choice. */
function formsOf(schema: unknown): Schema[] {
  if (!isObject(schema)) return [];
  const { shape, wrapped, options = [] } = schema as Schema;
  return [schema, ...[shape, wrapped, ...options].flatMap(formsOf)];
}

function keysAt(path: Path): string[] {
  let forms = formsOf(CatalogSchema);
  for (const step of path) {
    forms = forms.flatMap(({ entries, value }) => formsOf(entries?.[step] ?? value));
  }
  return [...new Set(forms.flatMap(({ entries = {} }) => Object.keys(entries)))];
}

const below = (path: Path): Path[] => keysAt(path).map((key) => [...path, key]);

/** The places above this one, nearest first, and then those up to two levels below it. */
function placesNear(path: Path): Path[] {
  const above = path.map((_, length) => path.slice(0, length)).reverse();
  return [...above, ...below(path), ...below(path).flatMap(below)];
}

const MOST_LISTED = 8;

function adviceFor(key: string, parent: Path): string {
  const known = keysAt(parent);
  const home = placesNear(parent).find((place) => keysAt(place).includes(key));
  if (home) return ` It belongs ${home.length > 0 ? `under ${home.join('.')}` : 'at the top'}.`;
  const list = known.length <= MOST_LISTED ? ` The keys here are ${known.join(', ')}.` : '';
  return suggestion(key, known) || list;
}

export const unknownKeyCause = (path: Path): string =>
  `is not supported here.${adviceFor(String(path.at(-1)), path.slice(0, -1))}`;
