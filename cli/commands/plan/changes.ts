// How two catalogs differ.

import { usesPhone } from '../../../channels/specs.ts';
import {
  type CompiledCatalog,
  channelsOf,
  digestsOf,
  namesOf,
  type Type,
  typeNamed,
} from '../../../core/catalog/compiled.ts';
import { variablesIn } from '../../../core/catalog/outline.ts';
import { describePolicy } from '../../../core/explain/policy.ts';
import { poolOf } from '../../../core/policy/slots.ts';
import { KEYS } from '../../../core/writing/keys.ts';
import { asWritten } from '../../../core/writing/sender.ts';

export interface Change {
  /** A path in the catalog, such as `types.offer.delay`. */
  key: string;
  from: string | null;
  to: string | null;
}

/** The keys of one type, topic or event, each in words. */
type Settings = Record<string, string | undefined>;

/** Compares them as JSON, since that is how the deployed catalog arrives. */
export const differ = (a: unknown, b: unknown): boolean => JSON.stringify(a) !== JSON.stringify(b);

function templatesOf({ partials }: CompiledCatalog, type: Type): string[] {
  const ofChannels = Object.values(type.channels).flatMap((written) => [
    ...[written.templates, ...Object.values(written.locales)].flatMap(Object.values),
    ...written.partials.map((name) => partials[name]),
  ]);
  const senders = [type.from, type.replyTo].filter((sender) => typeof sender === 'object');
  const ofEnvelope = [...senders.flatMap(({ name, local }) => [name, local]), type.thread];
  return [...ofChannels, ...ofEnvelope].filter((source) => source !== undefined);
}

/** The deployed types that a new one takes over from: by its own name, then by its former names. */
export const predecessorsOf = (deployed: CompiledCatalog, type: Type): Type[] =>
  namesOf(type).flatMap((name) => deployed.types.filter((old) => old.name === name));

const predecessorOf = (deployed: CompiledCatalog, type: Type): Type | undefined =>
  predecessorsOf(deployed, type)[0];

/** By path. A renamed type stands under its name in `next`, so that it is compared with itself. */
function settingsIn(catalog: CompiledCatalog, next: CompiledCatalog): Map<string, Settings> {
  const settings = new Map<string, Settings>();
  settings.set('', {
    timeZone: catalog.timeZone,
    country: catalog.country,
    locale: catalog.locale,
    'tenant.name': catalog.tenant?.name,
    'tenant.data': JSON.stringify(catalog.tenant?.data),
  });
  for (const { name, label, labels, subscribedByDefault } of catalog.topics) {
    settings.set(`topics.${name}`, {
      label,
      locales: JSON.stringify(labels),
      subscribedByDefault: `${subscribedByDefault}`,
    });
  }
  for (const type of catalog.types) {
    const section = type.when === undefined ? 'types' : 'digests';
    const { name } = next.types.find((one) => predecessorOf(catalog, one) === type) ?? type;
    settings.set(`${section}.${name}`, {
      name: type.name,
      ...describePolicy(type),
      from: asWritten(type.from),
      replyTo: asWritten(type.replyTo),
      thread: type.thread,
      templates: type.templateVersion,
    });
  }
  for (const { event, sources, fields, to } of catalog.events) {
    const source = sources?.join(', ');
    settings.set(`events.${event}`, { ...fields, source, to: JSON.stringify(to) });
  }
  return settings;
}

export function changesBetween(deployed: CompiledCatalog, next: CompiledCatalog): Change[] {
  const before = settingsIn(deployed, next);
  const after = settingsIn(next, next);
  const paths = new Set([...before.keys(), ...after.keys()]);
  return [...paths].flatMap((path): Change[] => {
    const from = before.get(path);
    const to = after.get(path);
    if (!from) return [{ key: path, from: null, to: 'present' }];
    if (to) return changedKeys(path, from, to);
    const mergedInto = typeNamed(next, from.name);
    return [{ key: path, from: 'present', to: mergedInto ? `part of ${mergedInto.name}` : null }];
  });
}

function changedKeys(path: string, from: Settings, to: Settings): Change[] {
  const keys = Object.keys({ ...from, ...to }).filter((key) => from[key] !== to[key]);
  return keys.map((key) => ({
    key: path ? `${path}.${key}` : key,
    from: from[key] ?? null,
    to: to[key] ?? null,
  }));
}

/** The fields of an event's data that a type, or its digest, reads. */
function fieldsReadBy(catalog: CompiledCatalog, type: Type): string[] {
  const sources = [
    ...templatesOf(catalog, type),
    ...digestsOf(catalog, type).flatMap((digest) => templatesOf(catalog, digest)),
    ...KEYS.flatMap((key) => type[key] ?? []),
  ];
  return sources.flatMap((source) => {
    const globals = variablesIn(source)
      .map(({ name }) => name)
      .filter((path) => /^data\b/.test(path));
    // A digest reads its items through a loop's variable, which is not a global.
    const inLoops = [...source.matchAll(/\w\.(data\.[\w.-]+)/g)].map(([, path = '']) => path);
    return [...globals, ...inLoops];
  });
}

const keysOf = (type: Type): unknown => [type.dedupKey, type.cancelKey, type.cancelOn];

/** What about a type's events the new catalog reads differently, if anything. */
export function readsDifferently(
  deployed: CompiledCatalog,
  next: CompiledCatalog,
  old: Type,
): 'data' | 'keys' | undefined {
  const type = typeNamed(next, old.name);
  if (!type) return undefined;
  const mappingIn = ({ events }: CompiledCatalog): unknown =>
    events.find(({ event }) => event === old.event);
  if (differ(mappingIn(deployed), mappingIn(next))) return 'data';
  const oldFields = fieldsReadBy(deployed, old);
  if (fieldsReadBy(next, type).some((path) => !oldFields.includes(path))) return 'data';
  if (deployed.country !== next.country && channelsOf(type).some(usesPhone)) return 'data';
  return differ(keysOf(old), keysOf(type)) ? 'keys' : undefined;
}

/**
 * The deployed types whose notifications could fare differently: by their own rules, a shared cap,
 * or a digest's items.
 */
export function affectedTypes(deployed: CompiledCatalog, next: CompiledCatalog): Set<string> {
  const isChanged = (one: Type): boolean => {
    const old = predecessorOf(deployed, one);
    const type = typeNamed(next, one.name);
    if (old?.policyVersion !== type?.policyVersion) return true;
    return old !== undefined && readsDifferently(deployed, next, old) !== undefined;
  };
  const changed = [...deployed.types, ...next.types].filter(isChanged);
  const sharesCap = (type: Type): boolean =>
    Boolean(type.cap) && changed.some((other) => poolOf(other) === poolOf(type));
  const direct = deployed.types.filter((type) => changed.includes(type) || sharesCap(type));
  const digests = [...direct, ...changed].flatMap((type) => digestsOf(deployed, type));
  return new Set([...direct, ...digests].map(({ name }) => name));
}
