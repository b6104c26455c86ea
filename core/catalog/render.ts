import { isObject } from '../../base/problem.ts';
import { iso } from '../../base/time.ts';
import type { Channel } from '../../channels/specs.ts';
import { channelSpec } from '../../channels/specs.ts';
import type { Parts } from '../../channels/templates.ts';
import type { Content, DigestItem } from '../notification/model.ts';
import { inLocale, type Type } from './compiled.ts';
import { isUnsafeNumber, Markup, type Rendered, render, type TemplateFault } from './liquid.ts';

export const MAX_KEY_LENGTH = 512;

/** A type's templates that make keys rather than text. */
export const KEYS = ['dedupKey', 'cancelKey', 'groupBy'] as const;

export type PartFault = TemplateFault & { part: string };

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

/** Mail with a topic always has its links. Any other message has them only if a template prints one. */
export function needsLinks(type: Type, channel: Channel): boolean {
  if (channelSpec(channel).isShared) return false;
  if (channel === 'email' && type.topic) return true;
  return /(preferences|unsubscribe)_url/.test(JSON.stringify(type.channels[channel] ?? ''));
}

const oneLine = (text: string): string => text.replace(/[\p{Cc}\u2028\u2029]+/gu, ' ').trim();

type RenderedMessage = { parts: Parts; fault?: undefined } | { fault: PartFault };

/** A layout comes last among the parts, since it wraps the others. */
export function renderMessage(
  type: Type,
  channel: Channel,
  scope: Scope,
  defaultZone: string,
): RenderedMessage {
  const sending = type.channels[channel];
  const [locale, templates = sending?.templates] =
    inLocale(sending?.locales ?? {}, scope.user.locale) ?? [];
  const items = scope.items?.map((item) => ({
    type: item.type,
    event_id: item.eventId,
    at: iso(item.at),
    data: item.data,
  }));
  // A reset with no link is no use, and its sender must hear of it.
  const [plain, html] =
    type.class === 'security'
      ? (['strictText', 'strictHtml'] as const)
      : (['text', 'html'] as const);
  const parts: Parts = {};
  for (const [part, source = ''] of Object.entries(templates ?? {})) {
    const inLayout = part === 'layout' && {
      subject: parts.subject,
      content: new Markup(parts.html ?? ''),
    };
    const medium = inLayout || part === 'html' ? html : plain;
    const rendered = render(
      medium,
      source,
      { ...scope, items, ...inLayout },
      scope.user.time_zone ?? defaultZone,
      locale,
    );
    if (rendered.fault) return { fault: { ...rendered.fault, part } };
    const text = channelSpec(channel).keepsWhitespace ? rendered.text : rendered.text.trim();
    parts[inLayout ? 'html' : part] = part === 'subject' || part === 'title' ? oneLine(text) : text;
  }
  const excess = sending && channelSpec(channel).excessIn?.(parts);
  if (excess) return { fault: { ...excess, line: 1 } };
  return {
    parts:
      channel === 'email' && scope.unsubscribe_url
        ? withUnsubscribeLink(parts, scope.unsubscribe_url, scope.user.locale)
        : parts,
  };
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
  return {
    subject,
    text:
      text === undefined || text.includes(url) ? text : `${text.trimEnd()}\n\n${word}: ${url}\n`,
    html:
      html === undefined || html.includes(url)
        ? html
        : html.replace(/<\/body>|$/i, (end) => footer + end),
  };
}

/** Leaves out the values that would merge different notifications, so that no filter can hide one. */
function keyValues(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(keyValues);
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, keyValues(child)]));
  return value === null ||
    isUnsafeNumber(value) ||
    (typeof value === 'string' && value.trim() === '')
    ? undefined
    : value;
}

export function renderKey(source: string, content: Content, eventId: string): Rendered {
  const key = render('key', source, keyValues({ ...content, event_id: eventId }) as object, 'UTC');
  if (key.fault?.missing)
    return {
      fault: { ...key.fault, cause: `${key.fault.cause}, null, empty or an unsafely large number` },
    };
  if (key.fault || (key.text.trim() !== '' && key.text.length <= MAX_KEY_LENGTH)) return key;
  return { fault: { line: 1, cause: `must come to between 1 and ${MAX_KEY_LENGTH} characters` } };
}
