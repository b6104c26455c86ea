// What the stand-ins for email providers have in common.
import type { HttpRequest } from '../aws/protocol.ts';
import type { Json } from '../template.ts';

export type Fate = 'delivered' | 'bounced' | 'complained';

/** What becomes of a mail, and how many milliseconds later. The addresses are those of SES's simulator, whoever sends. */
export function fatesOf(address: string): [number, Fate][] {
  const [, box] =
    /^(bounce|complaint)(?:\+[^@]*)?@simulator\.amazonses\.com$/.exec(address.toLowerCase()) ?? [];
  if (box === 'bounce') return [[1000, 'bounced']];
  const delivered: [number, Fate] = [1000, 'delivered'];
  return box ? [delivered, [3000, 'complained']] : [delivered];
}

/** The address in `a@b.c` or `Name <a@b.c>`. */
export function addressOf(mailbox: unknown): string | undefined {
  if (typeof mailbox !== 'string') return undefined;
  const address = /^[^\r\n]*<([^<>]*)>$/.exec(mailbox)?.[1] ?? mailbox;
  return /^[^\s@<>,]+@[^\s@<>,]+\.\w[\w-]+$/.test(address) ? address : undefined;
}

export function jsonOf({ headers, body }: HttpRequest): Json {
  try {
    const json = JSON.parse(body.toString());
    return headers['content-type']?.startsWith('application/json') && json?.constructor === Object
      ? json
      : undefined;
  } catch {
    return undefined;
  }
}

export const isBase64 = (text: unknown): boolean =>
  typeof text === 'string' &&
  text !== '' &&
  Buffer.from(text, 'base64').toString('base64') === text;

export const JSON_TYPE = { 'content-type': 'application/json' };

export const MEGABYTE = 1024 * 1024;
