// Reads an entry's templates, and tries each with its examples.
import type { Data } from '../contract/event.ts';
import { isObject } from '../contract/problem.ts';
import type { EmailTemplates, Type } from './compiled.ts';
import type { CatalogFault, Path } from './fault.ts';
import { type TemplateFault, variablesIn } from './liquid.ts';
import { suggestion } from './plan.ts';
import { KEYS, type MailFault, renderKey, renderMail, SAMPLE_USER, type Scope, sampleScope } from './render.ts';
import type { Entry, Template } from './schema.ts';

/** Gives a template file's text, or throws an error whose message says why not. */
export type ReadTemplate = (file: string) => string;

/** Where each part of a mail is written. The locale is empty for the entry's own `channels`. */
export type Sources = Map<string, Map<keyof EmailTemplates, { path: Path; template: Template }>>;

export function sourcesOf(path: Path, entry: Entry, defaultLayout: Template | undefined): Sources {
  const layout = entry.layout ?? defaultLayout;
  const sources: Sources = new Map();
  for (const [locale, channels] of Object.entries({ '': entry.channels, ...entry.locales })) {
    if (!channels) continue;
    const parts = new Map();
    const within = locale ? ['locales', locale] : ['channels'];
    for (const [part, template] of Object.entries(channels.email))
      parts.set(part, { path: [...path, ...within, 'email', part], template });
    if (layout && channels.email.html !== undefined)
      parts.set('layout', { path: entry.layout ? [...path, 'layout'] : ['layout'], template: layout });
    sources.set(locale, parts);
  }
  return sources;
}

export function readTemplates(
  sources: Sources,
  readTemplate: ReadTemplate,
  faults: CatalogFault[],
): Record<string, EmailTemplates> {
  const mails: Record<string, EmailTemplates> = {};
  for (const [locale, parts] of sources) {
    const mail: EmailTemplates = { subject: '' };
    mails[locale] = mail;
    for (const [part, { path, template }] of parts) {
      try {
        const text = typeof template === 'string' ? template : readTemplate(template.file);
        if (typeof template === 'string' && /^[\w./-]+\.(html?|txt|liquid)$/.test(text))
          throw new Error(`looks like a path. Write { file: ${text} }.`);
        if (text.trim() === '') throw new Error('is empty.');
        if (part === 'layout' && !/\{\{-?\s*content\b/.test(text))
          throw new Error('never prints {{ content }}, so the mail would have no body.');
        mail[part] = text;
      } catch (error) {
        faults.push({ path, cause: (error as Error).message });
      }
    }
  }
  return mails;
}

/** `example` is that of the type `owner`: the type itself, or one that goes into this digest. */
export function exampleFaults(type: Type, path: Path, sources: Sources, owner: Type, example: Data): CatalogFault[] {
  const content = { user: SAMPLE_USER, data: example, group: owner.groupBy && 'group' };
  const explain = ({ missing, cause }: TemplateFault): string => {
    if (!missing) return `${cause}.`;
    if (missing === 'unsubscribe_url') return `uses ${missing}, which only mail with a topic has.`;
    const lacking = /(^|\.)data\./.test(missing) ? `the example of ${owner.name} lacks` : 'templates cannot see';
    const known = pathsIn({ ...content, item: content });
    return `uses ${missing}, which ${lacking}.${suggestion(missing, known) || suggestion(`data.${missing}`, known)}`;
  };

  const faults: CatalogFault[] = [];
  for (const part of KEYS) {
    const key = type[part] === undefined ? undefined : renderKey(type[part], content, 'event_id');
    if (key?.fault) faults.push({ path: [...path, part], cause: explain(key.fault) });
  }
  for (const [locale, parts] of sources) {
    const scope = sampleScope(type, owner.name, { ...content, user: { ...SAMPLE_USER, locale } });
    const fault = renderMail(type, scope, 'UTC').fault ?? strangerIn(type.locales[locale] ?? type.email, scope);
    const source = fault && parts.get(fault.part);
    if (!source) continue;
    const template = typeof source.template === 'string' ? undefined : { file: source.template.file, line: fault.line };
    faults.push({ path: source.path, cause: explain(fault), template });
  }
  return faults;
}

/** A name that no event could supply, in a branch that the example did not take. */
function strangerIn(mail: EmailTemplates | undefined, scope: Scope): MailFault | undefined {
  const roots = [...Object.keys(scope), 'content', 'subject'];
  for (const [part, source] of Object.entries(mail ?? {}) as [keyof EmailTemplates, string][]) {
    const missing = variablesIn(source).find((path) => {
      const [root = '', field] = path.split(/[.[]/);
      return !roots.includes(root) || (root === 'user' && field !== undefined && !Object.hasOwn(SAMPLE_USER, field));
    });
    if (missing)
      return { part, missing, cause: '', line: source.slice(0, Math.max(0, source.indexOf(missing))).split('\n').length };
  }
  return undefined;
}

const pathsIn = (value: unknown, prefix = ''): string[] =>
  isObject(value) ? Object.entries(value).flatMap(([key, child]) => [prefix + key, ...pathsIn(child, `${prefix}${key}.`)]) : [];
