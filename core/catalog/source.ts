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

/** `offset` is into the source's `liquid`. */
export function faultIn(source: Source, cause: string, offset = 0): CatalogFault {
  const { path, file, written } = source;
  const at = written === source.liquid ? offset : offsetAsWritten(source, offset);
  if (file === undefined) return { path, cause, inline: { template: written, offset: at } };
  return { path, cause, inFile: { file, line: lineAt(written, at) } };
}

/** MJML moves each tag, and keeps its text. A tag that it did not have came from an include. */
function offsetAsWritten({ written, liquid }: Source, offset: number): number {
  const [tag = ''] = /^.*?([%}]\}|$)/m.exec(liquid.slice(offset)) ?? [];
  const found = written.indexOf(tag);
  return found >= 0 ? found : Math.max(0, written.indexOf('<mj-include'));
}
