// The filter `t`: finds a message in the reader's language, and fills in its arguments.

import { type MessageFormatElement, parse, TYPE } from '@formatjs/icu-messageformat-parser';
import { type Formatters, IntlMessageFormat } from 'intl-messageformat';
import { OWN_PREFIX, OWN_WORDS } from '../../words/own.ts';
import { closestLanguage, closestVariant, isSameWriting } from '../language.ts';
import { remembered } from '../remembered.ts';
import type { Library, Messages, Reader } from '../settings.ts';
import { unprintable } from '../unprintable.ts';
import { decimalOf } from './arithmetic.ts';
import { formatMoment, readMoment } from './dates.ts';
import { formatNumber } from './numbers.ts';

export interface FoundMessage {
  message: string;
  /** Its own, which is not always the one that was asked for. */
  language: string;
}

/** A language may borrow from another region's file, so `de-AT` needs only what differs. */
export function findIn(messages: Messages, key: string, wanted: string): FoundMessage | undefined {
  const language = closestLanguage(wanted, Object.keys(messages));
  if (language === undefined) return undefined;
  const having = Object.keys(messages).filter(
    (tag) => Object.hasOwn(messages[tag] ?? {}, key) && isSameWriting(tag, language),
  );
  const lender = closestVariant(language, having);
  const message = lender && messages[lender]?.[key];
  return lender && message ? { message, language: lender } : undefined;
}

export function findMessage(
  { messages, locale }: Pick<Library, 'messages' | 'locale'>,
  key: string,
  language: string,
): FoundMessage | undefined {
  if (!key.startsWith(OWN_PREFIX)) {
    return findIn(messages, key, language) ?? findIn(messages, key, locale);
  }
  const ownWordIn = (tag: string): FoundMessage | undefined => {
    const replacement = findIn(messages, key, tag);
    if (replacement && isSameWriting(replacement.language, tag)) return replacement;
    return findIn(OWN_WORDS, key, tag) ?? replacement;
  };
  return ownWordIn(language) ?? ownWordIn(locale) ?? ownWordIn('en');
}

/** Throws if it is not ICU MessageFormat. A tag is only text here. */
export const parseMessage = remembered((message: string): MessageFormatElement[] =>
  parse(message, { ignoreTag: true }),
);

export type Placeholder = Exclude<MessageFormatElement, { type: TYPE.literal | TYPE.pound }>;

/** Every `{…}` of a message, in whichever branch. */
export function placeholdersIn(elements: MessageFormatElement[]): Placeholder[] {
  return elements.flatMap((element) => {
    if (element.type === TYPE.literal || element.type === TYPE.pound) return [];
    const branches = 'options' in element ? Object.values(element.options) : [];
    return [element, ...branches.flatMap(({ value }) => placeholdersIn(value))];
  });
}

const pluralRules = remembered(
  (language: string, options?: Intl.PluralRulesOptions) => new Intl.PluralRules(language, options),
);

/** So a message reads and prints dates and numbers as the filters do. Null is ''. */
function formattersFor(reader: Reader): Formatters {
  const formatters = {
    getPluralRules: (_: unknown, options?: Intl.PluralRulesOptions) =>
      pluralRules(reader.language, options),
    getNumberFormat: (_: unknown, options?: Intl.NumberFormatOptions) => ({
      format: (value: unknown) => (value === '' ? '' : formatNumber(value, reader, options)),
    }),
    getDateTimeFormat: (_: unknown, options?: Intl.DateTimeFormatOptions) => ({
      format: (value: unknown) =>
        value === '' ? '' : formatMoment(readMoment(value, reader.timeZone), reader, options),
    }),
  };
  return formatters as unknown as Formatters;
}

export function translate(
  library: Pick<Library, 'messages' | 'locale'>,
  reader: Reader,
  key: string,
  given: Record<string, string> = {},
): string {
  const found = findMessage(library, key, reader.language);
  if (!found) throw unprintable(`names a message that ${library.locale} lacks`);
  const { message, language } = found;
  const elements = parseMessage(message);

  const values = { ...given };
  for (const { type, value: name } of placeholdersIn(elements)) {
    if (!Object.hasOwn(given, name)) {
      throw unprintable(`gives no ${name}, and the message in ${language} needs it`);
    }
    // The library would take "" for 0, and "1,999" for NaN.
    if (type === TYPE.plural || (type === TYPE.number && given[name] !== '')) {
      values[name] = decimalOf(given[name]).toFixed();
    }
  }
  const formatters = formattersFor({ ...reader, language });
  return String(new IntlMessageFormat(elements, language, {}, { formatters }).format(values));
}
