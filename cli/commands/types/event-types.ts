// Writes a TypeScript type for a catalog's events. The fields are those of its examples.

import { isObject } from '../../../base/problem.ts';
import { iso, parseInstant } from '../../../base/time.ts';
import {
  type CompiledCatalog,
  digestsOf,
  eventsIn,
  type Type,
} from '../../../core/catalog/compiled.ts';
import { interpretEvent } from '../../../core/events/interpret.ts';
import { SAMPLE_TENANT } from '../../../core/writing/samples.ts';
import type { Catalog } from '../../../lib/catalog.ts';

/** Keys from the top of `data`. A list takes no step: a path goes through all its members. */
type Path = string[];

type IsRequired = (path: Path) => boolean;

/** A copy of `value` with the field at `path` removed. */
function without(value: unknown, path: Path): unknown {
  if (Array.isArray(value)) return value.map((member) => without(member, path));
  if (!isObject(value)) return value;
  const [key, ...rest] = path;
  const kept: [string, unknown][] = [];
  for (const [name, child] of Object.entries(value)) {
    if (name !== key) kept.push([name, child]);
    else if (rest.length > 0) kept.push([name, without(child, rest)]);
  }
  return Object.fromEntries(kept);
}

/** `samples` are all the values that the examples have at `path`. */
function typeOf(samples: unknown[], path: Path, isRequired: IsRequired): string {
  const present = samples.filter((sample) => sample != null);
  const members = new Set<string>();
  for (const sample of present) {
    if (typeof sample !== 'object') members.add(typeof sample);
    if (typeof sample === 'string' && parseInstant(sample) !== undefined) members.add('Date');
  }
  const lists = present.filter(Array.isArray);
  if (lists.length > 0) members.add(`ReadonlyArray<${typeOf(lists.flat(), path, isRequired)}>`);
  const objects = present.filter(isObject);
  if (objects.length > 0) members.add(objectType(objects, path, isRequired));
  return [...members].join(' | ') || 'unknown';
}

function objectType(objects: object[], path: Path, isRequired: IsRequired): string {
  const keys = [...new Set(objects.flatMap(Object.keys))];
  if (keys.length === 0) return `Record<string, ${path.length > 0 ? 'unknown' : 'never'}>`;
  const indent = '  '.repeat(path.length + 2);
  const fields = keys.map((key) => {
    const samples = objects.map((object) => Object.getOwnPropertyDescriptor(object, key)?.value);
    const type = typeOf(samples, [...path, key], isRequired);
    return `${indent}  ${declaration(key, type, isRequired([...path, key]))};\n`;
  });
  return `{\n${fields.join('')}${indent}}`;
}

function declaration(key: string, type: string, isRequired: boolean): string {
  const name = /^[a-z_$][\w$]*$/i.test(key) ? key : JSON.stringify(key);
  if (isRequired) return `${name}: ${type}`;
  return type === 'unknown' ? `${name}?: unknown` : `${name}?: ${type} | null`;
}

/** Whether intake would find a problem with these fields, if `type` were the event's only type. */
function isRefused(
  compiled: CompiledCatalog,
  type: Type,
  event: string,
  fields: { data: unknown; tenant?: string },
): boolean {
  const alone = { ...compiled, types: [type, ...digestsOf(compiled, type)] };
  const detail = { event_id: 'id', to: { user_id: 'user', email: 'user@example.com' }, ...fields };
  const { problems } = interpretEvent(alone, { 'detail-type': event, time: iso(0), detail }, 0);
  return problems.length > 0;
}

/** A sample that has, with no value, each field that these types or their digests mention. */
function mentionedFields(compiled: CompiledCatalog, types: Type[]): Record<string, undefined> {
  const templates = JSON.stringify(types.map((type) => [type, ...digestsOf(compiled, type)]));
  const mentions = [...templates.matchAll(/(?:[\s(|:,]|\{\{|item\.)data\.(\w+)/g)];
  return Object.fromEntries(mentions.map(([, key]) => [key, undefined]));
}

function eventType({ compiled, examples }: Catalog, event: string): string {
  const sent = compiled.types.filter((type) => type.event === event);
  const cancelled = compiled.types.filter((type) => type.cancelOn?.includes(event));
  const types = [...sent, ...cancelled];

  // A field is required if the pipeline's own check refuses an example without it.
  const isRequired: IsRequired = (path) =>
    types.some((type) => {
      const data = without(examples[type.name], path);
      return isRefused(compiled, type, event, { data, tenant: SAMPLE_TENANT.id });
    });
  const needsTenant = sent.some((type) =>
    isRefused(compiled, type, event, { data: examples[type.name] }),
  );
  const refusesLists = sent.some((type) => type.class === 'security');

  // A template may test for a field that the example leaves out.
  const samples = [...types.map(({ name }) => examples[name]), mentionedFields(compiled, sent)];
  const data = typeOf(samples, [], isRequired);
  const parameters = [JSON.stringify(event), data, ...(refusesLists ? ["'no lists'"] : [])];
  const own = `${sent.length > 0 ? 'Sending' : 'Cancelling'}<${parameters.join(', ')}>`;
  return `  | ${own}${needsTenant ? ' & { tenant: string | number }' : ''}`;
}

export function eventTypes(catalog: Catalog): string {
  const members = eventsIn(catalog.compiled).map((event) => eventType(catalog, event));
  const used = ['Cancelling', 'Sending'].filter((name) =>
    members.some((member) => member.startsWith(`  | ${name}`)),
  );
  return `// Written by "postroom types". Change the catalog's examples, and run it again.
import type { ${used.join(', ')} } from "postroom/client";

export type AppEvent =
${members.join('\n')};
`;
}
