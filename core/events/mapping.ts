// An app may emit events already, in a shape of its own. A mapping, from the catalog's `events`,
// says where in such an event each of Postroom's fields is.

import { isObject, type Problem } from '../../base/problem.ts';
import type { CompiledCatalog, Mapping, Paths } from '../catalog/compiled.ts';
import type { Envelope } from './event.ts';
import { CLIENT_SOURCE } from './limits.ts';

/** An event that came over HTTP, from an outbox or from the client is in Postroom's own shape. */
export function mappingFor(
  catalog: CompiledCatalog,
  { source, 'detail-type': name }: Envelope,
): Mapping | undefined {
  if (source === undefined || source === CLIENT_SOURCE) return undefined;
  return catalog.events.find(({ event }) => event === name);
}

/** Follows a path such as `items[0].id`. */
export function valueAt(root: unknown, path: string): unknown {
  const keys = path.split(/[.[\]]+/).filter(Boolean);
  let value = root;
  for (const key of keys) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return undefined;
    value = Reflect.get(value, key);
  }
  return value;
}

function fieldsAt(detail: unknown, paths: Paths): object {
  const fields: Record<string, unknown> = {};
  for (const [field, path] of Object.entries(paths)) {
    const value = path && valueAt(detail, path);
    if (value !== undefined) fields[field] = value;
  }
  return fields;
}

/** The event in Postroom's shape. Its whole `detail` becomes the `data`. */
export function reshape(envelope: Envelope, { fields, to }: Mapping): Envelope {
  const data = envelope.detail;
  if (!isObject(data)) return envelope;
  const detail = { ...fieldsAt(data, fields), to: to && recipientsAt(data, to), data };
  return { ...envelope, detail };
}

/** A person or a list. A mapping with both gives those that the event has, the person first. */
function recipientsAt(detail: unknown, { list, ...ofPerson }: Paths): object {
  const person = fieldsAt(detail, ofPerson);
  const name = list && valueAt(detail, list);
  const hasOnlyList = Object.keys(ofPerson).length === 0;
  if (!hasOnlyList && (name === undefined || name === null)) return person;
  const hasPerson = Object.values(person).some((value) => value !== null);
  return hasPerson ? [person, { list: name }] : { list: name };
}

/** Names the problem's field as the event's author knows it. */
export function inOwnTerms(problem: Problem, mapping: Mapping): Problem {
  const path = pathOf(problem.field ?? '', mapping);
  if (!path) return problem;
  const detail = `${problem.detail} (events.${mapping.event} reads it from ${path})`;
  return { ...problem, field: path, detail };
}

function pathOf(field: string, { fields, to = {} }: Mapping): string | undefined {
  const [name = '', within] = field.replace(/\[\d+\]/, '').split('.');
  if (name !== 'to') return fields[name];
  return within === undefined ? Object.values(to).join(', ') : to[within];
}
