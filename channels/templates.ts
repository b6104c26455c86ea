// What channels build their part of the catalog from.

import * as v from 'valibot';
import { isObject } from '../base/problem.ts';
import { described, shaped } from '../base/shape.ts';

/** Templates or their results, by part. A part of a map is named like `variables.name`. */
export type Parts = Record<string, string | undefined>;

/** Why a channel cannot carry a message. It is shown as "The <part> <cause>". */
export interface Excess {
  part: string;
  cause: string;
}

export type Template = string | { file: string };

function isTemplate(value: unknown): boolean {
  if (typeof value === 'string') return true;
  return isObject(value) && typeof value.file === 'string' && Object.keys(value).length === 1;
}

export const Template = shaped(
  v.union([
    v.string(),
    v.strictObject({ file: described('A path, relative to the catalog', v.string()) }),
  ]),
  v.custom<Template>(
    isTemplate,
    // Unquoted, YAML reads {{ data.id }} as a map.
    'must be text or { file: path }. Put quotes round text that begins with {{',
  ),
);

const FieldName = v.pipe(
  v.string(),
  v.regex(/^[^{}#.]{1,100}$/, 'must be a bare name, with no #, braces or dots'),
);

export const TemplateMap = v.optional(v.record(FieldName, Template), {});

/** A map's rendered parts, by their own names. */
export function partsOfMap(parts: Parts, map: string): Record<string, string> {
  const prefix = `${map}.`;
  const own = Object.entries(parts).filter(([part]) => part.startsWith(prefix));
  return Object.fromEntries(own.map(([part, text = '']) => [part.slice(prefix.length), text]));
}

/** For a limit on the whole message. The longest part is blamed. */
export function tooLong(parts: Parts, size: string, limit: string): Excess {
  const lengthOf = (part: string): number => parts[part]?.length ?? 0;
  const [part = ''] = Object.keys(parts).sort((a, b) => lengthOf(b) - lengthOf(a));
  return { part, cause: `makes the message ${size} long, and ${limit}` };
}
