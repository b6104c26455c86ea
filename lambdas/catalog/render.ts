import type { Content } from '../contract/notification.ts';
import { isObject } from '../contract/problem.ts';
import type { EmailTemplates } from './compiled.ts';
import { isUnsafeNumber, Markup, type Medium, type Rendered, render, type TemplateFault } from './liquid.ts';

const MAX_KEY_LENGTH = 512;

export interface Mail {
  subject: string;
  text?: string;
  html?: string;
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

export function renderMail(
  templates: EmailTemplates,
  content: Content,
  defaultZone: string,
): { mail: Mail; fault?: undefined } | { fault: MailFault } {
  const out: Partial<EmailTemplates> = {};
  for (const [part, medium] of PARTS) {
    const source = templates[part];
    if (source === undefined) continue;
    const scope = part === 'layout' ? { ...content, subject: out.subject, content: new Markup(out.html ?? '') } : content;
    const rendered = render(medium, source, scope, content.user.time_zone ?? defaultZone);
    if (rendered.fault) return { fault: { ...rendered.fault, part } };
    out[part] = rendered.text;
  }
  const subject = (out.subject ?? '').replace(/[\p{Cc}\u2028\u2029]+/gu, ' ').trim();
  return { mail: { subject, text: out.text, html: out.layout ?? out.html } };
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
