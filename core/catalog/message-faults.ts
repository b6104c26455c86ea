// Checks each translation file against that of the catalog's locale. message-uses.ts checks them
// against the templates.

import { OWN_PREFIX } from '../words/own.ts';
import { closestVariant } from '../writing/language.ts';
import type { CatalogFault } from './fault.ts';
import type { MessageFile } from './message-files.ts';
import { findingsIn } from './message-findings.ts';

export function messageFaults(all: MessageFile[], locale: string): CatalogFault[] {
  const languages = all.map(({ language }) => language);
  const baseLanguage = closestVariant(locale, languages);
  const base = all.find(({ language }) => language === baseLanguage);
  return all.flatMap((one) => {
    const { file, language, messages } = one;
    const ofMessages = [...messages].flatMap(([key, { text, line }]) => {
      const original = one === base ? undefined : base?.messages.get(key)?.text;
      const findings = findingsIn({ key, text, language, original });
      return findings.map((finding) => ({ ...finding, path: [key], inFile: { file, line } }));
    });
    return [...ofMessages, ...fileFaults(one, base)];
  });
}

function fileFaults({ file, messages }: MessageFile, base?: MessageFile): CatalogFault[] {
  const place = { path: ['messages'], inFile: { file, line: 1 } };
  if (messages.size === 0) {
    return [{ ...place, cause: 'has a file with nothing translated yet.', isWarning: true }];
  }
  const keysOf = (all?: MessageFile['messages']): string[] =>
    [...(all?.keys() ?? [])].filter((key) => !key.startsWith(OWN_PREFIX));
  const [keys, baseKeys] = [keysOf(messages), keysOf(base?.messages)];
  if (keys.length === 0 || baseKeys.length === 0) return [];
  if (keys.some((key) => base?.messages.has(key))) return [];
  // It was exported in another format, say with its language as the outermost key.
  const cause =
    `has a file with none of the keys of ${base?.file}. ` +
    `It begins with ${keys[0]}, where that has ${baseKeys[0]}.`;
  return [{ ...place, cause }];
}
