import * as v from 'valibot';
import { hash } from '../../base/hash.ts';
import { causeOf, isUnknownKey } from '../../base/problem.ts';
import { formatMailbox } from '../../channels/email/headers.ts';
import type { Channel } from '../../channels/specs.ts';
import { CHANNELS, channelSpec } from '../../channels/specs.ts';
import type { Parts } from '../../channels/templates.ts';
import { suggestion } from '../events/interpret.ts';
import type { CompiledCatalog, Sending, Topic, Type } from './compiled.ts';
import { consistencyFaults } from './consistency.ts';
import { DEFAULTS, LOOP_LIMIT, quietHoursFor, retriesFor } from './defaults.ts';
import type { CatalogFault, Path } from './fault.ts';
import { mappingFaults } from './mapping-faults.ts';
import { CatalogSchema, type CheckedCatalog, type Entry, KNOWN_KEYS } from './schema.ts';
import { exampleFaults, type ReadTemplate, readTemplates, sourcesOf } from './templates.ts';

/** A digest is sent like a type of the digest class that no event triggers and no cap stops. */
const AS_DIGEST = {
  event: '',
  class: 'digest',
  example: {},
  frequencyCap: false,
  cancelOn: [],
  mayFollow: [],
} satisfies Partial<Entry>;

export function compileCatalog(
  definition: unknown,
  readTemplate: ReadTemplate,
): { catalog: CompiledCatalog } | { faults: CatalogFault[] } {
  const checked = v.safeParse(CatalogSchema, definition, { message: causeOf });
  if (!checked.success) return { faults: checked.issues.map(schemaFault) };
  const catalog = checked.output;
  const entries = [
    ...Object.entries(catalog.types).map(([name, entry]): [Path, Entry] => [
      ['types', name],
      entry,
    ]),
    ...Object.entries(catalog.digests).map(([name, entry]): [Path, Entry] => [
      ['digests', name],
      { ...entry, ...AS_DIGEST },
    ]),
  ];

  const faults: CatalogFault[] = [];
  const compiled = entries.map(([path, entry]) => {
    const sources = sourcesOf(path, entry, catalog.layout);
    return {
      path,
      entry,
      sources,
      type: compileType(
        String(path[1]),
        entry,
        catalog,
        readTemplates(sources, readTemplate, faults),
      ),
    };
  });
  for (const { path, entry, sources, type } of compiled) {
    const owners = entry.when
      ? compiled.filter((other) => other.entry.into === type.name)
      : [{ type, entry }];
    faults.push(...consistencyFaults(type, path, entry, catalog));
    faults.push(
      ...owners.flatMap((owner) =>
        exampleFaults(type, path, sources, owner.type, owner.entry.example),
      ),
    );
  }
  const types = compiled.map(({ type }) => type);
  faults.push(...mappingFaults(catalog, types));
  if (faults.length > 0) return { faults };
  const events = Object.entries(catalog.events).map(([event, { source, to, ...fields }]) => ({
    event,
    sources: source === undefined ? undefined : [source].flat(),
    fields,
    to,
  }));
  const sender = catalog.from.name || catalog.from.address.replace(/.*@/, '');
  return {
    catalog: {
      sender,
      timeZone: catalog.timeZone,
      country: catalog.country,
      topics: topicsOf(catalog, types),
      types,
      events,
    },
  };
}

function schemaFault(issue: v.BaseIssue<unknown>): CatalogFault {
  const path = (issue.path ?? []).map((step) => step.key as string | number);
  if (!isUnknownKey(issue)) return { path, cause: `${issue.message}.` };
  const key = String(path.at(-1));
  const cause = KNOWN_KEYS.includes(key)
    ? 'does not belong here. Check its indentation.'
    : `is not a catalog key.${suggestion(key, KNOWN_KEYS)}`;
  return { path, cause };
}

const topicsOf = (catalog: CheckedCatalog, types: Type[]): Topic[] =>
  Object.entries(catalog.topics).map(([name, { label, subscribedByDefault, locales }]) => ({
    name,
    label,
    labels: Object.fromEntries(
      Object.entries(locales).map(([locale, translated]) => [locale, translated.label]),
    ),
    subscribedByDefault,
    channels: CHANNELS.filter((channel) =>
      types.some((type) => type.topic?.name === name && type.channels[channel]),
    ),
  }));

const channelsIn = (entry: Pick<Entry, 'channels'> | undefined): Channel[] =>
  CHANNELS.filter((channel) => entry?.channels?.[channel]);

/** A channel of the digest is fed by the same channel of the type or, if the type lacks it, by one that the digest lacks. */
function digestChannelsOf(entry: Entry, catalog: CheckedCatalog): Type['digestChannels'] {
  const [own, wanted] = [channelsIn(entry), channelsIn(catalog.digests[entry.into ?? ''])];
  const spare = own.filter((channel) => !wanted.includes(channel));
  const lead = spare.find((channel) => channel !== 'inbox') ?? spare[0] ?? own[0];
  const feederOf = (channel: Channel): Channel =>
    own.includes(channel) ? channel : (lead ?? channel);
  const digestChannels = wanted
    .map(feederOf)
    .map((feeder) => [feeder, wanted.filter((channel) => feederOf(channel) === feeder)]);
  return digestChannels.length > 0 ? Object.fromEntries(digestChannels) : undefined;
}

function compileType(
  name: string,
  entry: Entry,
  catalog: CheckedCatalog,
  templates: Map<Channel, Record<string, Parts>>,
): Type {
  const defaults = DEFAULTS[entry.class];
  const topic = topicsOf(catalog, []).find((one) => one.name === entry.topic);
  const { window, weekly, daily } = entry.when ?? {};
  const recurrence = daily === undefined ? weekly : { minute: daily };
  const usualCap =
    defaults.cap?.onlyOverflows && entry.into === undefined ? undefined : defaults.cap;
  const loopLimit = entry.loopLimit ?? catalog.loopLimit;
  const policy = {
    event: entry.event,
    class: entry.class,
    topic: topic && { name: topic.name, subscribedByDefault: topic.subscribedByDefault },
    dedupKey: entry.dedupKey,
    expiresAfter: entry.expiresAfter ?? defaults.expiresAfter,
    retainFor: entry.retainFor ?? defaults.retainFor,
    cap: (entry.frequencyCap ?? usualCap) || undefined,
    repeatWindow: (entry.repeatWindow ?? defaults.repeatWindow) || undefined,
    loopLimit: (loopLimit ?? LOOP_LIMIT) || undefined,
    loopsIfIdentical: loopLimit === undefined || undefined,
    delay: entry.delay,
    cancelKey: entry.cancelKey,
    cancelOn: entry.cancelOn,
    mayFollow: entry.mayFollow,
    needsApproval: entry.approval === 'required',
    fallback: entry.fallback,
    into: entry.into,
    digestChannels: digestChannelsOf(entry, catalog),
    groupBy: entry.groupBy,
    when: window ?? recurrence,
  };
  const timing = (channel: Channel): Pick<Sending, 'retries' | 'quietHours'> => {
    // An author who schedules a digest for 07:00 means 07:00.
    const hours =
      entry.quietHours ??
      (recurrence ? 'own' : !entry.critical && quietHoursFor(entry.class, channel));
    return {
      retries: entry.retries ?? retriesFor(entry.class, channel),
      quietHours: (channelSpec(channel).quietHours !== 'never' && hours) || undefined,
    };
  };
  const channels = [...templates].map(([channel, { '': parts = {}, ...locales }]) => [
    channel,
    { templates: parts, locales, ...timing(channel) },
  ]);
  const senders = {
    from: formatMailbox(entry.from ?? catalog.from),
    replyTo: entry.replyTo && formatMailbox(entry.replyTo),
  };
  return {
    name,
    formerly: entry.formerly,
    example: entry.class === 'security' ? entry.example : undefined,
    ...policy,
    ...senders,
    channels: Object.fromEntries(channels),
    policyVersion: hash(
      policy,
      catalog.timeZone,
      channelsIn(entry),
      channelsIn(entry).map(timing),
    ).slice(0, 12),
    templateVersion: hash(senders, [...templates]).slice(0, 12),
  };
}
