// Finds where an entry's templates are written, and reads them.

import type { Channel } from '../../channels/specs.ts';
import { CHANNELS, channelSpec } from '../../channels/specs.ts';
import type { Template } from '../../channels/templates.ts';
import type { Entry } from './entry.ts';
import type { CatalogFault, Path } from './fault.ts';
import type { CatalogFiles } from './files.ts';
import type { CheckedCatalog } from './schema.ts';
import { inlineSource, type Source } from './source.ts';

/** The templates of one message, by the names of its parts. */
export interface MessageSource {
  channel: Channel;
  /** Empty for the entry's own `channels`. */
  locale: string;
  parts: Map<string, Source>;
}

/** One template as the catalog has it, and where. */
interface Written {
  path: Path;
  template: Template;
}

/** A part that cannot be read is left out, and added to `faults`. */
export function readTemplates(
  path: Path,
  entry: Entry,
  catalog: CheckedCatalog,
  files: CatalogFiles,
  faults: CatalogFault[],
): MessageSource[] {
  const layout = entry.layout ?? catalog.layout;
  const layoutPath = entry.layout ? [...path, 'layout'] : ['layout'];

  const messages: MessageSource[] = [];
  for (const [locale, channels] of Object.entries({ '': entry.channels, ...entry.locales })) {
    const channelsPath = locale ? [...path, 'locales', locale] : [...path, 'channels'];
    for (const channel of CHANNELS) {
      const keys = channels?.[channel];
      if (!keys || !entry.channels?.[channel]) continue;
      const parts = partsOf(keys, channel, [...channelsPath, channel]);
      if (layout && parts.has('html')) parts.set('layout', { path: layoutPath, template: layout });
      messages.push({ channel, locale, parts: readParts(parts, files, faults) });
    }
  }
  return messages;
}

/** A key that holds a map of templates, as a webhook's `data` does, gives a part for each. */
function partsOf(keys: object, channel: Channel, path: Path): Map<string, Written> {
  const parts = new Map<string, Written>();
  const add = (name: string, template: Template | undefined): void => {
    if (template !== undefined) parts.set(name, { path: [...path, ...name.split('.')], template });
  };
  for (const [key, value] of Object.entries(keys)) {
    if (channelSpec(channel).maps?.includes(key)) {
      for (const [name, one] of Object.entries<Template>(value ?? {})) add(`${key}.${name}`, one);
    } else {
      add(key, value);
    }
  }
  return parts;
}

function readParts(
  parts: Map<string, Written>,
  files: CatalogFiles,
  faults: CatalogFault[],
): Map<string, Source> {
  const sources = new Map<string, Source>();
  for (const [part, written] of parts) {
    try {
      sources.set(part, readPart(part, written, files));
    } catch (error) {
      faults.push({ path: written.path, cause: (error as Error).message });
    }
  }
  return sources;
}

const LIKE_A_PATH = /^[\w./-]+\.(html?|txt|liquid|mjml)$/;
const PRINTS_CONTENT = /\{\{-?\s*content\b/;

/** Like `files.read`, it throws an error whose message says what is wrong. */
function readPart(part: string, { path, template }: Written, files: CatalogFiles): Source {
  const isInline = typeof template === 'string';
  const text = isInline ? template : files.read(template.file);
  if (isInline && part !== 'url' && LIKE_A_PATH.test(text)) {
    throw new Error(`looks like a path. Write { file: ${text} }.`);
  }
  if (text.trim() === '') throw new Error('is empty.');
  if (part === 'layout' && !PRINTS_CONTENT.test(text)) {
    throw new Error('never prints {{ content }}, so the mail would have no body.');
  }
  return { ...inlineSource(path, text), file: isInline ? undefined : template.file };
}

/** The templates of a mail's `from`, `replyTo` and `thread`, for those that have any. */
export function envelopeSources(
  path: Path,
  entry: Entry,
  catalog: CheckedCatalog,
): Map<string, Source> {
  const sources = new Map<string, Source>();
  for (const [key, field] of Object.entries({
    from: entry.from ?? catalog.from,
    replyTo: entry.replyTo,
  })) {
    if (typeof field?.sender !== 'object') continue;
    const place = field === catalog.from ? [key] : [...path, key];
    const { written, name, local } = field.sender;
    sources.set(key, { path: place, written, liquid: `${name} ${local}` });
  }
  if (entry.thread) sources.set('thread', inlineSource([...path, 'thread'], entry.thread));
  return sources;
}
