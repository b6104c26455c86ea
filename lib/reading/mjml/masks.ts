// MJML knows no Liquid. It drops text between components, and takes the < of a condition for a tag.
// So it gets a mask in place of each Liquid tag: a word or, between HTML tags, a comment.

import type { MjmlProblem } from '../../../core/catalog/files.ts';
import { lineAt, withMasks } from '../../../core/catalog/liquid-tags.ts';

const MASK = /postroommask(\d+)x/g;

/** A comment has the line breaks of its tag, so that MJML's errors name the right line. */
const MASK_OR_COMMENT = /<!--postroommask(\d+)x\n*-->|postroommask(\d+)x/g;

/** Where a comment cannot stand: in another, in an element that holds only text, or in a tag. */
const NO_PLACE_FOR_COMMENT =
  /<!--.*?-->|<(mj-style|mj-title|mj-preview|style|title)\b[^>]*(?<!\/)>.*?<\/\1>|<[a-z](?:"[^"]*"|'[^']*'|[^<>"'])*>/s;

/** MJML works out the widths of columns and images from these. */
const COMPUTED_WITH = /\s(width|padding|padding-left|padding-right)\s*=\s*("[^"]*"|'[^']*')/g;

export class Masks {
  readonly #document: string;
  readonly #tags: string[] = [];
  /** The masks of defaults, which MJML drops if no component uses them. */
  readonly #optional = new Set<number>();
  /** Tags that stand where they cannot work. */
  readonly misplaced: MjmlProblem[] = [];

  constructor(document: string) {
    this.#document = document;
  }

  hideTags(text: string): string {
    return withMasks(text, (tag) => `postroommask${this.#tags.push(tag.text) - 1}x`);
  }

  /** Turns each mask between HTML tags into a comment, which MJML leaves where it is. */
  protect(text: string): string {
    this.#inspect(text);
    const anyPart = new RegExp(`${NO_PLACE_FOR_COMMENT.source}|${MASK.source}`, 'gs');
    return text.replace(anyPart, (part, _element, number) => {
      if (number === undefined) return part;
      const lineBreaks = this.#tags[number]?.replace(/[^\n]/g, '');
      return `<!--${part}${lineBreaks}-->`;
    });
  }

  restore(html: string): string {
    return html.replace(
      MASK_OR_COMMENT,
      (mask, ofComment, ofWord) => this.#tags[ofComment ?? ofWord] ?? mask,
    );
  }

  lostFrom(html: string): MjmlProblem[] {
    const kept = new Set(numbersIn(html));
    const lost = [...this.#tags.keys()].filter((n) => !kept.has(n) && !this.#optional.has(n));
    return lost.slice(0, 1).map((number) => this.#problem(number, 'where MJML drops it'));
  }

  #inspect(text: string): void {
    const [head = ''] = /<mj-head\b.*<\/mj-head>/s.exec(text) ?? [];
    const [defaults = ''] = /<mj-attributes\b.*<\/mj-attributes>/s.exec(head) ?? [];
    for (const number of numbersIn(defaults)) this.#optional.add(number);

    const betweenSettings = head
      .replace(/<mj-raw\b.*?<\/mj-raw>/gs, '')
      .replace(new RegExp(NO_PLACE_FOR_COMMENT, 'gs'), '');
    this.#refuse(betweenSettings, 'between the settings of mj-head, which apply at synth');

    for (const [component] of text.matchAll(/<mj-(?:"[^"]*"|'[^']*'|[^<>"'])*>/g)) {
      for (const [, name, value = ''] of component.matchAll(COMPUTED_WITH)) {
        this.#refuse(value, `in a ${name}, with which MJML lays the mail out at synth`);
      }
    }
  }

  #refuse(text: string, where: string): void {
    const [number] = numbersIn(text);
    if (number !== undefined) this.misplaced.push(this.#problem(number, where));
  }

  #problem(number: number, where: string): MjmlProblem {
    const tag = this.#tags[number] ?? '';
    const line = lineAt(this.#document, Math.max(0, this.#document.indexOf(tag)));
    return { cause: `has ${tag.replace(/\s+/g, ' ').slice(0, 80)} ${where}.`, line };
  }
}

const numbersIn = (text: string): number[] =>
  [...text.matchAll(MASK)].map(([, number]) => Number(number));
