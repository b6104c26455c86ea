// Checks each `t` in the templates against the messages of each language that it may be asked for.

import { groupBy } from '../../base/group.ts';
import { suggestion } from '../../base/suggestion.ts';
import { OWN_PREFIX, OWN_WORDS, UNSUBSCRIBE } from '../words/own.ts';
import { findIn, findMessage, parseMessage, placeholdersIn } from '../writing/filters/translate.ts';
import type { Library, Messages } from '../writing/settings.ts';
import type { CompiledCatalog } from './compiled.ts';
import type { CatalogFault } from './fault.ts';
import type { MessageFile } from './message-files.ts';
import type { MessageUse } from './outline.ts';
import { faultIn } from './source.ts';

/** A use, in a message that is written in this language. */
export type UseIn = MessageUse & { language: string };

type Translations = Pick<Library, 'messages' | 'locale'>;

export function useFaults(
  uses: UseIn[],
  translations: Translations,
  files: MessageFile[],
): CatalogFault[] {
  return uses.flatMap((use) => {
    const cause = whyUnknown(use, translations);
    if (cause) return faultIn(use.source, cause, use.offset);
    return [...lackingArgument(use, translations, files), ...misplacedDefault(use)];
  });
}

function whyUnknown({ name }: UseIn, translations: Translations): string | undefined {
  const { messages, locale } = translations;
  const hasMessages = Object.keys(messages).length > 0;
  if (!hasMessages && !name?.startsWith(OWN_PREFIX)) {
    return 'uses t, and the catalog has no messages.';
  }
  if (name === undefined || findMessage(translations, name, locale)) return undefined;
  const known = [...keysIn(messages, locale), ...Object.keys(OWN_WORDS.en ?? {})];
  const within = known.find((key) => key.startsWith(`${name}.`));
  const didYouMean = within ? ` Did you mean ${within}?` : suggestion(name, known);
  return `uses the message ${name}, which the catalog's locale, ${locale}, lacks.${didYouMean}`;
}

/** The template is to blame if the original needs the argument too. Otherwise the translator is. */
function lackingArgument(
  use: UseIn,
  translations: Translations,
  files: MessageFile[],
): CatalogFault[] {
  const { name, given, source, offset } = use;
  if (name === undefined) return [];
  const lackingFor = (message = ''): string | undefined =>
    placeholdersIn(parseMessage(message)).find(({ value }) => !given.includes(value))?.value;

  const ofOriginal = lackingFor(findMessage(translations, name, translations.locale)?.message);
  if (ofOriginal) {
    return [faultIn(source, `does not give {${ofOriginal}} to the message ${name}.`, offset)];
  }
  const found = findMessage(translations, name, use.language);
  const lacking = lackingFor(found?.message);
  const written = files.find(({ language }) => language === found?.language);
  if (!lacking || !written) return [];
  const inFile = { file: written.file, line: written.messages.get(name)?.line ?? 1 };
  const cause = `uses {${lacking}}, which ${source.path.join('.')} does not give.`;
  return [{ path: [name], cause: cause + suggestion(lacking, given), inFile }];
}

function misplacedDefault({ hasDefault, source, offset }: UseIn): CatalogFault[] {
  if (!hasDefault) return [];
  const cause =
    'has a default after t, which replaces the whole message. ' +
    'To give an argument a default, assign it first.';
  return [{ ...faultIn(source, cause, offset), isWarning: true }];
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
  return [...groupBy(uses, ({ language }) => language)].flatMap(([language, ofLanguage]) => {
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

/** One warning for the languages whose footer and pages will be in another. */
export function withoutOwnWords({ languages, messages, topics }: CompiledCatalog): CatalogFault[] {
  const lacking = Object.keys(languages).filter(
    (tag) => !findIn(OWN_WORDS, UNSUBSCRIBE, tag) && !findIn(messages, UNSUBSCRIBE, tag),
  );
  if (topics.length === 0 || lacking.length === 0) return [];
  const cause =
    `need a footer and pages in ${lacking.join(', ')}, which Postroom has no words for. ` +
    `Add ${UNSUBSCRIBE} and the rest to your messages.`;
  return [{ path: ['topics'], cause, isWarning: true }];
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
