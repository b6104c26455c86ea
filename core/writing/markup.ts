// Lets a filter that knows nothing of HTML work on markup, and leaves its text escaped once.

import { piecesOf, textOf } from './filters/tags.ts';
import { Markup, printHtml } from './print.ts';

/** Unicode's private planes. */
const STAND_IN = /[\u{f0000}-\u{10ffff}]/gu;
const FIRST_STAND_IN = 0xf0000;

export const holdsMarkup = (value: unknown): boolean =>
  value instanceof Markup || (Array.isArray(value) && value.some(holdsMarkup));

/** Applies `change` to a text, or to each text of a list. */
function eachText(value: unknown, change: (text: string | Markup) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => eachText(item, change));
  return typeof value === 'string' || value instanceof Markup ? change(value) : value;
}

/** What a filter is given in place of each input, and what is made of its result. */
export interface Disguise {
  put(input: unknown): unknown;
  lift(result: unknown): unknown;
}

/** The filter sees plain text, with one private character in place of each tag. */
export function keepingTags(): Disguise {
  const tags: string[] = [];
  const standInFor = (tag: string): string =>
    String.fromCodePoint(FIRST_STAND_IN + tags.push(tag) - 1);
  const tagFor = (standIn: string): string =>
    tags[Number(standIn.codePointAt(0)) - FIRST_STAND_IN] ?? standIn;
  // A private character in a value stands for itself, so no value can pass for a tag.
  const disguiseText = (text: string): string => text.replace(STAND_IN, standInFor);
  const disguise = (text: string | Markup): string => {
    if (typeof text === 'string') return disguiseText(text);
    return piecesOf(text.html)
      .map((piece) => (piece.tag === undefined ? disguiseText(piece.text) : standInFor(piece.tag)))
      .join('');
  };
  return {
    put: (input) => eachText(input, disguise),
    lift: (result) =>
      eachText(result, (text) => new Markup(printHtml(text).replace(STAND_IN, tagFor))),
  };
}

/** For a filter that counts or encodes, to which a tag means nothing. */
export const DROPPING_TAGS: Disguise = {
  put: (input) => eachText(input, (text) => (text instanceof Markup ? textOf(text.html) : text)),
  lift: (result) => eachText(result, (text) => new Markup(printHtml(text))),
};

/** Before `raw`, the author is writing HTML, as in `escape | replace: "\n", "<br>" | raw`. */
export const AS_HTML: Disguise = {
  put: (input) => eachText(input, String),
  lift: (result) => eachText(result, (html) => new Markup(String(html))),
};
