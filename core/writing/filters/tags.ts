// Tells the tags of some HTML from its text, so that a filter can work on the text alone.

import { Parser } from 'htmlparser2';

/** A stretch of HTML: `text` with its entities read, or else a tag, comment or style sheet. */
export type Piece = { text: string; tag?: undefined } | { tag: string };

export function piecesOf(html: string): Piece[] {
  const pieces: Piece[] = [];
  let taken = 0;
  let isInCode = false;
  const takeTagsUpTo = (end: number): void => {
    if (end > taken) pieces.push({ tag: html.slice(taken, end) });
  };
  const parser = new Parser({
    onopentag(name) {
      isInCode = name === 'style' || name === 'script';
    },
    onclosetag() {
      isInCode = false;
    },
    ontext(text) {
      if (isInCode) return;
      takeTagsUpTo(parser.startIndex);
      pieces.push({ text });
      taken = parser.endIndex + 1;
    },
  });
  parser.end(html);
  takeTagsUpTo(html.length);
  return pieces;
}

export function textOf(html: string): string {
  const withBreaks = html.replace(/<br ?\/?>\n?/gi, '\n');
  return piecesOf(withBreaks)
    .map((piece) => (piece.tag === undefined ? piece.text : ''))
    .join('');
}
