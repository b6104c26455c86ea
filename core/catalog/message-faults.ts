// Checks translation files by themselves. message-uses.ts checks them against the templates.

import { TYPE } from '@formatjs/icu-messageformat-parser';
import { suggestion } from '../../base/suggestion.ts';
import { OWN_PREFIX, OWN_WORDS } from '../words/own.ts';
import { type Placeholder, parseMessage, placeholdersIn } from '../writing/filters/translate.ts';
import { closestVariant } from '../writing/language.ts';
import type { CatalogFault } from './fault.ts';
import type { MessageFile } from './message-files.ts';

type Finding = Pick<CatalogFault, 'cause' | 'isWarning'>;

export function messageFaults(all: MessageFile[], locale: string): CatalogFault[] {
  const baseLanguage = closestVariant(
    locale,
    all.map(({ language }) => language),
  );
  const base = all.find(({ language }) => language === baseLanguage);
  return all.flatMap((one) => {
    const ofMessages = [...one.messages].flatMap(([key, { text, line }]) =>
      findingsIn(key, text, one.language).map((finding) => ({
        ...finding,
        path: [key],
        inFile: { file: one.file, line },
      })),
    );
    return [...ofMessages, ...(base ? otherShapeFaults(one, base) : [])];
  });
}

/** Such a file was exported in another format, say with its language as the outermost key. */
function otherShapeFaults({ file, messages }: MessageFile, base: MessageFile): CatalogFault[] {
  const keysOf = (all: MessageFile['messages']): string[] =>
    [...all.keys()].filter((key) => !key.startsWith(OWN_PREFIX));
  const [keys, baseKeys] = [keysOf(messages), keysOf(base.messages)];
  if (keys.length === 0 || baseKeys.length === 0) return [];
  if (keys.some((key) => base.messages.has(key))) return [];
  const cause =
    `has a file with none of the keys of ${base.file}. ` +
    `It begins with ${keys[0]}, where that has ${baseKeys[0]}.`;
  return [{ path: ['messages'], cause, inFile: { file, line: 1 } }];
}

/** In ICU, this apostrophe starts a quotation. So `d'{name}` would print as `d{name}`. */
const QUOTING_BY_ACCIDENT = /[\p{L}\p{N}=/]'[{<>]/u;

function findingsIn(key: string, text: string, language: string): Finding[] {
  const [accident] = QUOTING_BY_ACCIDENT.exec(text) ?? [];
  if (accident) {
    const cure = 'Write ’ or two apostrophes, and put attributes in double quotes';
    return [{ cause: `has ${accident}, where ICU takes the apostrophe for a quote. ${cure}.` }];
  }
  let placeholders: Placeholder[];
  try {
    placeholders = placeholdersIn(parseMessage(text));
  } catch (error) {
    const reason = (error as Error).message.toLowerCase().replaceAll('_', ' ');
    const cure = text.includes('{{') ? ' An argument has single braces: {name}.' : '';
    return [{ cause: `is not valid ICU MessageFormat: ${reason}.${cure}` }];
  }
  return [
    ...(key.startsWith(OWN_PREFIX) ? ownWordFindings(key, placeholders) : []),
    ...placeholders.flatMap((placeholder) => lackingForms(placeholder, language)),
  ];
}

function ownWordFindings(key: string, placeholders: Placeholder[]): Finding[] {
  const english = OWN_WORDS.en ?? {};
  const ours = english[key];
  if (ours === undefined) {
    return [
      { cause: `is not one of Postroom's own words.${suggestion(key, Object.keys(english))}` },
    ];
  }
  const given = placeholdersIn(parseMessage(ours)).map(({ value }) => value);
  const stray = placeholders.find(
    ({ type, value }) => type !== TYPE.argument || !given.includes(value),
  );
  if (!stray) return [];
  const allowed = given.map((name) => `{${name}}`).join(' and ');
  return [
    { cause: `uses ${stray.value}, and may have ${allowed ? `only ${allowed}` : 'no argument'}.` },
  ];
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
  const cause = `has no "${lacking.join('" or "')}" form for ${value}, which ${language} needs.`;
  return [{ cause, isWarning: true }];
}
