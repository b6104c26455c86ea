// Finds where an entry's templates are written, and reads them.

import type { Channel } from '../../channels/specs.ts';
import { CHANNELS, channelSpec } from '../../channels/specs.ts';
import type { Parts, Template } from '../../channels/templates.ts';
import type { Entry } from './entry.ts';
import type { CatalogFault, Path } from './fault.ts';

/** Gives a template file's text, or throws an error whose message says why not. */
export type ReadTemplate = (file: string) => string;

/** One template as the catalog has it, and where. */
interface PartSource {
  path: Path;
  template: Template;
}

/** The templates of one message, by the names of its parts. */
export interface MessageSource {
  channel: Channel;
  /** Empty for the entry's own `channels`. */
  locale: string;
  parts: Map<string, PartSource>;
}

export function sourcesOf(
  path: Path,
  entry: Entry,
  defaultLayout: Template | undefined,
): MessageSource[] {
  const layout = entry.layout ?? defaultLayout;
  const layoutPath = entry.layout ? [...path, 'layout'] : ['layout'];

  const sources: MessageSource[] = [];
  for (const [locale, channels] of Object.entries({ '': entry.channels, ...entry.locales })) {
    const channelsPath = locale ? [...path, 'locales', locale] : [...path, 'channels'];
    for (const channel of CHANNELS) {
      const written = channels?.[channel];
      if (!written || !entry.channels?.[channel]) continue;
      const parts = partsOf(written, channel, [...channelsPath, channel]);
      if (layout && parts.has('html')) parts.set('layout', { path: layoutPath, template: layout });
      sources.push({ channel, locale, parts });
    }
  }
  return sources;
}

/** A key that holds a map of templates, as a webhook's `data` does, gives a part for each. */
function partsOf(written: object, channel: Channel, path: Path): Map<string, PartSource> {
  const parts = new Map<string, PartSource>();
  const add = (name: string, template: Template | undefined): void => {
    if (template !== undefined) parts.set(name, { path: [...path, ...name.split('.')], template });
  };
  for (const [key, value] of Object.entries(written)) {
    if (channelSpec(channel).maps?.includes(key)) {
      for (const [name, one] of Object.entries<Template>(value ?? {})) add(`${key}.${name}`, one);
    } else {
      add(key, value);
    }
  }
  return parts;
}

/** By channel, and then by locale. What cannot be read is left out, and added to `faults`. */
export function readTemplates(
  sources: MessageSource[],
  readTemplate: ReadTemplate,
  faults: CatalogFault[],
): Map<Channel, Record<string, Parts>> {
  const messages = new Map<Channel, Record<string, Parts>>();
  for (const { channel, locale, parts } of sources) {
    const message: Parts = {};
    for (const [part, { path, template }] of parts) {
      try {
        message[part] = readPart(part, template, readTemplate);
      } catch (error) {
        faults.push({ path, cause: (error as Error).message });
      }
    }
    messages.set(channel, { ...messages.get(channel), [locale]: message });
  }
  return messages;
}

const LIKE_A_PATH = /^[\w./-]+\.(html?|txt|liquid)$/;
const PRINTS_CONTENT = /\{\{-?\s*content\b/;

/** Like `readTemplate`, it throws an error whose message says what is wrong. */
function readPart(part: string, template: Template, readTemplate: ReadTemplate): string {
  const isInline = typeof template === 'string';
  const text = isInline ? template : readTemplate(template.file);
  if (isInline && part !== 'url' && LIKE_A_PATH.test(text)) {
    throw new Error(`looks like a path. Write { file: ${text} }.`);
  }
  if (text.trim() === '') throw new Error('is empty.');
  if (part === 'layout' && !PRINTS_CONTENT.test(text)) {
    throw new Error('never prints {{ content }}, so the mail would have no body.');
  }
  return text;
}
