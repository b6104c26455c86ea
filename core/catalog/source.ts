import type { CatalogFault, Path } from './fault.ts';
import { lineAt } from './liquid-tags.ts';

/** One template, and where it was written. */
export interface Source {
  path: Path;
  /** Absent if the catalog holds it inline. */
  file?: string;
  written: string;
  /** What is rendered. It differs from `written` only for MJML. */
  liquid: string;
}

export const inlineSource = (path: Path, text: string): Source => ({
  path,
  written: text,
  liquid: text,
});

export const liquidOf = (sources: Map<string, Source>): Record<string, string> =>
  Object.fromEntries([...sources].map(([name, { liquid }]) => [name, liquid]));

/** `offset` is into the source's `liquid`. */
export function faultIn(source: Source, cause: string, offset = 0): CatalogFault {
  const { path, file, written } = source;
  const found = written === source.liquid ? offset : offsetAsWritten(source, offset);
  // A tag that an MJML document does not have came from a file that it includes.
  const include = found < 0 ? written.indexOf('<mj-include') : -1;
  const at = Math.max(0, found, include);
  const told = include < 0 ? cause : `${cause} That is in a file that it includes.`;
  if (file === undefined) return { path, cause: told, inline: { template: written, offset: at } };
  return { path, cause: told, inFile: { file, line: lineAt(written, at) } };
}

/** MJML moves each tag, and keeps its text. A fault of the whole is at the start. */
function offsetAsWritten({ written, liquid }: Source, offset: number): number {
  if (offset === 0) return 0;
  const [tag = ''] = /^.*?([%}]\}|$)/m.exec(liquid.slice(offset)) ?? [];
  return written.indexOf(tag);
}
