// Events that exist already, in a shape of their own.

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

export const valueAt = (value: unknown, path: string): unknown =>
  path
    .split(/[.[\]]+/)
    .filter(Boolean)
    .reduce(
      (parent, key) =>
        Object.hasOwn(Object(parent), key) && typeof parent === 'object'
          ? Reflect.get(Object(parent), key)
          : undefined,
      value,
    );

const pick = (detail: unknown, paths: Paths): object =>
  Object.fromEntries(
    Object.entries(paths)
      .map(([field, path]) => [field, path && valueAt(detail, path)])
      .filter(([, value]) => value !== undefined),
  );

export function reshape(envelope: Envelope, { fields, to }: Mapping): Envelope {
  const data = envelope.detail;
  return isObject(data)
    ? { ...envelope, detail: { ...pick(data, fields), to: to && pick(data, to), data } }
    : envelope;
}

/** Names the field as the event's author knows it. */
export function inOwnTerms(problem: Problem, { event, fields, to = {} }: Mapping): Problem {
  const { field = '', detail } = problem;
  const path =
    field === 'to'
      ? Object.values(to).join(', ')
      : field.startsWith('to.')
        ? to[field.slice(3)]
        : fields[field];
  return path
    ? { ...problem, field: path, detail: `${detail} (events.${event} reads it from ${path})` }
    : problem;
}
