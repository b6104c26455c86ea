// From a catalog as its author wrote it to the one that the functions load.

import * as v from 'valibot';
import { causeOf, isUnknownKey } from '../../base/problem.ts';
import { CHANNELS } from '../../channels/specs.ts';
import { ownWord } from '../words/lookup.ts';
import { OWN_PREFIX } from '../words/own.ts';
import { directionOf } from '../writing/language.ts';
import { type Sample, sampleOf } from '../writing/samples.ts';
import type { Library, Messages } from '../writing/settings.ts';
import { type CompiledEntry, compileEntry, type ReadEntry } from './compile-entry.ts';
import type { CompiledCatalog, Language, Mapping, Topic, Type } from './compiled.ts';
import { CATALOG_FORMAT, goesInto, localesOf } from './compiled.ts';
import { consistencyFaults } from './consistency.ts';
import type { Entry } from './entry.ts';
import { type ExampleRun, exampleFaults } from './example-faults.ts';
import { type CatalogFault, isSerious, MOST_FAULTS_LISTED } from './fault.ts';
import type { CatalogFiles } from './files.ts';
import { frequencyFaults } from './frequency-faults.ts';
import { mappingFaults } from './mapping-faults.ts';
import { messageFaults } from './message-faults.ts';
import { type MessageFile, readMessageFiles } from './message-files.ts';
import { messagesFor, untranslated, useFaults, withoutOwnWords } from './message-uses.ts';
import { compileMjmlIn } from './mjml.ts';
import { Partials } from './partials.ts';
import type { CheckedCatalog } from './schema.ts';
import { CatalogSchema } from './schema.ts';
import { liquidOf } from './source.ts';
import { readTemplates } from './templates.ts';
import { untranslatedLabels } from './topic-labels.ts';
import { unknownKeyCause } from './unknown-key.ts';

/** There is a catalog unless one of the faults is more than a warning. */
export interface Compilation {
  catalog?: CompiledCatalog;
  faults: CatalogFault[];
}

export function compileCatalog(definition: unknown, files: CatalogFiles): Compilation {
  // 1. Check its keys and their values.
  const checked = v.safeParse(CatalogSchema, definition, { message: causeOf });
  if (!checked.success)
    return { faults: checked.issues.slice(0, MOST_FAULTS_LISTED).map(schemaFault) };
  const written = checked.output;

  // 2. Read the files that it names. A template cannot be judged against broken messages or MJML.
  const faults: CatalogFault[] = [];
  const messageFiles = readMessageFiles(written.messages, files, faults);
  faults.push(...messageFaults(messageFiles, written.locale));
  if (faults.some(isSerious)) return { faults };
  const read = readEntries(written, files, faults);
  const mjmlFaults = compileMjmlIn(
    read.flatMap(({ messages }) => messages),
    files,
  );
  faults.push(...mjmlFaults);
  if (mjmlFaults.some(isSerious)) return { faults };

  // 3. Compile each type and digest, with the partials that it names.
  const messages = messagesIn(messageFiles);
  const partials = new Partials(written.partials, files);
  const entries = read.map((entry) => compileEntry(entry, written, messages, partials));
  const catalog = assemble(written, entries, messages, partials);

  // 4. Check each against the rest, and try it with its example.
  const translations = { locale: written.locale, messages };
  const run = { catalog, partials: partials.sources };
  for (const one of entries) {
    const ofTemplates = [...one.faults, ...useFaults(one.uses, translations, messageFiles)];
    faults.push(...consistencyFaults(one.type, one.path, one.entry, written), ...ofTemplates);
    if (ofTemplates.some(isSerious)) continue;
    faults.push(...faultsWithExamples(one, run, samplesFor(one, entries)));
  }
  faults.push(...frequencyFaults(written, catalog.types), ...mappingFaults(written, catalog.types));
  if (faults.some(isSerious)) return { faults };

  const uses = entries.flatMap((entry) => entry.uses);
  faults.push(
    ...untranslated(uses, translations, messageFiles),
    ...untranslatedLabels(catalog),
    ...withoutOwnWords(catalog),
  );
  return { catalog, faults };
}

function schemaFault(issue: v.BaseIssue<unknown>): CatalogFault {
  const path = (issue.path ?? []).map((step) => step.key as string | number);
  return { path, cause: isUnknownKey(issue) ? unknownKeyCause(path) : `${issue.message}.` };
}

/** A digest is sent like a type of the digest class that no event triggers. */
const AS_DIGEST = { event: '', class: 'digest', example: {} } satisfies Partial<Entry>;

function readEntries(
  catalog: CheckedCatalog,
  files: CatalogFiles,
  faults: CatalogFault[],
): ReadEntry[] {
  const readEntry = (section: string, name: string, entry: Entry): ReadEntry => {
    const path = [section, name];
    return { name, path, entry, messages: readTemplates(path, entry, catalog, files, faults) };
  };
  return [
    ...Object.entries(catalog.types).map(([name, entry]) => readEntry('types', name, entry)),
    ...Object.entries(catalog.digests).map(([name, entry]) =>
      readEntry('digests', name, { ...entry, ...AS_DIGEST }),
    ),
  ];
}

/** A language that nobody has begun to translate is left out. */
function messagesIn(files: MessageFile[]): Messages {
  const messages: Messages = {};
  for (const { language, messages: ofFile } of files) {
    if (ofFile.size === 0) continue;
    messages[language] = Object.fromEntries([...ofFile].map(([key, { text }]) => [key, text]));
  }
  return messages;
}

/** A digest has no example. It is tried with that of each type that goes into it. */
function samplesFor(one: CompiledEntry, all: CompiledEntry[]): Sample[] {
  const owners = one.entry.when ? all.filter(({ type }) => goesInto(type, one.name)) : [one];
  return owners.map(({ type, entry }) => sampleOf(type, entry.example));
}

/** With each sample by itself and then, for a digest, with an item of each at once. */
function faultsWithExamples(
  one: CompiledEntry,
  run: Omit<ExampleRun, 'samples'>,
  samples: Sample[],
): CatalogFault[] {
  const ofEach = samples.flatMap((sample) => exampleFaults(one, { ...run, samples: [sample] }));
  const [first, ...others] = samples;
  if (!first || others.length === 0 || ofEach.some(isSerious)) return ofEach;
  return [...ofEach, ...exampleFaults(one, { ...run, samples: [first, ...others] })];
}

function assemble(
  written: CheckedCatalog,
  entries: CompiledEntry[],
  messages: Messages,
  partials: Partials,
): CompiledCatalog {
  const types = entries.map(({ type }) => type);
  const uses = entries.flatMap((entry) => entry.uses);
  const library: Library = {
    locale: written.locale,
    messages: messagesFor(uses, messages, (key) => key.startsWith(OWN_PREFIX)),
    partials: liquidOf(partials.sources),
  };
  return {
    format: CATALOG_FORMAT,
    sender: written.from.name || written.tenant?.name || written.from.domain,
    domain: written.from.domain,
    timeZone: written.timeZone,
    country: written.country,
    ...library,
    languages: languagesOf(types, library),
    tenant: written.tenant,
    topics: topicsOf(written, types),
    types,
    events: mappingsOf(written),
  };
}

function languagesOf(types: Type[], library: Library): Record<string, Language> {
  const tags = types.flatMap((type) => localesOf(library, type));
  const about = (language: string): Language => ({
    direction: directionOf(language),
    unsubscribe: ownWord(library, language, 'unsubscribe'),
  });
  return Object.fromEntries([...new Set(tags)].map((tag) => [tag, about(tag)]));
}

function topicsOf(catalog: CheckedCatalog, types: Type[]): Topic[] {
  return Object.entries(catalog.topics).map(([name, written]) => {
    const labels = Object.entries(written.locales).map(([locale, { label }]) => [locale, label]);
    const about = types.filter((type) => type.topic?.name === name);
    return {
      name,
      label: written.label,
      labels: Object.fromEntries(labels),
      subscribedByDefault: written.subscribedByDefault,
      channels: CHANNELS.filter((channel) => about.some((type) => type.channels[channel])),
      isMarketing: about.every((type) => type.class === 'marketing'),
      frequencies: written.frequencies?.map((frequency) => ({
        name: frequency,
        formerly: catalog.digests[frequency]?.formerly,
      })),
    };
  });
}

const mappingsOf = (catalog: CheckedCatalog): Mapping[] =>
  Object.entries(catalog.events).map(([event, { source, to, ...fields }]) => ({
    event,
    sources: source === undefined ? undefined : [source].flat(),
    fields,
    to,
  }));
