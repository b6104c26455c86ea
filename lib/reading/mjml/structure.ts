// Finds two mistakes at which MJML drops a part of the mail, and says nothing.

import type { MjmlProblem } from '../../../core/catalog/files.ts';
import { lineAt } from '../../../core/catalog/liquid-tags.ts';

const COMMENT_OR_COMPONENT = /<!--.*?-->|<(\/?)(mj-[\w-]+)(?:"[^"]*"|'[^']*'|[^<>"'])*>/gs;

/** These hold components, and no text. */
const CONTAINER = /^mj-(body|wrapper|section|group|column|hero|social|navbar|accordion|carousel)$/;

/** The Liquid in `text` has been masked, and its masks between components are comments. */
export function structureProblem(text: string): MjmlProblem | undefined {
  const open: { name: string; offset: number }[] = [];
  const notClosed = ({ name, offset }: (typeof open)[number]): MjmlProblem => ({
    cause: `has an <${name}> that is not closed.`,
    line: lineAt(text, offset),
  });

  let taken = 0;
  for (const { 0: tag, 1: slash, 2: name, index: offset } of text.matchAll(COMMENT_OR_COMPONENT)) {
    const parent = open.at(-1);
    const stray = text.slice(taken, offset).search(/[^\s\ufeff]/);
    if (stray >= 0 && parent && CONTAINER.test(parent.name)) {
      const cause = `has text directly in <${parent.name}>. Put it in an <mj-text> or <mj-raw>.`;
      return { cause, line: lineAt(text, taken + stray) };
    }
    taken = offset + tag.length;

    if (name === undefined || tag.endsWith('/>')) continue;
    if (!slash) open.push({ name, offset });
    else if (parent?.name === name) open.pop();
    else if (parent) return notClosed(parent);
  }
  return open[0] && notClosed(open[0]);
}
