import { closest, distance } from 'fastest-levenshtein';

const TOO_LONG_TO_COMPARE = 256;

/** " Did you mean …?" for a word that is nearly one of `known`, and otherwise nothing. */
export function suggestion(word: string, known: string[]): string {
  const meant = known.find((name) => lettersOf(name) === lettersOf(word)) ?? nearest(word, known);
  return meant ? ` Did you mean ${meant}?` : '';
}

const lettersOf = (name: string): string => name.toLowerCase().replace(/[_.-]/g, '');

function nearest(word: string, known: string[]): string | undefined {
  if (known.length === 0 || word.length >= TOO_LONG_TO_COMPARE) return undefined;
  const candidate = closest(word, known);
  const mostEdits = Math.max(2, word.length / 4);
  return distance(word.toLowerCase(), candidate.toLowerCase()) <= mostEdits ? candidate : undefined;
}
