// The mistakes that a translator can make in one message.

import { type MessageFormatElement, TYPE } from '@formatjs/icu-messageformat-parser';
import { suggestion } from '../../base/suggestion.ts';
import { OWN_PREFIX, OWN_WORDS } from '../words/own.ts';
import { type Placeholder, parseMessage, placeholdersIn } from '../writing/filters/translate.ts';
import type { CatalogFault } from './fault.ts';

type Finding = Pick<CatalogFault, 'cause' | 'isWarning'>;

interface Translation {
  key: string;
  text: string;
  language: string;
  /** The same message in the catalog's locale. */
  original?: string;
}

const warning = (cause: string): Finding => ({ cause, isWarning: true });

/** In ICU, this apostrophe starts a quotation. So `d'{name}` would print as `d{name}`. */
const QUOTING_BY_ACCIDENT = /[\p{L}\p{N}=/]'[{<>]/u;

export function findingsIn(translation: Translation): Finding[] {
  const { key, text, language } = translation;
  const [accident] = QUOTING_BY_ACCIDENT.exec(text) ?? [];
  if (accident) {
    const cure = 'Write ’ or two apostrophes, and put attributes in double quotes';
    return [{ cause: `has ${accident}, where ICU takes the apostrophe for a quote. ${cure}.` }];
  }
  let elements: MessageFormatElement[];
  try {
    elements = parseMessage(text);
  } catch (error) {
    const reason = (error as Error).message.toLowerCase().replaceAll('_', ' ');
    const cure = text.includes('{{') ? ' An argument has single braces: {name}.' : '';
    return [{ cause: `is not valid ICU MessageFormat: ${reason}.${cure}` }];
  }
  const placeholders = placeholdersIn(elements);
  return [
    ...(key.startsWith(OWN_PREFIX) ? ownWordFindings(key, placeholders) : []),
    ...emptyForms(elements),
    ...placeholders.flatMap(unknownStyle),
    ...placeholders.flatMap((placeholder) => lackingForms(placeholder, language)),
    ...lostArguments(translation),
    ...markupFindings(translation),
  ];
}

function ownWordFindings(key: string, placeholders: Placeholder[]): Finding[] {
  const english = OWN_WORDS.en ?? {};
  const ours = english[key];
  if (ours === undefined) {
    const didYouMean = suggestion(key, Object.keys(english));
    return [{ cause: `is not one of Postroom's own words.${didYouMean}` }];
  }
  const given = argumentsOf(ours);
  const stray = placeholders.find(
    ({ type, value }) => type !== TYPE.argument || !given.includes(value),
  );
  if (!stray) return [];
  const names = given.map((name) => `{${name}}`).join(' and ');
  return [
    { cause: `uses ${stray.value}, and may have ${names ? `only ${names}` : 'no argument'}.` },
  ];
}

/** An ending may be empty, as in `seat{n, plural, one {} other {s}}`. A whole message may not. */
function emptyForms([only, ...others]: MessageFormatElement[]): Finding[] {
  if (only?.type !== TYPE.plural || others.length > 0) return [];
  const forms = Object.entries(only.options).filter(([form]) => !form.startsWith('='));
  const [empty] = forms.find(([, { value }]) => value.length === 0) ?? [];
  return empty
    ? [{ cause: `has nothing in its "${empty}" form. Fill that in, or empty it all.` }]
    : [];
}

const DATE_STYLES = ['short', 'medium', 'long', 'full'];
const NUMBER_STYLES = ['integer', 'percent'];

/** The library would ignore it. One that begins with :: has been parsed, and is not text. */
function unknownStyle(placeholder: Placeholder): Finding[] {
  if (!('style' in placeholder) || typeof placeholder.style !== 'string') return [];
  const [styles, skeleton] =
    placeholder.type === TYPE.number ? [NUMBER_STYLES, '::currency/EUR'] : [DATE_STYLES, '::dMMMM'];
  if (styles.includes(placeholder.style)) return [];
  const known = `${styles.join(', ')} or a skeleton such as ${skeleton}`;
  return [{ cause: `has the style "${placeholder.style}", which must be ${known}.` }];
}

/** Forms that only fractions and millions take are left out, since few translators write them. */
const USUAL_COUNTS = Array.from({ length: 120 }, (_, count) => count);

function lackingForms(placeholder: Placeholder, language: string): Finding[] {
  if (placeholder.type !== TYPE.plural) return [];
  const { options, offset, pluralType, value } = placeholder;
  const rules = new Intl.PluralRules(language, { type: pluralType });
  const counts = USUAL_COUNTS.filter((count) => count >= offset && !options[`=${count}`]);
  const forms = new Set(counts.map((count) => rules.select(count - offset)));
  const lacking = [...forms].filter((form) => !options[form]);
  if (lacking.length === 0) return [];
  return [
    warning(`has no "${lacking.join('" or "')}" form for ${value}, which ${language} needs.`),
  ];
}

/** Those that it prints. A language may well do without a `select` that another needs. */
function argumentsOf(text: string): string[] {
  try {
    const printed = placeholdersIn(parseMessage(text)).filter(({ type }) => type !== TYPE.select);
    return printed.map(({ value }) => value);
  } catch {
    // Its own file has that fault.
    return [];
  }
}

function lostArguments({ text, original = '' }: Translation): Finding[] {
  const kept = argumentsOf(text);
  const lost = argumentsOf(original).find((name) => !kept.includes(name));
  return lost ? [warning(`lacks {${lost}}, which the original has.`)] : [];
}

const tagsIn = (text: string): string[] => text.match(/<\/?[a-z]\w*(?=[\s/>])/gi) ?? [];

function markupFindings({ key, text, original }: Translation): Finding[] {
  if (!key.endsWith('_html')) {
    const [markup] = /<\/[a-z]\w*>|<br ?\/?>|&(#\d+|[a-z]+);/i.exec(text) ?? [];
    return markup
      ? [warning(`has ${markup}, which shows as it is unless the key ends in _html.`)]
      : [];
  }
  const lost = tagsIn(original ?? '').find((tag) => !tagsIn(text).includes(tag));
  return lost ? [warning(`lacks ${lost}>, which the original has.`)] : [];
}
