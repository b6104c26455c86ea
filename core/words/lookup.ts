// Postroom's own words, as a catalog's messages have replaced them or added to them.

import { findMessage, translate } from '../writing/filters/translate.ts';
import { isSameWriting } from '../writing/language.ts';
import type { Library } from '../writing/settings.ts';
import { INBOX_WORDS } from './inbox.ts';
import { INBOX_PREFIX, OWN_PREFIX, OWN_WORDS } from './own.ts';

/** `key` is without `postroom.`. */
export function ownWord(
  library: Library,
  language: string,
  key: string,
  values?: Record<string, string>,
): string {
  return translate(library, { language, timeZone: 'UTC' }, OWN_PREFIX + key, values);
}

/** Ours, and each other in which the catalog has any word of the pages. */
export function ownLanguages({ messages }: Library): string[] {
  const ours = Object.keys(OWN_WORDS);
  const isOfPages = (key: string): boolean =>
    key.startsWith(OWN_PREFIX) && !key.startsWith(INBOX_PREFIX);
  const added = Object.entries(messages)
    .filter(([, all]) => Object.keys(all).some(isOfPages))
    .map(([language]) => language);
  // A file for de-DE replaces our German. It is not a language of its own, unless it has a rival.
  const isNew = (tag: string): boolean =>
    !ours.includes(tag) &&
    (!ours.some((own) => isSameWriting(own, tag)) ||
      added.some((other) => other !== tag && isSameWriting(other, tag)));
  return [...ours, ...added.filter(isNew)];
}

/** Those of the inbox's words that the catalog has in this language. The component has our own. */
export function inboxLabels(library: Library, language: string): Record<string, string> {
  const labels: Record<string, string> = {};
  for (const name of Object.keys(INBOX_WORDS.en)) {
    const key = INBOX_PREFIX + name;
    const found = findMessage(library, key, language);
    if (!found || library.messages[found.language]?.[key] !== found.message) continue;
    labels[name] = ownWord(library, language, `inbox.${name}`, { count: '{count}' });
  }
  return labels;
}
