// Writes what a reader would see of a mail's HTML as plain text.

import { convert, type DomNode, type FormatCallback, type SelectorDefinition } from 'html-to-text';
import { hiddenBy } from './hidden.ts';

/** Past these, a function would run out of memory or of stack. Mail comes nowhere near them. */
const MOST_TAGS = 100_000;
const MOST_LEVELS = 200;

/** The HTML is wrapped in this element, so that one formatter sees all of it first. */
const ROOT = 'postroom-mail';

/** Unicode keeps this one for a program's own use. */
const END_OF_LINK = '\ufdd0';

const SELECTORS: SelectorDefinition[] = [
  { selector: ROOT, format: 'root' },
  ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({
    selector,
    options: { uppercase: false },
  })),
  { selector: 'a', options: { hideLinkHrefIfSameAsText: true } },
  { selector: 'img', format: 'label' },
  { selector: 'title', format: 'skip' },
  // A row becomes a line, with its cells apart. By default they would run together.
  { selector: 'tr', format: 'block', options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
  ...['td', 'th'].map((selector) => ({ selector, format: 'cell' })),
];

const FORMATTERS: Record<string, FormatCallback> = {
  root: (root, walk, builder) => walk(visiblePartOf(root), builder),
  label: ({ attribs }, _walk, builder) => builder.addInline(` ${attribs?.alt ?? ''} `),
  cell({ children }, walk, builder) {
    builder.addInline(' ');
    walk(children, builder);
  },
};

export function convertToText(html: string): string {
  const text = convert(`<${ROOT}>${firstTagsOf(html)}`, {
    baseElements: { selectors: [ROOT] },
    wordwrap: false,
    selectors: SELECTORS,
    formatters: FORMATTERS,
  });
  // Buttons often stand side by side, with only their padding between them.
  const withLinksApart = text.replace(/\ufdd0(?=[\s\p{P}])/gu, '').replaceAll(END_OF_LINK, ' ');
  const lines = withLinksApart.split('\n').map((line) => (UNSEEN.test(line) ? '' : line.trimEnd()));
  return lines
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .replace(/^\n+|\n+$/g, '');
}

/** Spacers are made of these. Within a word, as in Persian, some of them matter. */
const UNSEEN = /^[\s\p{Default_Ignorable_Code_Point}]*$/u;

function firstTagsOf(html: string): string {
  const pieces = html.split('<', MOST_TAGS + 1);
  return pieces.length > MOST_TAGS ? `${pieces.join('<')}…` : html;
}

function sheetsIn({ name, children = [] }: DomNode, level = 0): string[] {
  if (name === 'style') return children.map(({ data = '' }) => data);
  return level < MOST_LEVELS ? children.flatMap((child) => sheetsIn(child, level + 1)) : [];
}

/** Takes out what is hidden, and marks where each link ends. */
function visiblePartOf(root: DomNode): DomNode[] {
  const isHidden = hiddenBy(sheetsIn(root));
  const visit = (node: DomNode, level: number): DomNode[] => {
    if (node.type !== 'tag') return [node];
    if (isHidden(node.attribs) || level > MOST_LEVELS) return [];
    node.children = node.children.flatMap((child) => visit(child, level + 1));
    return node.name === 'a' ? [node, { type: 'text', data: END_OF_LINK, children: [] }] : [node];
  };
  return root.children.flatMap((child) => visit(child, 1));
}
