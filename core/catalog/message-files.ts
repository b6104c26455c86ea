// Reads the translation files that a catalog's `messages` names.

import { posix } from 'node:path';
import { isMap, isScalar, LineCounter, parseDocument } from 'yaml';
import { isDeeperThan, MAX_DEPTH } from '../events/event.ts';
import { parseLocale } from '../people/user.ts';
import type { CatalogFault } from './fault.ts';
import type { CatalogFiles } from './files.ts';
import { lineAt } from './liquid-tags.ts';

export interface MessageFile {
  file: string;
  language: string;
  /** By key, with dots between its levels. */
  messages: Map<string, { text: string; line: number }>;
}

const PATH = ['messages'];

export function readMessageFiles(
  pattern: string | undefined,
  files: CatalogFiles,
  faults: CatalogFault[],
): MessageFile[] {
  if (pattern === undefined) return [];
  const matches = filesMatching(pattern, files);
  if (matches.length === 0) faults.push({ path: PATH, cause: `matches no file: ${pattern}.` });

  const read: MessageFile[] = [];
  for (const { file, tag } of matches) {
    // A tag may begin with up to eight letters, so "index" would pass for one.
    const language = /^[a-z]{2,3}([-_]|$)/i.test(tag) ? parseLocale(tag) : undefined;
    const twin = read.find((other) => other.language === language);
    if (!language) {
      const cause = `matches ${file}, and "${tag}" is not a language tag, such as de or pt-BR.`;
      faults.push({ path: PATH, cause });
    } else if (twin) {
      faults.push({
        path: PATH,
        cause: `has two files for ${language}: ${twin.file} and ${file}.`,
      });
    } else {
      read.push({ file, language, messages: readFile(file, files, faults) });
    }
  }
  return read;
}

/** `{locale}` may be in the name of a file, or of a folder. */
function filesMatching(pattern: string, files: CatalogFiles): { file: string; tag: string }[] {
  const [before = '', after = ''] = pattern.replaceAll('\\', '/').split('{locale}');
  const folder = before.slice(0, before.lastIndexOf('/') + 1);
  const start = before.slice(folder.length);
  const [end = ''] = after.split('/');

  const names = (files.list(folder) ?? []).filter(
    (name) => name.startsWith(start) && name.endsWith(end) && !name.startsWith('.'),
  );
  return names.sort().flatMap((name) => {
    const tag = name.slice(start.length, name.length - end.length);
    const file = before + tag + after;
    const { dir, base } = posix.parse(file);
    return files.list(dir)?.includes(base) ? { file, tag } : [];
  });
}

function readFile(
  file: string,
  files: CatalogFiles,
  faults: CatalogFault[],
): MessageFile['messages'] {
  const messages: MessageFile['messages'] = new Map();
  const refuse = (line: number, key: string, cause: string): void => {
    faults.push({ path: key ? [key] : PATH, cause, inFile: { file, line } });
  };

  let text: string;
  try {
    text = files.read(file);
  } catch (error) {
    faults.push({ path: PATH, cause: (error as Error).message });
    return messages;
  }
  const mistake = mistakeIn(text);
  if (mistake) {
    refuse(lineAt(text, mistake.offset), '', `has a file that ${mistake.cause}.`);
    return messages;
  }

  // YAML's parser reads JSON too. Unlike JSON's own, it gives lines, and shows a repeated key.
  const lineCounter = new LineCounter();
  const { contents } = parseDocument(text, { lineCounter, uniqueKeys: false });
  const seen = new Set<string>();
  const read = (node: unknown, key: string, line: number): void => {
    if (isMap(node)) {
      for (const { key: name, value } of node.items) {
        if (!isScalar(name)) continue;
        const { line: ownLine } = lineCounter.linePos(name.range?.[0] ?? 0);
        read(value, key ? `${key}.${name.value}` : `${name.value}`, ownLine);
      }
      return;
    }
    const value = isScalar(node) ? (node.value ?? '') : undefined;
    if (!key) refuse(line, key, 'has a file that is not an object of keys and messages.');
    else if (typeof value !== 'string') refuse(line, key, 'must be text, or an object of keys.');
    else if (seen.has(key)) refuse(line, key, 'is there twice.');
    // Crowdin writes "" for what has not been translated yet.
    else if (value.trim() !== '') messages.set(key, { text: value, line });
    seen.add(key);
  };
  read(contents, '', 1);
  return messages;
}

function mistakeIn(json: string): { cause: string; offset: number } | undefined {
  try {
    if (!isDeeperThan(JSON.parse(json), MAX_DEPTH)) return undefined;
    return { cause: `is nested more than ${MAX_DEPTH} levels deep`, offset: 0 };
  } catch (error) {
    // The message gives a position, or else the stray character and the text around it.
    const { message } = error as Error;
    const [, position] = /at position (\d+)/.exec(message) ?? [];
    const [, stray = '', around = ''] = /token '(.)', \.*"(.*)"\.* is not/s.exec(message) ?? [];
    const offset = position ? Number(position) : json.indexOf(stray, json.indexOf(around));
    const reason = message.replace(/( in JSON)? at position.*|, \.*".*/s, '');
    return { cause: `is not valid JSON: ${reason}`, offset };
  }
}
