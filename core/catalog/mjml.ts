// Replaces each MJML document among a catalog's templates with its HTML.

import { groupBy } from '../../base/group.ts';
import type { CatalogFault } from './fault.ts';
import type { CatalogFiles, MjmlProblem, MjmlResult } from './files.ts';
import { faultIn, type Source } from './source.ts';
import type { MessageSource } from './templates.ts';

const ROOT = /<mjml[\s>]/;
const COMPONENT = /<mj-[a-z]/;

/** Gives the faults. All are compiled at once, since starting MJML takes longer than using it. */
export function compileMjmlIn(messages: MessageSource[], files: CatalogFiles): CatalogFault[] {
  const parts = messages.flatMap((message) => [...message.parts]);
  const ofHtml = parts.filter(([part]) => part === 'html' || part === 'layout');
  const sources = ofHtml.map(([, source]) => source);
  const faults = sources.filter(({ written }) => !ROOT.test(written)).flatMap(strayComponentIn);

  const documents = sources.filter(({ written }) => ROOT.test(written));
  const [first] = documents;
  if (!first) return faults;

  // A layout is a source of every message that it wraps.
  const byContent = groupBy(documents, ({ file, written }) => `${file} ${written}`);
  const groups = [...byContent.values()] as [Source, ...Source[]][];
  let results: MjmlResult[];
  try {
    results = files.compileMjml(groups.map(([{ file, written }]) => ({ file, text: written })));
  } catch (error) {
    return [...faults, { path: first.path, cause: (error as Error).message }];
  }
  for (const [place, { html, problems }] of results.entries()) {
    for (const source of groups[place] ?? []) {
      faults.push(...problems.map((problem) => faultOf(source, problem)));
      source.liquid = html;
    }
  }
  return faults;
}

function faultOf(source: Source, { cause, line, isWarning }: MjmlProblem): CatalogFault {
  const linesBefore = source.written.split('\n').slice(0, line - 1);
  const offset = linesBefore.reduce((length, text) => length + text.length + 1, 0);
  return { ...faultIn({ ...source, liquid: source.written }, cause, offset), isWarning };
}

/** Outside a whole document, a component would be mailed as it is, and show as nothing. */
export function strayComponentIn(source: Source): CatalogFault[] {
  const offset = source.written.search(COMPONENT);
  if (offset < 0) return [];
  const cause =
    'has an MJML component, and is not a whole <mjml> document. ' +
    'To share components between documents, use <mj-include>.';
  return [faultIn(source, cause, offset)];
}
