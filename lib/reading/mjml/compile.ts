// Compiles one MJML document, and keeps its Liquid.

import { LiquidError } from 'liquidjs';
import { isSerious } from '../../../core/catalog/fault.ts';
import type { MjmlProblem, MjmlResult } from '../../../core/catalog/files.ts';
import { lineAt } from '../../../core/catalog/liquid-tags.ts';
import { Masks } from './masks.ts';

interface MjmlError {
  line: number;
  message: string;
  /** Says so if the line is in an included file. */
  formattedMessage: string;
}

export type Mjml = (
  text: string,
  options: object,
) => Promise<{ html: string; errors: MjmlError[] }>;

export async function compileDocument(
  mjml: Mjml,
  text: string,
  folders: { filePath: string; includePath: string },
): Promise<MjmlResult> {
  const masks = new Masks(text);
  try {
    const { before, root, after } = splitAtRoot(masks.hideTags(withLanguage(text)));
    const { html, errors } = await mjml(root, {
      ...folders,
      ignoreIncludes: false,
      validationLevel: 'soft',
      // This runs on each included file too.
      preprocessors: [(part: string) => masks.protect(masks.hideTags(part))],
    });
    const whole = before + html + after;
    const ofMjml = [
      ...errors.flatMap((error) => problemOf(error, masks)),
      ...failedIncludes(html, text),
    ];
    // What MJML has refused, it has dropped too.
    const found = [...masks.problems, ...ofMjml];
    const problems = found.some(isSerious) ? found : [...found, ...masks.lostFrom(whole)];
    return { html: masks.restore(whole).replaceAll('\r\n', '\n'), problems };
  } catch (error) {
    // MJML may stumble over a tag that is misplaced.
    if (masks.problems.some(isSerious)) return { html: '', problems: masks.problems };
    const { message } = error as Error;
    const problem = LiquidError.is(error)
      ? { cause: `is not valid Liquid: ${message}.`, line: lineAt(text, error.token.begin) }
      : { cause: `is not valid MJML: ${message}`, line: 1 };
    return { html: '', problems: [problem] };
  }
}

/** By default MJML says that the language is unknown, and lets the client guess its direction. */
function withLanguage(text: string): string {
  return text
    .replace(/<mjml(?=[\s>])(?![^>]*\sdir=)/, '<mjml dir="{{ direction }}"')
    .replace(/<mjml(?=[\s>])(?![^>]*\slang=)/, '<mjml lang="{{ locale }}"');
}

/** MJML would drop what is outside its root, such as an `assign`. `root` keeps its line numbers. */
function splitAtRoot(text: string): Record<'before' | 'root' | 'after', string> {
  const start = text.search(/<mjml[\s>]/);
  const closing = text.lastIndexOf('</mjml>');
  const end = closing < 0 ? text.length : closing + '</mjml>'.length;
  const kept = (outside: string): string => outside.replace(/<\?xml.*?\?>|<!--.*?-->/gs, '').trim();
  return {
    before: kept(text.slice(0, start)),
    root: '\n'.repeat(lineAt(text, start) - 1) + text.slice(start, end),
    after: kept(text.slice(end)),
  };
}

/** MJML says so only in a comment, and goes on. */
function failedIncludes(html: string, text: string): MjmlProblem[] {
  if (!/<!-- mj-include (denied|fails)/.test(html)) return [];
  const cause = "has an <mj-include> whose file is missing, or outside the catalog's folder.";
  return [{ cause, line: lineAt(text, text.indexOf('<mj-include')) }];
}

function problemOf({ line, message, formattedMessage }: MjmlError, masks: Masks): MjmlProblem[] {
  const [, attribute] =
    /^Attributes? (.*) (has invalid value|is illegal|are illegal)/.exec(message) ?? [];
  // Only the value that Liquid gives can be a colour or a size.
  if (attribute && masks.restore(message) !== message) return [];
  const [, file, includedAt] = / of (.*), included at line (\d+)/.exec(formattedMessage) ?? [];
  const where = file ? `, on line ${line} of ${file.replace(/.*[/\\]/, '')}` : '';
  return [
    {
      cause: `is not valid MJML${where}: ${message}.`,
      line: Number(includedAt ?? line),
      // MJML ignores such an attribute, and many a template that works has one.
      isWarning: attribute !== undefined,
    },
  ];
}
