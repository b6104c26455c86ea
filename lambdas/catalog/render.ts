import type { Content, DigestItem } from '../contract/notification.ts';
import { isObject } from '../contract/problem.ts';
import { iso } from '../contract/time.ts';
import { type EmailTemplates, inLocale, type Type } from './compiled.ts';
import { isUnsafeNumber, Markup, type Medium, type Rendered, render, type TemplateFault } from './liquid.ts';

export const MAX_KEY_LENGTH = 512;

/** A type's templates that make keys rather than text. */
export const KEYS = ['dedupKey', 'cancelKey', 'groupBy'] as const;

export interface Mail {
  subject: string;
  text?: string;
  html?: string;
  unsubscribeUrl?: string;
}

export type MailFault = TemplateFault & { part: keyof EmailTemplates };

const PARTS: [keyof EmailTemplates, Medium][] = [
  ['subject', 'text'],
  ['text', 'text'],
  ['html', 'html'],
  ['layout', 'html'],
];

/** Stands in for profile fields when a template is checked, since a profile is read only at send time. */
export const SAMPLE_USER = {
  user_id: '42',
  email: 'user@example.com',
  phone: '+12025550100',
  name: 'Name',
  time_zone: 'UTC',
  locale: 'en',
};

export interface Links {
  /** Only mail with a topic can be unsubscribed from. */
  unsubscribe_url?: string;
  preferences_url?: string;
}

/** What a template sees. A digest's `items` are newest first. */
export type Scope = Content & Links & { items?: DigestItem[]; total?: number };

/** The scope in which a template is tried before it is sent. A digest is tried with `content` as its one item. */
export const sampleScope = (type: Type, itemType: string, content: Content): Scope => ({
  ...content,
  ...(type.when !== undefined && { items: [{ ...content, type: itemType, eventId: 'event_id', at: 0 }], total: 1 }),
  unsubscribe_url: type.topic && 'https://example.com/u/token',
  preferences_url: 'https://example.com/p/token',
});

export const needsLinks = (type: Type): boolean =>
  type.topic !== undefined || JSON.stringify([type.email, type.locales]).includes('preferences_url');

export function renderMail(
  type: Type,
  scope: Scope,
  defaultZone: string,
): { mail: Mail; fault?: undefined } | { fault: MailFault } {
  const [locale, templates = type.email] = inLocale(type.locales, scope.user.locale) ?? [];
  const items = scope.items?.map((item) => ({ type: item.type, event_id: item.eventId, at: iso(item.at), data: item.data }));
  const out: Partial<EmailTemplates> = {};
  for (const [part, medium] of PARTS) {
    const source = templates?.[part];
    if (source === undefined) continue;
    const inLayout = part === 'layout' && { subject: out.subject, content: new Markup(out.html ?? '') };
    const rendered = render(medium, source, { ...scope, items, ...inLayout }, scope.user.time_zone ?? defaultZone, locale);
    if (rendered.fault) return { fault: { ...rendered.fault, part } };
    out[part] = rendered.text;
  }
  const subject = (out.subject ?? '').replace(/[\p{Cc}\u2028\u2029]+/gu, ' ').trim();
  const mail = { subject, text: out.text, html: out.layout ?? out.html };
  return { mail: scope.unsubscribe_url ? withUnsubscribeLink(mail, scope.unsubscribe_url, scope.user.locale) : mail };
}

/** Adds the link to each part whose template did not print it. */
function withUnsubscribeLink({ subject, text, html }: Mail, url: string, locale?: string): Mail {
  const word = inLocale({ ko: '수신 거부' }, locale)?.[1] ?? 'Unsubscribe';
  const footer = `<p style="font-size: 13px; text-align: center"><a href="${url}">${word}</a></p>`;
  return {
    subject,
    text: text === undefined || text.includes(url) ? text : `${text.trimEnd()}\n\n${word}: ${url}\n`,
    html: html === undefined || html.includes(url) ? html : html.replace(/<\/body>|$/i, (end) => footer + end),
    unsubscribeUrl: url,
  };
}

/** Leaves out the values that would merge different notifications, so that no filter can hide one. */
function keyValues(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(keyValues);
  if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, keyValues(child)]));
  return value === null || isUnsafeNumber(value) || (typeof value === 'string' && value.trim() === '') ? undefined : value;
}

export function renderKey(source: string, content: Content, eventId: string): Rendered {
  const key = render('key', source, keyValues({ ...content, event_id: eventId }) as object, 'UTC');
  if (key.fault?.missing)
    return { fault: { ...key.fault, cause: `${key.fault.cause}, null, empty or an unsafely large number` } };
  if (key.fault || (key.text.trim() !== '' && key.text.length <= MAX_KEY_LENGTH)) return key;
  return { fault: { line: 1, cause: `must come to between 1 and ${MAX_KEY_LENGTH} characters` } };
}
