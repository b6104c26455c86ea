import { Tokenizer, TypeGuards } from 'liquidjs';

/** One `{{ … }}` or `{% … %}`. */
export interface LiquidTag {
  text: string;
  offset: number;
}

/** Throws a `LiquidError` if one is not closed. */
export function liquidTagsIn(source: string): LiquidTag[] {
  const tokens = new Tokenizer(source).readTopLevelTokens();
  const tags = tokens.filter((token) => !TypeGuards.isHTMLToken(token));
  return tags.map((token) => ({ text: token.getText(), offset: token.begin }));
}

/** Hides each tag from a reader that knows no Liquid, behind whatever `maskFor` gives. */
export function withMasks(source: string, maskFor: (tag: LiquidTag) => string): string {
  let masked = '';
  let taken = 0;
  for (const tag of liquidTagsIn(source)) {
    masked += source.slice(taken, tag.offset) + maskFor(tag);
    taken = tag.offset + tag.text.length;
  }
  return masked + source.slice(taken);
}

export const lineAt = (text: string, offset: number): number =>
  text.slice(0, offset).split('\n').length;
