// Writes a TypeScript type for a catalog's events. The fields are those of its examples.

import { isObject } from '../../../base/problem.ts';
import { iso, parseInstant } from '../../../base/time.ts';
import { eventsIn, type Type, typeNamed } from '../../../core/catalog/compiled.ts';
import { interpretEvent } from '../../../core/events/interpret.ts';
import type { Catalog } from '../../../lib/catalog.ts';

/** Keys from the top of `data`. A list takes no step: a path goes through all its members. */
type Path = string[];

function without(value: unknown, [key, ...rest]: Path): unknown {
  if (Array.isArray(value)) return value.map((member) => without(member, [key ?? '', ...rest]));
  if (!isObject(value)) return value;
  const kept = Object.entries(value).filter(([name]) => name !== key || rest.length > 0);
  return Object.fromEntries(
    kept.map(([name, child]) => [name, name === key ? without(child, rest) : child]),
  );
}

/** `samples` are all the values that the examples have at `path`. */
function typeOf(samples: unknown[], path: Path, isRequired: (path: Path) => boolean): string {
  const known = samples.filter((sample) => sample != null);
  const [objects, lists] = [known.filter(isObject), known.filter(Array.isArray)];
  const kinds = known
    .filter((sample) => typeof sample !== 'object')
    .flatMap((sample) =>
      typeof sample === 'string' && parseInstant(sample) !== undefined
        ? ['string', 'Date']
        : typeof sample,
    );
  if (lists.length > 0) kinds.push(`ReadonlyArray<${typeOf(lists.flat(), path, isRequired)}>`);
  if (objects.length > 0) {
    const indent = '  '.repeat(path.length + 2);
    const fields = [...new Set(objects.flatMap(Object.keys))].map((key) => {
      const type = typeOf(
        objects.map((object) => Object.getOwnPropertyDescriptor(object, key)?.value),
        [...path, key],
        isRequired,
      );
      const name = /^[a-z_$][\w$]*$/i.test(key) ? key : JSON.stringify(key);
      return `${indent}  ${name}${isRequired([...path, key]) ? `: ${type}` : `?: ${type === 'unknown' ? type : `${type} | null`}`};\n`;
    });
    kinds.push(
      fields.length > 0
        ? `{\n${fields.join('')}${indent}}`
        : `Record<string, ${path.length > 0 ? 'unknown' : 'never'}>`,
    );
  }
  return [...new Set(kinds)].join(' | ') || 'unknown';
}

function eventType({ compiled, examples }: Catalog, event: string): string {
  const sent = compiled.types.filter((type) => type.event === event);
  const users = [...sent, ...compiled.types.filter((type) => type.cancelOn?.includes(event))];

  // The pipeline's own check says what is required: a field is, if an example is refused without it.
  const refuses = (type: Type, data: unknown): boolean => {
    const alone = { ...compiled, types: [type, typeNamed(compiled, type.into) ?? []].flat() };
    const detail = { event_id: 'id', to: { user_id: 'user', email: 'user@example.com' }, data };
    return (
      interpretEvent(alone, { 'detail-type': event, time: iso(0), detail }, 0).problems.length > 0
    );
  };
  const isRequired = (path: Path): boolean =>
    users.some((type) => refuses(type, without(examples[type.name], path)));

  // A template may test for a field that the example leaves out.
  const templates = JSON.stringify(sent.map((type) => [type, typeNamed(compiled, type.into)]));
  const tested = Object.fromEntries(
    [...templates.matchAll(/(?:[\s(|:,]|\{\{|item\.)data\.(\w+)/g)].map(([, key]) => [
      key,
      undefined,
    ]),
  );
  const data = typeOf([...users.map(({ name }) => examples[name]), tested], [], isRequired);
  return `  | ${sent.length > 0 ? 'Sending' : 'Cancelling'}<${JSON.stringify(event)}, ${data}>`;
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
