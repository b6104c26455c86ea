// MJML knows no Liquid. It drops text between components, and takes the < of a condition for a tag.
// So it gets a mask in place of each Liquid tag: a word or, between HTML tags, a comment.

import type { MjmlProblem } from '../../../core/catalog/files.ts';
import { lineAt, withMasks } from '../../../core/catalog/liquid-tags.ts';
import { excerptOf } from '../../../core/writing/fault.ts';
import { structureProblem } from './structure.ts';

const MASK = /postroommask(\d+)x/g;

/**
 * A mask as a comment, as a style, or as a word. A comment has the line breaks of its tag, so that
 * MJML's errors name the right line.
 */
const ANY_MASK = /<!--postroommask(\d+)x\n*-->|postroommask(\d+)x-style: ?0|postroommask(\d+)x/g;

const TAG = /<[a-z](?:"[^"]*"|'[^']*'|[^<>"'])*>/g;
const HOLDS_ONLY_TEXT = /<(mj-style|mj-title|mj-preview|style|title)\b[^>]*(?<!\/)>.*?<\/\1>/;
const NO_PLACE_FOR_COMMENT = `<!--.*?-->|${HOLDS_ONLY_TEXT.source}|${TAG.source}`;

/** MJML works out the widths of columns and images from these. */
const COMPUTED_WITH = /\s(width|padding|padding-left|padding-right)\s*=\s*("[^"]*"|'[^']*')/g;

const LIQUID_COMMENT = /\{%-?\s*comment\s*-?%\}.*?\{%-?\s*endcomment\s*-?%\}/gs;

export class Masks {
  readonly #document: string;
  readonly #inlinesStyles: boolean;
  /** What each mask stands for, by its number. */
  readonly #hidden: string[] = [];
  /** The masks that MJML need not keep, such as those of a default that no component uses. */
  readonly #optional = new Set<number>();
  /** What stands where it cannot work. */
  readonly problems: MjmlProblem[] = [];

  constructor(document: string) {
    this.#document = document;
    this.#inlinesStyles = /<mj-style[^>]*\sinline=/.test(document);
  }

  hideTags(text: string): string {
    // MJML would take a comment's text for the mail's. Only its line breaks are kept.
    const uncommented = text.replace(
      LIQUID_COMMENT,
      (comment) => `{% #${lineBreaksOf(comment)} %}`,
    );
    return withMasks(uncommented, (tag) => this.#maskFor(tag.text));
  }

  #maskFor(text: string): string {
    return `postroommask${this.#hidden.push(text) - 1}x`;
  }

  /** Gives each mask the form in which MJML leaves it where it is. */
  protect(text: string): string {
    this.#inspectHead(text);
    for (const [tag] of text.matchAll(TAG)) this.#inspectTag(tag);

    const anyPart = new RegExp(`${NO_PLACE_FOR_COMMENT}|${MASK.source}`, 'gs');
    const result = text.replace(anyPart, (part, _element, number) => {
      if (number === undefined) return this.#withStyleHidden(part);
      return `<!--${part}${lineBreaksOf(this.#hidden[number] ?? '')}-->`;
    });
    const problem = structureProblem(result);
    if (problem) this.problems.push(problem);
    return result;
  }

  /** Inlining rewrites a style, and drops what is not a declaration. So the whole becomes one. */
  #withStyleHidden(part: string): string {
    return part.replace(/(?<=\sstyle=")[^"]*(?=")/, (style) => {
      const numbers = numbersIn(style);
      for (const number of numbers) this.#optional.add(number);
      return numbers.length > 0 ? `${this.#maskFor(this.restore(style))}-style:0` : style;
    });
  }

  restore(html: string): string {
    return html.replace(ANY_MASK, (mask, ofComment, ofStyle, ofWord) => {
      return this.#hidden[ofComment ?? ofStyle ?? ofWord] ?? mask;
    });
  }

  lostFrom(html: string): MjmlProblem[] {
    const kept = new Set(numbersIn(html));
    const lost = [...this.#hidden.keys()].filter((n) => !kept.has(n) && !this.#optional.has(n));
    const where = "where MJML drops it. Put it between components, or in an attribute's value";
    return lost.slice(0, 1).map((number) => this.#problem(number, where));
  }

  #inspectHead(text: string): void {
    const [head = ''] = /<mj-head\b.*<\/mj-head>/s.exec(text) ?? [];
    const [defaults = ''] = /<mj-attributes\b.*<\/mj-attributes>/s.exec(head) ?? [];
    for (const number of numbersIn(defaults)) this.#optional.add(number);

    const betweenSettings = head
      .replace(/<mj-raw\b.*?<\/mj-raw>/gs, '')
      .replace(new RegExp(NO_PLACE_FOR_COMMENT, 'gs'), '');
    const matter = numbersIn(betweenSettings).filter(
      (n) => !/^\{%-?\s*#/.test(this.#hidden[n] ?? ''),
    );
    this.#report(matter, 'between the settings of mj-head, which apply at synth');
  }

  #inspectTag(tag: string): void {
    for (const [, name, value = ''] of tag.startsWith('<mj-') ? tag.matchAll(COMPUTED_WITH) : []) {
      this.#report(numbersIn(value), `in a ${name}, with which MJML lays the mail out at synth`);
    }
    if (!this.#inlinesStyles) return;
    const [classes = ''] = /[\s-]class="[^"]*"/.exec(tag) ?? [];
    const betweenAttributes = tag.replace(/"[^"]*"|'[^']*'/g, '');
    const where =
      'where it may change a class or a style. Styles are inlined at synth, before it runs';
    this.#report(numbersIn(classes + betweenAttributes), where, { isWarning: true });
  }

  #report([number]: number[], where: string, more?: Pick<MjmlProblem, 'isWarning'>): void {
    if (number !== undefined) this.problems.push({ ...this.#problem(number, where), ...more });
  }

  #problem(number: number, where: string): MjmlProblem {
    const tag = this.#hidden[number] ?? '';
    const line = lineAt(this.#document, Math.max(0, this.#document.indexOf(tag)));
    return { cause: `has ${excerptOf(tag)} ${where}.`, line };
  }
}

const lineBreaksOf = (text: string): string => text.replace(/[^\n]/g, '');

const numbersIn = (text: string): number[] =>
  [...text.matchAll(MASK)].map(([, number]) => Number(number));
