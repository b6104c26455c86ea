// How two catalogs differ.
import { usesPhone } from '../../../channels/specs.ts';
import {
  type CompiledCatalog,
  channelsOf,
  namesOf,
  type Type,
  typeNamed,
} from '../../../core/catalog/compiled.ts';
import { variablesIn } from '../../../core/catalog/liquid.ts';
import { KEYS } from '../../../core/catalog/render.ts';
import { describePolicy } from '../../../core/explain/policy.ts';
import { poolOf } from '../../../core/policy/slots.ts';

export interface Change {
  /** A path in the catalog, such as `types.offer.delay`. */
  key: string;
  from: string | null;
  to: string | null;
}

/** As JSON, since the deployed catalog has come through it. */
export const differ = (a: unknown, b: unknown): boolean => JSON.stringify(a) !== JSON.stringify(b);

const templatesOf = (type: Type): string[] =>
  Object.values(type.channels)
    .flatMap(({ templates, locales }) => [templates, ...Object.values(locales)])
    .flatMap((parts) => Object.values(parts).flatMap((source) => source ?? []));

/** The deployed types that a new one takes over from: that of its own name first, then those of its former names. */
export const predecessorsOf = (deployed: CompiledCatalog, type: Type): Type[] =>
  namesOf(type).flatMap((name) => deployed.types.filter((old) => old.name === name));

const predecessorOf = (deployed: CompiledCatalog, type: Type): Type | undefined =>
  predecessorsOf(deployed, type)[0];

/** A renamed type stands under its name in `next`, so that it is compared with itself. */
function entriesOf(
  catalog: CompiledCatalog,
  next: CompiledCatalog,
): Map<string, Record<string, string | undefined>> {
  return new Map<string, Record<string, string | undefined>>([
    ['', { timeZone: catalog.timeZone, country: catalog.country }],
    ...catalog.topics.map(({ name, label, labels, subscribedByDefault }) => {
      const entry = {
        label,
        locales: JSON.stringify(labels),
        subscribedByDefault: `${subscribedByDefault}`,
      };
      return [`topics.${name}`, entry] as const;
    }),
    ...catalog.types.map((type) => {
      const { name } = next.types.find((one) => predecessorOf(catalog, one) === type) ?? type;
      const entry = {
        name: type.name,
        ...describePolicy(type),
        from: type.from,
        replyTo: type.replyTo,
        templates: type.templateVersion,
      };
      return [`${type.when === undefined ? 'types' : 'digests'}.${name}`, entry] as const;
    }),
    ...catalog.events.map(({ event, sources, fields, to }) => {
      return [
        `events.${event}`,
        { ...fields, source: sources?.join(', '), to: JSON.stringify(to) },
      ] as const;
    }),
  ]);
}

export function changesBetween(deployed: CompiledCatalog, next: CompiledCatalog): Change[] {
  const [before, after] = [entriesOf(deployed, next), entriesOf(next, next)];
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((path): Change[] => {
    const [from, to] = [before.get(path), after.get(path)];
    const mergedInto = to ? undefined : typeNamed(next, from?.name);
    if (mergedInto) return [{ key: path, from: 'present', to: `part of ${mergedInto.name}` }];
    if (!from || !to)
      return [{ key: path, from: from ? 'present' : null, to: to ? 'present' : null }];
    return Object.keys({ ...from, ...to })
      .filter((key) => from[key] !== to[key])
      .map((key) => ({
        key: path ? `${path}.${key}` : key,
        from: from[key] ?? null,
        to: to[key] ?? null,
      }));
  });
}

/** The fields of an event's data that a type, or its digest, reads. */
function dataOf(catalog: CompiledCatalog, type: Type): string[] {
  const digest = typeNamed(catalog, type.into);
  const sources = [
    ...templatesOf(type),
    ...(digest ? templatesOf(digest) : []),
    ...KEYS.flatMap((key) => type[key] ?? []),
  ];
  return sources.flatMap((source) => [
    ...variablesIn(source).filter((path) => /^data\b/.test(path)),
    // A digest reads its items through a loop's variable, which is not a global.
    ...[...source.matchAll(/\w\.(data\.[\w.-]+)/g)].map(([, path = '']) => path),
  ]);
}

/** What about a type's events the new catalog reads differently, if anything. */
export function newDemand(
  deployed: CompiledCatalog,
  next: CompiledCatalog,
  old: Type,
): 'data' | 'keys' | undefined {
  const type = typeNamed(next, old.name);
  if (!type) return undefined;
  const mappings = ({ events }: CompiledCatalog): unknown =>
    events.find(({ event }) => event === old.event);
  const read = dataOf(deployed, old);
  if (
    differ(mappings(deployed), mappings(next)) ||
    dataOf(next, type).some((path) => !read.includes(path))
  )
    return 'data';
  if (deployed.country !== next.country && channelsOf(type).some(usesPhone)) return 'data';
  const keys = ({ dedupKey, cancelKey, cancelOn }: Type): unknown => [
    dedupKey,
    cancelKey,
    cancelOn,
  ];
  return differ(keys(old), keys(type)) ? 'keys' : undefined;
}

/** The deployed types whose notifications could fare differently: by their own rules, a shared cap, or a digest's items. */
export function touchedTypes(deployed: CompiledCatalog, next: CompiledCatalog): Set<string> {
  const isChanged = (one: Type): boolean => {
    const [old, type] = [predecessorOf(deployed, one), typeNamed(next, one.name)];
    return (
      old?.policyVersion !== type?.policyVersion || Boolean(old && newDemand(deployed, next, old))
    );
  };
  const changed = [...deployed.types, ...next.types].filter(isChanged);
  const direct = deployed.types.filter(
    (type) =>
      changed.includes(type) ||
      (type.cap && changed.some((other) => poolOf(other) === poolOf(type))),
  );
  return new Set([
    ...direct.map(({ name }) => name),
    ...[...direct, ...changed].flatMap(({ into }) => into ?? []),
  ]);
}
