// Tries an entry's templates with its example, so that a mistake is found before any event comes.

import { isObject } from '../../base/problem.ts';
import { suggestion } from '../../base/suggestion.ts';
import type { Channel } from '../../channels/specs.ts';
import { CHANNELS, channelSpec } from '../../channels/specs.ts';
import type { PartFault } from '../writing/envelope.ts';
import type { TemplateFault } from '../writing/fault.ts';
import { KEYS, renderKey } from '../writing/keys.ts';
import { renderMessage, type Scope } from '../writing/message.ts';
import { SAMPLE_TENANT, SAMPLE_USER, type Sample, sampleScope } from '../writing/samples.ts';
import type { CompiledCatalog, Type } from './compiled.ts';
import { type CatalogFault, isSerious, type Path } from './fault.ts';
import { variablesIn } from './outline.ts';
import { faultIn, inlineSource, type Source } from './source.ts';
import type { MessageSource } from './templates.ts';

/** A type or a digest, and where each of its templates is written. */
export interface EntrySources {
  type: Type;
  path: Path;
  messages: MessageSource[];
  envelope: Map<string, Source>;
}

export interface ExampleRun {
  catalog: CompiledCatalog;
  partials: Map<string, Source>;
  /** The type's own example or, for a digest, those of some of the types that go into it. */
  samples: [Sample, ...Sample[]];
}

export function exampleFaults(entry: EntrySources, run: ExampleRun): CatalogFault[] {
  const ofChannels = CHANNELS.flatMap((channel) => {
    const written = entry.type.channels[channel];
    if (!written) return [];
    const faultsIn = (language: string): CatalogFault[] =>
      renderingFaults(entry, run, channel, language);
    const ofTemplates = ['', ...Object.keys(written.locales)].flatMap(faultsIn);
    // Any other language has one of those templates, and would only repeat its faults.
    if (ofTemplates.some(isSerious)) return ofTemplates;
    const others = Object.keys(written.languages).filter((language) => !written.locales[language]);
    const ofMessages = others.flatMap((language) =>
      faultsIn(language).map((fault) => ({
        ...fault,
        cause: `${fault.cause} That is for a reader of ${language}.`,
      })),
    );
    return [...ofTemplates, ...ofMessages];
  });
  return [...keyFaults(entry, run), ...ofChannels];
}

function keyFaults({ type, path }: EntrySources, { samples }: ExampleRun): CatalogFault[] {
  const [{ user, data }] = samples;
  return KEYS.flatMap((name) => {
    const template = type[name];
    if (template === undefined) return [];
    const { fault } = renderKey(template, { user, data }, 'id');
    if (!fault) return [];
    const source = inlineSource([...path, name], template);
    const cause = fault.missing?.startsWith('tenant')
      ? `uses ${fault.missing}, which no key needs: each tenant has keys of its own.`
      : causeOf(fault, samples);
    return faultIn(source, cause, fault.offset);
  });
}

function renderingFaults(
  { type, messages, envelope }: EntrySources,
  { catalog, partials, samples }: ExampleRun,
  channel: Channel,
  language: string,
): CatalogFault[] {
  const tag = type.channels[channel]?.languages[language] ?? '';
  const own = messages.find((one) => one.channel === channel && one.locale === tag)?.parts ?? [];
  const parts = new Map([...own, ...(channel === 'email' ? envelope : [])]);

  const user = { ...SAMPLE_USER, locale: language };
  const scope = { ...sampleScope(type, channel, samples), user, tenant: SAMPLE_TENANT };
  const rendered = renderMessage(catalog, { type, channel, scope });
  const fault = rendered.fault ?? impossibleVariableIn(parts, scope);
  if (fault) {
    const part = parts.get(fault.part);
    const source = partials.get(fault.partial ?? '') ?? part;
    if (!part || !source) return [];
    const { path } = part;
    return [faultIn({ ...source, path }, causeOf(fault, samples, channel), fault.offset)];
  }

  const html = rendered.fault ? undefined : rendered.parts.html;
  return [...clipWarnings(parts.get('html'), html), ...(type.when ? leaveUrlWarnings(parts) : [])];
}

/** Gmail shows only this much of a mail's HTML, and hides the rest, unsubscribe link and all. */
const GMAIL_CLIPS_AT_KB = 102;

function clipWarnings(source: Source | undefined, html = ''): CatalogFault[] {
  const kilobytes = Buffer.byteLength(html) / 1024;
  if (!source || kilobytes <= GMAIL_CLIPS_AT_KB) return [];
  const cause = `comes to ${Math.ceil(kilobytes)} KB, and Gmail clips at ${GMAIL_CLIPS_AT_KB} KB.`;
  return [{ ...faultIn(source, cause), isWarning: true }];
}

/** For a digest. Its layout may wrap other mail too, which has a use for the link. */
function leaveUrlWarnings(parts: Map<string, Source>): CatalogFault[] {
  const cause =
    'uses leave_url, which is always null in a digest. Each item has its own: item.leave_url.';
  return [...parts].flatMap(([part, source]) => {
    const use = variablesIn(source.liquid).find(({ name }) => name === 'leave_url');
    if (!use || part === 'layout') return [];
    return { ...faultIn(source, cause, use.offset), isWarning: true };
  });
}

const TENANT_PATHS = ['tenant.id', 'tenant.name', 'tenant.data'];

/** A key has no `channel`. */
function causeOf(fault: TemplateFault, samples: ExampleRun['samples'], channel?: Channel): string {
  const { missing } = fault;
  if (!missing) return `${fault.cause}.`;

  const isLink = /(^|\.)(unsubscribe|preferences|leave)_url$/.test(missing);
  if (isLink && channel && channelSpec(channel).isShared) {
    return `uses ${missing}, which ${channel} does not have: anyone there could use it.`;
  }
  if (missing === 'unsubscribe_url') return `uses ${missing}, which only mail with a topic has.`;

  if (/^tenant\.(name$|data\.)/.test(missing)) {
    return (
      `uses ${missing}, which the catalog's tenant lacks. ` +
      'Add it there, as the default for tenants that set none.'
    );
  }
  const [{ type, ...content }] = samples;
  const owners = samples.map((sample) => sample.type).join(' or ');
  const known = [...pathsIn({ ...content, item: content }), ...TENANT_PATHS];
  const didYouMean = suggestion(missing, known) || suggestion(`data.${missing}`, known);
  if (/(^|\.)data\./.test(missing)) {
    return `uses ${missing}, which the example of ${owners} lacks.${didYouMean}`;
  }
  if (fault.partial) return `uses ${missing}, which render does not give to this partial.`;
  return `uses ${missing}, which templates cannot see.${didYouMean}`;
}

/** A variable that no event could supply, in a branch that the example did not take. */
function impossibleVariableIn(parts: Map<string, Source>, scope: Scope): PartFault | undefined {
  // A layout sees `content` and `subject` too.
  const roots = [...Object.keys(scope), 'locale', 'direction', 'content', 'subject'];
  const isImpossible = (variable: string): boolean => {
    const [root = '', field] = variable.split(/[.[]/);
    if (!roots.includes(root)) return true;
    if (field === undefined) return false;
    if (root === 'tenant') return !TENANT_PATHS.includes(`tenant.${field}`);
    return root === 'user' && !Object.hasOwn(SAMPLE_USER, field);
  };
  for (const [part, source] of parts) {
    const found = variablesIn(source.liquid).find(({ name }) => isImpossible(name));
    if (found) return { part, missing: found.name, cause: '', offset: found.offset };
  }
  return undefined;
}

function pathsIn(value: unknown, prefix = ''): string[] {
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([key, child]) => {
    const path = prefix + key;
    return [path, ...pathsIn(child, `${path}.`)];
  });
}
