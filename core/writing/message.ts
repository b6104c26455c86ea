// Renders a type's message for one channel and one user.

import { iso } from '../../base/time.ts';
import type { MailEnvelope } from '../../channels/adapter.ts';
import { type Channel, channelSpec, providerSpec } from '../../channels/specs.ts';
import type { Excess, Parts } from '../../channels/templates.ts';
import type { ChannelTemplates, CompiledCatalog, Language, Type } from '../catalog/compiled.ts';
import type { Content, DigestItem } from '../notification/model.ts';
import type { Tenant } from '../people/tenant.ts';
import { type PartFault, renderEnvelope } from './envelope.ts';
import { withUnsubscribeLink } from './footer.ts';
import { closestLanguage } from './language.ts';
import { render } from './liquid.ts';
import { Markup, oneLine } from './print.ts';
import { newDeadline, type Settings } from './settings.ts';
import { senderOf, tenantVariables } from './tenant.ts';

export interface Links {
  /** Only mail with a topic can be unsubscribed from. */
  unsubscribe_url?: string;
  preferences_url?: string;
  /** Null in a message that came by no list. */
  leave_url?: string | null;
}

export type ShownItem = DigestItem & Pick<Links, 'leave_url'>;

/** What a template sees. A digest's `items` are newest first. */
export type Scope = Content & Links & { tenant?: Tenant; items?: ShownItem[]; total?: number };

export interface MessageRequest {
  type: Type;
  channel: Channel;
  scope: Scope;
}

export type RenderedMessage =
  /** Only a mail has an envelope. */
  { parts: Parts; envelope?: MailEnvelope; fault?: undefined } | { fault: PartFault };

/** Mail with a topic always has its links. Other messages do only if a template prints one. */
export function needsLinks(type: Type, channel: Channel): boolean {
  if (channelSpec(channel).isShared) return false;
  if (channel === 'email' && type.topic) return true;
  return Boolean(type.channels[channel]?.printsLink);
}

/** Which of a message's languages a user gets, or nothing if they get the default. */
function languageFor(
  { locale: byDefault }: CompiledCatalog,
  { languages }: ChannelTemplates,
  wanted: string | undefined,
): string | undefined {
  const offered = Object.keys(languages);
  if (!wanted || offered.length === 0) return undefined;
  const closest = closestLanguage(wanted, [...offered, byDefault]);
  return offered.find((language) => language === closest);
}

export function renderMessage(
  catalog: CompiledCatalog,
  { type, channel, scope }: MessageRequest,
  deadline = newDeadline(),
): RenderedMessage {
  const written = type.channels[channel];
  if (!written) return { parts: {} };

  // 1. Pick the language, and the templates for it.
  const chosen = languageFor(catalog, written, scope.user.locale);
  const language = chosen ?? catalog.locale;
  const templates = written.locales[written.languages[chosen ?? ''] ?? ''] ?? written.templates;
  const about = catalog.languages[language] as Language;
  const variables = {
    ...scope,
    tenant: tenantVariables(catalog, scope.tenant),
    items: scope.items?.map(itemVariables),
    locale: language,
    direction: about.direction,
  };
  const timeZone = scope.user.time_zone ?? catalog.timeZone;
  const settings: Settings = {
    medium: 'text',
    // A reset with no link is no use, and its sender must hear of it.
    refusesNull: type.class === 'security',
    library: catalog,
    reader: { language, locale: scope.user.locale, timeZone },
    deadline,
  };

  // 2. Render its parts, and see that they can be carried.
  const rendered = renderParts(templates, channel, variables, settings);
  if (rendered.fault) return rendered;
  const excess = excessIn(rendered.parts, channel, catalog);
  if (excess) return { fault: excess };
  if (channel !== 'email') return rendered;

  // 3. A mail has an envelope too, and perhaps a footer.
  const addressing = {
    from: senderOf(catalog, type, scope.tenant),
    replyTo: type.replyTo,
    thread: type.thread,
    domain: catalog.domain,
    tenant: scope.tenant?.id,
  };
  const addressed = renderEnvelope(addressing, variables, settings);
  if (addressed.fault) return addressed;
  const url = scope.unsubscribe_url;
  const parts = url ? withUnsubscribeLink(rendered.parts, url, about) : rendered.parts;
  return { parts, envelope: addressed.envelope };
}

/** A digest's item, as its templates see it. */
const itemVariables = ({ type, eventId, at, data, leave_url }: ShownItem): object => ({
  type,
  event_id: eventId,
  at: iso(at),
  data,
  leave_url,
});

/** A value cannot make this match, since it is escaped. */
const WHOLE_DOCUMENT = /<!doctype html|<html[\s>]/i;

function renderParts(
  { layout, ...templates }: Parts,
  channel: Channel,
  variables: object,
  settings: Settings,
): RenderedMessage {
  const parts: Parts = {};
  for (const [part, source = ''] of Object.entries(templates)) {
    const medium = part === 'html' ? 'html' : 'text';
    const rendered = render(source, variables, { ...settings, medium });
    if (rendered.fault) return { fault: { ...rendered.fault, part } };
    parts[part] = tidied(rendered.text, part, channel);
  }

  const { subject, html } = parts;
  if (layout === undefined || html === undefined || WHOLE_DOCUMENT.test(html)) return { parts };
  const withContent = { ...variables, subject, content: new Markup(html) };
  const wrapped = render(layout, withContent, { ...settings, medium: 'html' });
  if (wrapped.fault) return { fault: { ...wrapped.fault, part: 'layout' } };
  return { parts: { ...parts, html: wrapped.text } };
}

function tidied(text: string, part: string, channel: Channel): string {
  if (part === 'subject' || part === 'title') return oneLine(text);
  return channelSpec(channel).keepsWhitespace ? text : text.trim();
}

/** Any of the stack's providers for the channel may be the one that has to take it. */
function excessIn(parts: Parts, channel: Channel, catalog: CompiledCatalog): Excess | undefined {
  const providers = (catalog.providers ?? []).map(providerSpec);
  const carriers = [channelSpec(channel), ...providers.filter((one) => one.channel === channel)];
  return carriers.map((carrier) => carrier.excessIn?.(parts)).find(Boolean);
}

/** A digest that outgrows its channel lists fewer items. Its `total` still says how many it has. */
export function renderToFit(catalog: CompiledCatalog, request: MessageRequest): RenderedMessage {
  const { items } = request.scope;
  const withNewest = (count: number): MessageRequest => ({
    ...request,
    scope: { ...request.scope, items: items?.slice(0, count) },
  });
  const deadline = newDeadline();
  for (let count = items?.length ?? 0; count > 1; count--) {
    const rendered = renderMessage(catalog, withNewest(count), deadline);
    if (!rendered.fault) return rendered;
  }
  // Intake rendered each item by itself, so one will do even when more took too long.
  return renderMessage(catalog, withNewest(1));
}
