// Renders a type's templates: the parts of a message, and its keys.

import { isObject } from '../../base/problem.ts';
import { iso } from '../../base/time.ts';
import type { Channel } from '../../channels/specs.ts';
import { channelSpec } from '../../channels/specs.ts';
import type { Parts } from '../../channels/templates.ts';
import { inLocale, type Type } from '../catalog/compiled.ts';
import type { Content, DigestItem } from '../notification/model.ts';
import { isUnsafeNumber, Markup, type Rendered, render, type TemplateFault } from './liquid.ts';

export const MAX_KEY_LENGTH = 512;

/** A type's templates that make keys rather than text. */
export const KEYS = ['dedupKey', 'cancelKey', 'groupBy'] as const;

export type PartFault = TemplateFault & { part: string };

/** Stands in for the profile when a template is checked, since that is read only at send time. */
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

/** About as long as a real one, for the channels that are short of room. */
const SAMPLE_TOKEN = 'token'.repeat(70);

export function sampleLinks(type: Type, channel: Channel, token = 'sample'): Links {
  if (channelSpec(channel).isShared) return {};
  return {
    unsubscribe_url: type.topic && `https://example.com/u/${token}`,
    preferences_url: `https://example.com/p/${token}`,
  };
}

/** What a template is tried with before it is sent. A digest gets `content` as its one item. */
export function sampleScope(
  type: Type,
  channel: Channel,
  itemType: string,
  content: Content,
): Scope {
  const scope = { ...content, ...sampleLinks(type, channel, SAMPLE_TOKEN) };
  if (type.when === undefined) return scope;
  return {
    ...scope,
    items: [{ ...content, type: itemType, eventId: 'event_id', at: 0 }],
    total: 1,
  };
}

/** Mail with a topic always has its links. Other messages do only if a template prints one. */
export function needsLinks(type: Type, channel: Channel): boolean {
  if (channelSpec(channel).isShared) return false;
  if (channel === 'email' && type.topic) return true;
  return /(preferences|unsubscribe)_url/.test(JSON.stringify(type.channels[channel] ?? ''));
}

const oneLine = (text: string): string => text.replace(/[\p{Cc}\u2028\u2029]+/gu, ' ').trim();

type RenderedMessage = { parts: Parts; fault?: undefined } | { fault: PartFault };

export function renderMessage(
  type: Type,
  channel: Channel,
  scope: Scope,
  defaultZone: string,
): RenderedMessage {
  const rendered = renderParts(type, channel, scope, defaultZone);
  if (rendered.fault) return rendered;
  const { parts } = rendered;

  const excess = type.channels[channel] && channelSpec(channel).excessIn?.(parts);
  if (excess) return { fault: { ...excess, line: 1 } };

  if (channel !== 'email' || !scope.unsubscribe_url) return { parts };
  return { parts: withUnsubscribeLink(parts, scope.unsubscribe_url, scope.user.locale) };
}

const MEDIA = { text: 'text', html: 'html' } as const;
/** Security mail refuses null: a reset with no link is no use, and its sender must hear of it. */
const SECURITY_MEDIA = { text: 'strictText', html: 'strictHtml' } as const;

function renderParts(
  type: Type,
  channel: Channel,
  scope: Scope,
  defaultZone: string,
): RenderedMessage {
  const { templates: untranslated = {}, locales = {} } = type.channels[channel] ?? {};
  const [locale, templates = untranslated] = inLocale(locales, scope.user.locale) ?? [];
  const timeZone = scope.user.time_zone ?? defaultZone;
  const media = type.class === 'security' ? SECURITY_MEDIA : MEDIA;
  const variables = { ...scope, items: scope.items?.map(itemVariables) };

  const parts: Parts = {};
  for (const [part, source = ''] of Object.entries(templates)) {
    // A layout comes last among the templates. It wraps the HTML, and takes its place.
    const isLayout = part === 'layout';
    const target = isLayout ? 'html' : part;
    const wrapped = isLayout
      ? { subject: parts.subject, content: new Markup(parts.html ?? '') }
      : {};

    const medium = target === 'html' ? media.html : media.text;
    const rendered = render(medium, source, { ...variables, ...wrapped }, timeZone, locale);
    if (rendered.fault) return { fault: { ...rendered.fault, part } };
    parts[target] = tidied(rendered.text, part, channel);
  }
  return { parts };
}

/** A digest's item, as its templates see it. */
const itemVariables = ({ type, eventId, at, data }: DigestItem): object => ({
  type,
  event_id: eventId,
  at: iso(at),
  data,
});

function tidied(text: string, part: string, channel: Channel): string {
  if (part === 'subject' || part === 'title') return oneLine(text);
  return channelSpec(channel).keepsWhitespace ? text : text.trim();
}

/** A digest that outgrows its channel lists fewer items. Its `total` still says how many it has. */
export function renderToFit(
  type: Type,
  channel: Channel,
  scope: Scope,
  defaultZone: string,
): RenderedMessage {
  const rendered = renderMessage(type, channel, scope, defaultZone);
  const { items = [] } = scope;
  if (!rendered.fault || items.length <= 1) return rendered;
  return renderToFit(type, channel, { ...scope, items: items.slice(0, -1) }, defaultZone);
}

/** Adds the link to each part whose template did not print it. */
function withUnsubscribeLink({ subject, text, html }: Parts, url: string, locale?: string): Parts {
  const word = inLocale({ ko: '수신 거부' }, locale)?.[1] ?? 'Unsubscribe';
  const footer = `<p style="font-size: 13px; text-align: center"><a href="${url}">${word}</a></p>`;
  const parts: Parts = { subject, text, html };
  if (text !== undefined && !text.includes(url)) {
    parts.text = `${text.trimEnd()}\n\n${word}: ${url}\n`;
  }
  if (html !== undefined && !html.includes(url)) {
    // Before </body> or, if there is none, at the end.
    parts.html = html.replace(/<\/body>|$/i, (end) => footer + end);
  }
  return parts;
}

/**
 * Null, blank text and an inexact number would each give different notifications the same key. They
 * are taken out, so that they count as missing, and no filter can hide one.
 */
function withoutAmbiguousValues(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutAmbiguousValues);
  if (isObject(value)) {
    const entries = Object.entries(value);
    return Object.fromEntries(entries.map(([key, child]) => [key, withoutAmbiguousValues(child)]));
  }
  const isBlank = typeof value === 'string' && value.trim() === '';
  return value === null || isBlank || isUnsafeNumber(value) ? undefined : value;
}

export function renderKey(source: string, content: Content, eventId: string): Rendered {
  const scope = withoutAmbiguousValues({ ...content, event_id: eventId }) as object;
  const key = render('key', source, scope, 'UTC');
  if (key.fault?.missing) {
    const cause = `${key.fault.cause}, null, empty or an unsafely large number`;
    return { fault: { ...key.fault, cause } };
  }
  if (key.fault) return key;
  if (key.text.trim() === '' || key.text.length > MAX_KEY_LENGTH) {
    return { fault: { line: 1, cause: `must come to between 1 and ${MAX_KEY_LENGTH} characters` } };
  }
  return key;
}
