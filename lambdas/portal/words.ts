// Which language a page is in, and its words in that language.

import type { Channel } from '../../channels/specs.ts';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import { parseLocale } from '../../core/people/user.ts';
import type { PageWords } from '../../core/words/languages/en.ts';
import { ownLanguages, ownWord } from '../../core/words/lookup.ts';
import { closestLanguage, type Direction, directionOf } from '../../core/writing/language.ts';

export type WordKey = keyof PageWords | `channels.${Channel}`;

export interface Wording {
  /** What the visitor would like to read, best first. It ends with the catalog's own locale. */
  wishes: string[];
  language: string;
  direction: Direction;
  /** Those that the page can be shown in. */
  languages: string[];
  word(key: WordKey, values?: Record<string, string>): string;
}

/** A browser lists a few, and anyone can send a header with thousands. */
const MOST_WISHES = 10;

/** Each of `given` is a language tag, or a browser's list of them, such as `ko-KR, en;q=0.8`. */
export function wordingFor(catalog: CompiledCatalog, given: (string | undefined)[]): Wording {
  const tags = given.flatMap((list) => list?.split(',', MOST_WISHES) ?? []);
  const wishes = [
    ...tags.flatMap((tag) => parseLocale(tag.split(';')[0] ?? '') ?? []),
    catalog.locale,
  ];
  const languages = ownLanguages(catalog);
  const language = firstGranted(wishes, languages) ?? 'en';
  return {
    wishes,
    language,
    direction: directionOf(language),
    languages,
    word: (key, values) => ownWord(catalog, language, key, values),
  };
}

export function firstGranted(wishes: string[], offered: string[]): string | undefined {
  for (const wish of wishes) {
    const closest = closestLanguage(wish, offered);
    if (closest) return closest;
  }
  return undefined;
}
