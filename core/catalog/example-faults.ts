// Tries an entry's templates with its example, so that a mistake is found before any event comes.

import { isObject } from '../../base/problem.ts';
import { suggestion } from '../../base/suggestion.ts';
import type { Channel } from '../../channels/specs.ts';
import { channelSpec } from '../../channels/specs.ts';
import type { Parts } from '../../channels/templates.ts';
import type { Data } from '../events/event.ts';
import type { Content } from '../notification/model.ts';
import { type TemplateFault, variablesIn } from '../writing/liquid.ts';
import type { PartFault, Scope } from '../writing/message.ts';
import { KEYS, renderKey, renderMessage, SAMPLE_USER, sampleScope } from '../writing/message.ts';
import type { Type } from './compiled.ts';
import type { CatalogFault, Path } from './fault.ts';
import type { MessageSource } from './templates.ts';

/** `example` is that of the type `owner`: the type itself, or one that goes into this digest. */
export function exampleFaults(
  { type, path, sources }: { type: Type; path: Path; sources: MessageSource[] },
  owner: Type,
  example: Data,
): CatalogFault[] {
  const content = { user: SAMPLE_USER, data: example, group: owner.groupBy && 'group' };
  const faults: CatalogFault[] = [];

  for (const name of KEYS) {
    const template = type[name];
    if (template === undefined) continue;
    const { fault } = renderKey(template, content, 'event_id');
    if (fault) faults.push({ path: [...path, name], cause: causeOf(fault, owner, content) });
  }

  for (const { channel, locale, parts } of sources) {
    const user = { ...SAMPLE_USER, locale };
    const scope = sampleScope(type, channel, owner.name, { ...content, user });
    const templates = type.channels[channel]?.locales[locale] ?? type.channels[channel]?.templates;
    const fault =
      renderMessage(type, channel, scope, 'UTC').fault ?? impossibleVariableIn(templates, scope);
    const source = fault && parts.get(fault.part);
    if (!source) continue;
    const { template } = source;
    faults.push({
      path: source.path,
      cause: causeOf(fault, owner, content, channel),
      template:
        typeof template === 'string' ? undefined : { file: template.file, line: fault.line },
    });
  }
  return faults;
}

/** A key has no `channel`. */
function causeOf(fault: TemplateFault, owner: Type, content: Content, channel?: Channel): string {
  const { missing } = fault;
  if (!missing) return `${fault.cause}.`;

  const isLink = missing === 'unsubscribe_url' || missing === 'preferences_url';
  if (isLink && channel && channelSpec(channel).isShared) {
    return `uses ${missing}, which ${channel} does not have: anyone there could use it.`;
  }
  if (missing === 'unsubscribe_url') return `uses ${missing}, which only mail with a topic has.`;

  const isData = /(^|\.)data\./.test(missing);
  const lacking = isData ? `the example of ${owner.name} lacks` : 'templates cannot see';
  const known = pathsIn({ ...content, item: content });
  const didYouMean = suggestion(missing, known) || suggestion(`data.${missing}`, known);
  return `uses ${missing}, which ${lacking}.${didYouMean}`;
}

/** A variable that no event could supply, in a branch that the example did not take. */
function impossibleVariableIn(templates: Parts | undefined, scope: Scope): PartFault | undefined {
  // A layout sees `content` and `subject` too.
  const roots = [...Object.keys(scope), 'content', 'subject'];
  const isImpossible = (variable: string): boolean => {
    const [root = '', field] = variable.split(/[.[]/);
    if (!roots.includes(root)) return true;
    return root === 'user' && field !== undefined && !Object.hasOwn(SAMPLE_USER, field);
  };
  for (const [part, source = ''] of Object.entries(templates ?? {})) {
    const missing = variablesIn(source).find(isImpossible);
    if (missing) return { part, missing, cause: '', line: lineOf(missing, source) };
  }
  return undefined;
}

/** The line on which `text` first stands, or 1 if the source spells it otherwise. */
function lineOf(text: string, source: string): number {
  const start = Math.max(0, source.indexOf(text));
  return source.slice(0, start).split('\n').length;
}

function pathsIn(value: unknown, prefix = ''): string[] {
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([key, child]) => {
    const path = prefix + key;
    return [path, ...pathsIn(child, `${path}.`)];
  });
}
