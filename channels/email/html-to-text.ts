// Writes what a reader would see of a mail's HTML as plain text.

import { convert, type SelectorDefinition } from 'html-to-text';
import { DomUtils, parseDocument } from 'htmlparser2';

type Document = ReturnType<typeof parseDocument>;
type Element = NonNullable<ReturnType<typeof DomUtils.findOne>>;

const SELECTORS: SelectorDefinition[] = [
  ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({
    selector,
    options: { uppercase: false },
  })),
  { selector: 'a', options: { hideLinkHrefIfSameAsText: true } },
  { selector: 'img', format: 'label' },
  { selector: 'title', format: 'skip' },
  // A row becomes a line, with its cells apart. By default they would run together.
  { selector: 'tr', format: 'block', options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
  ...['td', 'th'].map((selector) => ({ selector, format: 'apart' })),
];

export function convertToText(html: string): string {
  const document = parseDocument(html);
  removeHidden(document);
  setLinksApart(document);
  const text = convert(DomUtils.getOuterHTML(document, { encodeEntities: 'utf8' }), {
    wordwrap: false,
    selectors: SELECTORS,
    formatters: {
      label: ({ attribs }, _walk, builder) => builder.addInline(` ${attribs?.alt ?? ''} `),
      apart({ children }, walk, builder) {
        builder.addInline(' ');
        walk(children, builder);
      },
    },
  });
  const lines = text.split('\n').map((line) => (UNSEEN.test(line) ? '' : line.trimEnd()));
  return lines
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .replace(/^\n+|\n+$/g, '');
}

/** Spacers are made of these. Within a word, as in Persian, some of them matter. */
const UNSEEN = /^[\s\p{Default_Ignorable_Code_Point}]*$/u;

const NOT_SHOWN =
  /(^|[;{\s])(display\s*:\s*none|visibility\s*:\s*hidden|opacity\s*:\s*0\s*([;!]|$))/i;
const NO_HEIGHT = /(^|[;{\s])max-height\s*:\s*0(px)?\s*([;!]|$)/i;
const CLIPPED = /overflow\s*:\s*hidden/i;

const hides = (style = ''): boolean =>
  NOT_SHOWN.test(style) || (NO_HEIGHT.test(style) && CLIPPED.test(style));

/** Such as a preheader, which only an inbox's list shows. */
function removeHidden(document: Document): void {
  const hidingClasses = hidingClassesIn(document);
  const isHidden = ({ attribs }: Element): boolean =>
    'hidden' in attribs ||
    hides(attribs.style) ||
    (attribs.class ?? '').split(/\s+/).some((name) => hidingClasses.has(name));
  for (const element of DomUtils.findAll(isHidden, document.children)) {
    DomUtils.removeElement(element);
  }
}

/** From rules such as `.preheader { display: none }`, unless they hold only for some screens. */
function hidingClassesIn(document: Document): Set<string> {
  const sheets = DomUtils.getElementsByTagName('style', document).map(DomUtils.textContent);
  const css = sheets.join('').replace(/\/\*.*?\*\/|@import[^;]*;/gs, '');
  const unconditional = css.replace(/@media[^{}]*\{([^{}]*\{[^{}]*\})*[^{}]*\}/g, '');
  const rules = unconditional.split('}').map((rule) => rule.split('{'));
  const selectors = rules
    .filter(([, style]) => hides(style))
    .flatMap(([list = '']) => list.split(','));
  return new Set(
    selectors.flatMap((selector) => /^\w*\.([\w-]+)$/.exec(selector.trim())?.[1] ?? []),
  );
}

/** Buttons often stand side by side, with only their padding between them. */
function setLinksApart(document: Document): void {
  for (const link of DomUtils.getElementsByTagName('a', document)) {
    const isFollowedByPunctuation = /^\p{P}/u.test(textAfter(link));
    const [space] = parseDocument(' ').children;
    if (space && !isFollowedByPunctuation) DomUtils.append(link, space);
  }
}

function textAfter({ nextSibling, parent }: Element | Document): string {
  if (nextSibling) return DomUtils.textContent(nextSibling);
  return parent ? textAfter(parent as Element) : '';
}
