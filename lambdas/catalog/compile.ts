import * as v from 'valibot';
import type { Class } from '../contract/classes.ts';
import { isBulk } from '../contract/classes.ts';
import { hash } from '../contract/hash.ts';
import { formatMailbox } from '../contract/mail-header.ts';
import { causeOf, isObject, isUnknownKey } from '../contract/problem.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../contract/time.ts';
import type { CompiledCatalog, EmailTemplates, Type } from './compiled.ts';
import type { TemplateFault } from './liquid.ts';
import { suggestion } from './plan.ts';
import { renderKey, renderMail, SAMPLE_USER } from './render.ts';
import { CatalogSchema, type CheckedCatalog, KNOWN_KEYS, type Template, type TypeEntry } from './schema.ts';

export interface CatalogFault {
  path: (string | number)[];
  cause: string;
  /** Set when the fault lies in a template's own file. */
  template?: { file: string; line: number };
}

/** Gives a template file's text, or throws an error whose message says why not. */
export type ReadTemplate = (file: string) => string;

const BULK_RETRIES = [5 * MINUTE, 30 * MINUTE, 2 * HOUR];

const DEFAULTS: Record<Class, Pick<Type, 'retries' | 'expiresAfter' | 'retainFor'>> = {
  // A security type must state its own expiry.
  security: {
    retries: [2 * SECOND, 10 * SECOND, 30 * SECOND, 2 * MINUTE, 10 * MINUTE, HOUR],
    expiresAfter: 0,
    retainFor: 30 * DAY,
  },
  transactional: { retries: [MINUTE, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 12 * HOUR], expiresAfter: 3 * DAY, retainFor: 90 * DAY },
  marketing: { retries: BULK_RETRIES, expiresAfter: 7 * DAY, retainFor: 90 * DAY },
  digest: { retries: BULK_RETRIES, expiresAfter: 3 * DAY, retainFor: 30 * DAY },
};

export function compileCatalog(
  definition: unknown,
  readTemplate: ReadTemplate,
): { catalog: CompiledCatalog } | { faults: CatalogFault[] } {
  const checked = v.safeParse(CatalogSchema, definition, { message: causeOf });
  if (!checked.success) return { faults: checked.issues.map(schemaFault) };

  const faults: CatalogFault[] = [];
  const types = Object.entries(checked.output.types).map(([name, entry]) => {
    const sources = templateSources(name, entry, checked.output);
    const email = readTemplates(sources, readTemplate, faults);
    const type = compileType(name, entry, checked.output, email ?? { subject: '' });
    faults.push(...policyFaults(type, entry, checked.output), ...exampleFaults(type, entry, sources));
    return type;
  });
  return faults.length > 0 ? { faults } : { catalog: { timeZone: checked.output.timeZone, types } };
}

function schemaFault(issue: v.BaseIssue<unknown>): CatalogFault {
  const path = (issue.path ?? []).map((step) => step.key as string | number);
  if (!isUnknownKey(issue)) return { path, cause: `${issue.message}.` };
  const key = String(path.at(-1));
  return {
    path,
    cause: KNOWN_KEYS.includes(key)
      ? 'does not belong here. Check its indentation.'
      : `is not a catalog key.${suggestion(key, KNOWN_KEYS)}`,
  };
}

type Sources = Map<keyof EmailTemplates, { path: string[]; template: Template }>;

function templateSources(name: string, entry: TypeEntry, catalog: CheckedCatalog): Sources {
  const sources: Sources = new Map();
  for (const part of ['subject', 'text', 'html'] as const) {
    const template = entry.channels.email[part];
    if (template !== undefined) sources.set(part, { path: ['types', name, 'channels', 'email', part], template });
  }
  const layout = entry.layout ?? catalog.layout;
  if (layout && sources.has('html'))
    sources.set('layout', { path: entry.layout ? ['types', name, 'layout'] : ['layout'], template: layout });
  return sources;
}

function readTemplates(sources: Sources, readTemplate: ReadTemplate, faults: CatalogFault[]): EmailTemplates | undefined {
  const templates: EmailTemplates = { subject: '' };
  for (const [part, { path, template }] of sources) {
    try {
      templates[part] = typeof template === 'string' ? template : readTemplate(template.file);
    } catch (error) {
      faults.push({ path, cause: (error as Error).message });
      return undefined;
    }
    if (templates[part].trim() === '') faults.push({ path, cause: 'is empty.' });
    else if (part === 'layout' && !/\{\{-?\s*content\b/.test(templates[part]))
      faults.push({ path, cause: 'never prints {{ content }}, so the mail would have no body.' });
  }
  return templates;
}

function compileType(name: string, entry: TypeEntry, catalog: CheckedCatalog, email: EmailTemplates): Type {
  const defaults = DEFAULTS[entry.class];
  const topic = Object.entries(catalog.topics).find(([topicName]) => topicName === entry.topic);
  const policy = {
    event: entry.event,
    class: entry.class,
    topic: topic && { name: topic[0], subscribedByDefault: topic[1].subscribedByDefault },
    dedupKey: entry.dedupKey,
    retries: entry.retries ?? defaults.retries,
    expiresAfter: entry.expiresAfter ?? defaults.expiresAfter,
    retainFor: entry.retainFor ?? defaults.retainFor,
  };
  const look = { from: formatMailbox(entry.from ?? catalog.from), replyTo: entry.replyTo && formatMailbox(entry.replyTo), email };
  return {
    name,
    ...policy,
    ...look,
    policyVersion: hash(policy, catalog.timeZone).slice(0, 12),
    templateVersion: hash(look).slice(0, 12),
  };
}

function policyFaults(type: Type, entry: TypeEntry, catalog: CheckedCatalog): CatalogFault[] {
  const security = type.class === 'security';
  const checks: [broken: unknown, key: string, cause: string][] = [
    [
      security && !entry.expiresAfter,
      'expiresAfter',
      'is required for a security type: say how long the mail is worth sending, such as 1h.',
    ],
    [security && entry.topic !== undefined, 'topic', 'is not allowed: nobody can opt out of security mail.'],
    [isBulk(type.class) && entry.topic === undefined, 'topic', `is required for a ${type.class} type.`],
    [
      !security && entry.topic !== undefined && !type.topic,
      'topic',
      `is not listed under topics.${suggestion(entry.topic ?? '', Object.keys(catalog.topics))}`,
    ],
    [
      type.retainFor < type.expiresAfter,
      'retainFor',
      'must be at least as long as expiresAfter, or a waiting mail would be forgotten.',
    ],
    [entry.layout && entry.channels.email.html === undefined, 'layout', 'has no html template to wrap.'],
    [
      entry.dedupKey !== undefined && !entry.dedupKey.includes('{{'),
      'dedupKey',
      'prints no variable, so each user would get this mail only once. If you mean that, use {{ user.user_id }}.',
    ],
  ];
  return checks.filter(([broken]) => broken).map(([, key, cause]) => ({ path: ['types', type.name, key], cause }));
}

function exampleFaults(type: Type, entry: TypeEntry, sources: Sources): CatalogFault[] {
  const content = { user: SAMPLE_USER, data: entry.example };
  const explain = ({ missing, cause }: TemplateFault): string => {
    if (!missing) return `${cause}.`;
    if (/^(unsubscribe|preferences)_url$/.test(missing)) return `uses ${missing}, which is not supported yet.`;
    const lacking = missing.startsWith('data.') ? `the example of ${type.name} lacks` : 'templates cannot see';
    return `uses ${missing}, which ${lacking}.${suggestion(missing, pathsIn(content))}`;
  };
  const faults: CatalogFault[] = [];
  const key = type.dedupKey === undefined ? undefined : renderKey(type.dedupKey, content, 'event_id');
  if (key?.fault) faults.push({ path: ['types', type.name, 'dedupKey'], cause: explain(key.fault) });

  const { fault } = renderMail(type.email, content, 'UTC');
  const source = fault && sources.get(fault.part);
  if (source) {
    const template = typeof source.template === 'string' ? undefined : { file: source.template.file, line: fault.line };
    faults.push({ path: source.path, cause: explain(fault), template });
  }
  return faults;
}

const pathsIn = (value: unknown, prefix = ''): string[] =>
  isObject(value) ? Object.entries(value).flatMap(([key, child]) => [prefix + key, ...pathsIn(child, `${prefix}${key}.`)]) : [];
