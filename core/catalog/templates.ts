// Reads an entry's templates, and tries each with its examples.

import { isObject } from '../../base/problem.ts';
import { suggestion } from '../../base/suggestion.ts';
import type { Channel } from '../../channels/specs.ts';
import { CHANNELS, channelSpec } from '../../channels/specs.ts';
import type { Parts, Template } from '../../channels/templates.ts';
import type { Data } from '../events/event.ts';
import type { Type } from './compiled.ts';
import type { Entry } from './entry.ts';
import type { CatalogFault, Path } from './fault.ts';
import { type TemplateFault, variablesIn } from './liquid.ts';
import {
  KEYS,
  type PartFault,
  renderKey,
  renderMessage,
  SAMPLE_USER,
  type Scope,
  sampleScope,
} from './render.ts';

/** Gives a template file's text, or throws an error whose message says why not. */
export type ReadTemplate = (file: string) => string;

/** Where each part of one message is written. The locale is empty for the entry's own `channels`. */
export type Sources = {
  channel: Channel;
  locale: string;
  parts: Map<string, { path: Path; template: Template }>;
}[];

export function sourcesOf(path: Path, entry: Entry, defaultLayout: Template | undefined): Sources {
  const layout = entry.layout ?? defaultLayout;
  return Object.entries({ '': entry.channels, ...entry.locales }).flatMap(([locale, channels]) =>
    CHANNELS.filter((channel) => channels?.[channel] && entry.channels?.[channel]).map(
      (channel) => {
        const within = [...path, ...(locale ? ['locales', locale] : ['channels']), channel];
        const parts = new Map();
        for (const [part, value] of Object.entries(channels?.[channel] ?? {})) {
          const isMap = channelSpec(channel).maps?.includes(part);
          const named = isMap
            ? Object.entries(value ?? {}).map(([name, one]) => [`${part}.${name}`, one] as const)
            : [[part, value] as const];
          for (const [name, template] of named)
            if (template !== undefined)
              parts.set(name, { path: [...within, ...name.split('.')], template });
        }
        if (layout && parts.has('html'))
          parts.set('layout', {
            path: entry.layout ? [...path, 'layout'] : ['layout'],
            template: layout,
          });
        return { channel, locale, parts };
      },
    ),
  );
}

/** By channel, and then by locale. */
export function readTemplates(
  sources: Sources,
  readTemplate: ReadTemplate,
  faults: CatalogFault[],
): Map<Channel, Record<string, Parts>> {
  const messages = new Map<Channel, Record<string, Parts>>();
  for (const { channel, locale, parts } of sources) {
    const message: Parts = {};
    messages.set(channel, { ...messages.get(channel), [locale]: message });
    for (const [part, { path, template }] of parts) {
      try {
        const text = typeof template === 'string' ? template : readTemplate(template.file);
        if (
          typeof template === 'string' &&
          part !== 'url' &&
          /^[\w./-]+\.(html?|txt|liquid)$/.test(text)
        )
          throw new Error(`looks like a path. Write { file: ${text} }.`);
        if (text.trim() === '') throw new Error('is empty.');
        if (part === 'layout' && !/\{\{-?\s*content\b/.test(text))
          throw new Error('never prints {{ content }}, so the mail would have no body.');
        message[part] = text;
      } catch (error) {
        faults.push({ path, cause: (error as Error).message });
      }
    }
  }
  return messages;
}

/** `example` is that of the type `owner`: the type itself, or one that goes into this digest. */
export function exampleFaults(
  type: Type,
  path: Path,
  sources: Sources,
  owner: Type,
  example: Data,
): CatalogFault[] {
  const content = { user: SAMPLE_USER, data: example, group: owner.groupBy && 'group' };
  const explain = ({ missing, cause }: TemplateFault, channel?: Channel): string => {
    if (!missing) return `${cause}.`;
    const isLink = missing === 'unsubscribe_url' || missing === 'preferences_url';
    if (isLink && channel && channelSpec(channel).isShared) {
      return `uses ${missing}, which ${channel} does not have: anyone there could use it.`;
    }
    if (missing === 'unsubscribe_url') return `uses ${missing}, which only mail with a topic has.`;
    const lacking = /(^|\.)data\./.test(missing)
      ? `the example of ${owner.name} lacks`
      : 'templates cannot see';
    const known = pathsIn({ ...content, item: content });
    return `uses ${missing}, which ${lacking}.${suggestion(missing, known) || suggestion(`data.${missing}`, known)}`;
  };

  const faults: CatalogFault[] = [];
  for (const part of KEYS) {
    const key = type[part] === undefined ? undefined : renderKey(type[part], content, 'event_id');
    if (key?.fault) faults.push({ path: [...path, part], cause: explain(key.fault) });
  }
  for (const { channel, locale, parts } of sources) {
    const sending = type.channels[channel];
    const scope = sampleScope(type, channel, owner.name, {
      ...content,
      user: { ...SAMPLE_USER, locale },
    });
    const fault =
      renderMessage(type, channel, scope, 'UTC').fault ??
      strangerIn(sending?.locales[locale] ?? sending?.templates, scope);
    const source = fault && parts.get(fault.part);
    if (!source) continue;
    const template =
      typeof source.template === 'string'
        ? undefined
        : { file: source.template.file, line: fault.line };
    faults.push({ path: source.path, cause: explain(fault, channel), template });
  }
  return faults;
}

/** A name that no event could supply, in a branch that the example did not take. */
function strangerIn(message: Parts | undefined, scope: Scope): PartFault | undefined {
  const roots = [...Object.keys(scope), 'content', 'subject'];
  for (const [part, source = ''] of Object.entries(message ?? {})) {
    const missing = variablesIn(source).find((path) => {
      const [root = '', field] = path.split(/[.[]/);
      return (
        !roots.includes(root) ||
        (root === 'user' && field !== undefined && !Object.hasOwn(SAMPLE_USER, field))
      );
    });
    if (missing)
      return {
        part,
        missing,
        cause: '',
        line: source.slice(0, Math.max(0, source.indexOf(missing))).split('\n').length,
      };
  }
  return undefined;
}

const pathsIn = (value: unknown, prefix = ''): string[] =>
  isObject(value)
    ? Object.entries(value).flatMap(([key, child]) => [
        prefix + key,
        ...pathsIn(child, `${prefix}${key}.`),
      ])
    : [];
