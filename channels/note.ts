// A title, a body and a link: the shape of an inbox item and of a push message.

import * as v from 'valibot';
import { described } from '../base/shape.ts';
import type { Excess, Parts } from './templates.ts';
import { Template, tooLong } from './templates.ts';

export const Note = v.strictObject({
  title: described('One line, as a template', Template),
  body: described('Plain text', v.optional(Template)),
  url: described('Where it leads: http, https, or a path', v.optional(Template)),
});

interface NoteLimits {
  channel: string;
  bytes: number;
  /** Takes a scheme with its colon, or '' for a link that cannot be read. */
  allowsScheme(scheme: string): boolean;
}

/** Browsers ignore tabs and line breaks in a scheme, and so does the URL parser. */
function schemeOf(link: string): string {
  const anyPage = 'https://example.com';
  return URL.canParse(link, anyPage) ? new URL(link, anyPage).protocol : '';
}

export function excessInNote(parts: Parts, limits: NoteLimits): Excess | undefined {
  if (!parts.title) return { part: 'title', cause: 'comes to nothing' };
  if (parts.url && !limits.allowsScheme(schemeOf(parts.url))) {
    return { part: 'url', cause: 'must come to an http or https address, or a path' };
  }
  const bytes = Buffer.byteLength(JSON.stringify(parts));
  if (bytes <= limits.bytes) return undefined;
  return tooLong(parts, `${bytes} bytes`, `${limits.channel} holds ${limits.bytes}`);
}
