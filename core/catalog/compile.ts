// From a catalog as its author wrote it to the one that the functions load.

import * as v from 'valibot';
import { hash, hashOfContent } from '../../base/hash.ts';
import { causeOf, isUnknownKey } from '../../base/problem.ts';
import { suggestion } from '../../base/suggestion.ts';
import { formatMailbox } from '../../channels/email/headers.ts';
import type { Channel } from '../../channels/specs.ts';
import { CHANNELS } from '../../channels/specs.ts';
import type { Parts } from '../../channels/templates.ts';
import { RULES } from '../policy/rules.ts';
import type { CompiledCatalog, Mapping, Topic, Type } from './compiled.ts';
import { CATALOG_FORMAT } from './compiled.ts';
import { consistencyFaults } from './consistency.ts';
import { LIFETIMES } from './defaults.ts';
import type { Entry } from './entry.ts';
import { channelsIn } from './entry.ts';
import { exampleFaults } from './example-faults.ts';
import type { CatalogFault, Path } from './fault.ts';
import { mappingFaults } from './mapping-faults.ts';
import type { CheckedCatalog } from './schema.ts';
import { CatalogSchema, KNOWN_KEYS } from './schema.ts';
import type { MessageSource, ReadTemplate } from './templates.ts';
import { readTemplates, sourcesOf } from './templates.ts';

/** A digest is sent like a type of the digest class that no event triggers. */
const AS_DIGEST = { event: '', class: 'digest', example: {} } satisfies Partial<Entry>;

/** A type or a digest, in each of its forms. */
interface CompiledEntry {
  path: Path;
  entry: Entry;
  sources: MessageSource[];
  type: Type;
}

export function compileCatalog(
  definition: unknown,
  readTemplate: ReadTemplate,
): { catalog: CompiledCatalog } | { faults: CatalogFault[] } {
  const checked = v.safeParse(CatalogSchema, definition, { message: causeOf });
  if (!checked.success) return { faults: checked.issues.map(schemaFault) };
  const catalog = checked.output;

  const faults: CatalogFault[] = [];
  const compileEntry = (section: string, name: string, entry: Entry): CompiledEntry => {
    const path = [section, name];
    const sources = sourcesOf(path, entry, catalog.layout);
    const templates = readTemplates(sources, readTemplate, faults);
    return { path, entry, sources, type: compileType(name, entry, catalog, templates) };
  };
  const entries = [
    ...Object.entries(catalog.types).map(([name, entry]) => compileEntry('types', name, entry)),
    ...Object.entries(catalog.digests).map(([name, entry]) =>
      compileEntry('digests', name, { ...entry, ...AS_DIGEST }),
    ),
  ];
  const types = entries.map(({ type }) => type);
  faults.push(
    ...entries.flatMap((one) => faultsOf(one, entries, catalog)),
    ...mappingFaults(catalog, types),
  );
  if (faults.length > 0) return { faults };

  return {
    catalog: {
      format: CATALOG_FORMAT,
      sender: catalog.from.name || catalog.from.address.replace(/.*@/, ''),
      timeZone: catalog.timeZone,
      country: catalog.country,
      topics: topicsOf(catalog, types),
      types,
      events: mappingsOf(catalog),
    },
  };
}

function schemaFault(issue: v.BaseIssue<unknown>): CatalogFault {
  const path = (issue.path ?? []).map((step) => step.key as string | number);
  if (!isUnknownKey(issue)) return { path, cause: `${issue.message}.` };
  const key = String(path.at(-1));
  if (KNOWN_KEYS.includes(key)) {
    return { path, cause: 'does not belong here. Check its indentation.' };
  }
  return { path, cause: `is not a catalog key.${suggestion(key, KNOWN_KEYS)}` };
}

function faultsOf(
  one: CompiledEntry,
  all: CompiledEntry[],
  catalog: CheckedCatalog,
): CatalogFault[] {
  const { path, entry, type } = one;
  // A digest has no example. It is tried with that of each type that goes into it.
  const withExamples = entry.when ? all.filter((other) => other.entry.into === type.name) : [one];
  return [
    ...consistencyFaults(type, path, entry, catalog),
    ...withExamples.flatMap((other) => exampleFaults(one, other.type, other.entry.example)),
  ];
}

function topicsOf(catalog: CheckedCatalog, types: Type[]): Topic[] {
  return Object.entries(catalog.topics).map(([name, { label, subscribedByDefault, locales }]) => {
    const labels = Object.entries(locales).map(([locale, topic]) => [locale, topic.label]);
    const about = types.filter((type) => type.topic?.name === name);
    const channels = CHANNELS.filter((channel) => about.some((type) => type.channels[channel]));
    return { name, label, labels: Object.fromEntries(labels), subscribedByDefault, channels };
  });
}

const mappingsOf = (catalog: CheckedCatalog): Mapping[] =>
  Object.entries(catalog.events).map(([event, { source, to, ...fields }]) => ({
    event,
    sources: source === undefined ? undefined : [source].flat(),
    fields,
    to,
  }));

/** `templates` are by channel, and then by locale, which is '' for the entry's own `channels`. */
function compileType(
  name: string,
  entry: Entry,
  catalog: CheckedCatalog,
  templates: Map<Channel, Record<string, Parts>>,
): Type {
  const policy = policyOf(entry, catalog);
  const senders = {
    from: formatMailbox(entry.from ?? catalog.from),
    replyTo: entry.replyTo && formatMailbox(entry.replyTo),
  };
  const channels: Type['channels'] = {};
  for (const [channel, { '': own = {}, ...locales }] of templates) {
    channels[channel] = { templates: own, locales };
  }
  return {
    name,
    formerly: entry.formerly,
    example: entry.class === 'security' ? entry.example : undefined,
    ...policy,
    ...senders,
    channels,
    policyVersion: hashOfContent([policy, catalog.timeZone, channelsIn(entry)]).slice(0, 12),
    templateVersion: hash(senders, [...templates]).slice(0, 12),
  };
}

type Policy = Partial<Type> & Pick<Type, 'event' | 'class' | 'expiresAfter' | 'retainFor'>;

/** All that decides whether and when a notification goes. */
function policyOf(entry: Entry, catalog: CheckedCatalog): Policy {
  const own: Policy = {
    event: entry.event,
    class: entry.class,
    topic: topicOf(entry, catalog),
    dedupKey: entry.dedupKey,
    expiresAfter: entry.expiresAfter ?? LIFETIMES[entry.class].expiresAfter,
    retainFor: entry.retainFor ?? LIFETIMES[entry.class].retainFor,
    into: entry.into,
    digestChannels: digestChannelsOf(entry, catalog),
    groupBy: entry.groupBy,
    when: scheduleOf(entry),
  };
  return Object.assign(own, ...RULES.map((rule) => rule.settings?.(entry, catalog)));
}

function topicOf(entry: Entry, catalog: CheckedCatalog): Type['topic'] {
  for (const [name, { subscribedByDefault }] of Object.entries(catalog.topics)) {
    if (name === entry.topic) return { name, subscribedByDefault };
  }
  return undefined;
}

function scheduleOf({ when = {} }: Entry): Type['when'] {
  if (when.daily !== undefined) return { minute: when.daily };
  return when.window ?? when.weekly;
}

/**
 * A channel of the digest takes its items from the same channel of the type. If the type lacks
 * that, it takes them from one that the digest has no other use for.
 */
function digestChannelsOf(entry: Entry, catalog: CheckedCatalog): Type['digestChannels'] {
  const ofType = channelsIn(entry);
  const ofDigest = channelsIn(catalog.digests[entry.into ?? '']);
  if (ofDigest.length === 0) return undefined;
  const unused = ofType.filter((channel) => !ofDigest.includes(channel));
  const substitute = unused.find((channel) => channel !== 'inbox') ?? unused[0] ?? ofType[0];
  const sourceOf = (channel: Channel): Channel =>
    ofType.includes(channel) ? channel : (substitute ?? channel);
  return Object.fromEntries(Map.groupBy(ofDigest, sourceOf));
}
