// Checks each `t` in the templates against the messages of each language that it may be asked for.

import { suggestion } from '../../base/suggestion.ts';
import { OWN_PREFIX, OWN_WORDS } from '../words/own.ts';
import { findIn, findMessage, parseMessage, placeholdersIn } from '../writing/filters/translate.ts';
import type { Library, Messages } from '../writing/settings.ts';
import type { CatalogFault } from './fault.ts';
import type { MessageFile } from './message-files.ts';
import type { MessageUse } from './outline.ts';
import { faultIn } from './source.ts';

/** A use, in a message that is written in this language. */
export type UseIn = MessageUse & { language: string };

type Translations = Pick<Library, 'messages' | 'locale'>;

export function useFaults(uses: UseIn[], translations: Translations): CatalogFault[] {
  return uses.flatMap((use) => {
    const cause = whyUnusable(use, translations);
    return cause ? faultIn(use.source, cause, use.offset) : [];
  });
}

function whyUnusable(
  { name, given, language }: UseIn,
  translations: Translations,
): string | undefined {
  const { messages, locale } = translations;
  const hasMessages = Object.keys(messages).length > 0;
  if (!hasMessages && !name?.startsWith(OWN_PREFIX)) {
    return 'uses t, and the catalog has no messages.';
  }
  if (name === undefined) return undefined;
  if (!findMessage(translations, name, locale)) {
    const known = [...keysIn(messages, locale), ...Object.keys(OWN_WORDS.en ?? {})];
    const within = known.find((key) => key.startsWith(`${name}.`));
    const didYouMean = within ? ` Did you mean ${within}?` : suggestion(name, known);
    return `uses the message ${name}, which the catalog's locale, ${locale}, lacks.${didYouMean}`;
  }
  const found = findMessage(translations, name, language);
  const needed = placeholdersIn(parseMessage(found?.message ?? '')).map(({ value }) => value);
  const lacking = needed.find((argument) => !given.includes(argument));
  return lacking && `gives ${name} no ${lacking}, and its text in ${found?.language} needs it.`;
}

/** Those that a language has, or can borrow from another region's file. */
function keysIn(messages: Messages, language: string): string[] {
  const all = new Set(Object.values(messages).flatMap((ofOne) => Object.keys(ofOne)));
  return [...all].filter((key) => findIn(messages, key, language));
}

/** One warning for each language, with the keys whose readers will get the catalog's locale. */
export function untranslated(
  uses: UseIn[],
  { messages, locale }: Translations,
  files: MessageFile[],
): CatalogFault[] {
  const everyKey = uses.some(({ name }) => name === undefined) ? keysIn(messages, locale) : [];
  return [...Map.groupBy(uses, ({ language }) => language)].flatMap(([language, ofLanguage]) => {
    const keys = new Set(ofLanguage.flatMap(({ name }) => name ?? everyKey));
    const lacking = [...keys].filter(
      (key) => !key.startsWith(OWN_PREFIX) && !findIn(messages, key, language),
    );
    if (lacking.length === 0) return [];
    const file = files.find((one) => one.language === language)?.file;
    const cause = `in ${language} lack ${lacking.join(', ')}. Its readers get ${locale} there.`;
    return {
      path: ['messages'],
      cause,
      inFile: file ? { file, line: 1 } : undefined,
      isWarning: true,
    };
  });
}

/** Leaves out what no use can ask for. A key that is known only when rendering could be any. */
export function messagesFor(
  uses: MessageUse[],
  messages: Messages,
  also: (key: string) => boolean,
): Messages {
  const names = new Set(uses.map(({ name }) => name));
  const isWanted = ([key]: [string, string]): boolean =>
    names.has(key) || names.has(undefined) || also(key);
  const byLanguage = Object.entries(messages).map(([language, all]) => [
    language,
    Object.fromEntries(Object.entries(all).filter(isWanted)),
  ]);
  return Object.fromEntries(byLanguage);
}
