// What the stand-ins for email providers have in common.
import type { HttpRequest } from '../aws/protocol.ts';
import type { Json } from '../template.ts';

export type MailEvent = 'delivered' | 'bounced' | 'complained';

const SIMULATOR_ADDRESS = /^(bounce|complaint)(?:\+[^@]*)?@simulator\.amazonses\.com$/;

/**
 * What becomes of a mail, and how many milliseconds later. With every provider, the addresses of
 * SES's mailbox simulator bounce or complain.
 */
export function eventsFor(address: string): { delay: number; kind: MailEvent }[] {
  const [, simulated] = SIMULATOR_ADDRESS.exec(address.toLowerCase()) ?? [];
  if (simulated === 'bounce') return [{ delay: 1000, kind: 'bounced' }];
  const delivered = { delay: 1000, kind: 'delivered' } as const;
  if (simulated === 'complaint') return [delivered, { delay: 3000, kind: 'complained' }];
  return [delivered];
}

/** The address in `a@b.c` or `Name <a@b.c>`. */
export function addressOf(mailbox: unknown): string | undefined {
  if (typeof mailbox !== 'string') return undefined;
  const address = /^[^\r\n]*<([^<>]*)>$/.exec(mailbox)?.[1] ?? mailbox;
  return /^[^\s@<>,]+@[^\s@<>,]+\.\w[\w-]+$/.test(address) ? address : undefined;
}

/** The body, if it is a JSON object and its content type says so. */
export function jsonOf({ headers, body }: HttpRequest): Json {
  if (!headers['content-type']?.startsWith('application/json')) return undefined;
  try {
    const json = JSON.parse(body.toString());
    return json?.constructor === Object ? json : undefined;
  } catch {
    return undefined;
  }
}

export const basicAuthorization = (user: string, password: string): string =>
  `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;

export const isBase64 = (text: unknown): boolean =>
  typeof text === 'string' &&
  text !== '' &&
  Buffer.from(text, 'base64').toString('base64') === text;

export const JSON_TYPE = { 'content-type': 'application/json' };

export const MEGABYTE = 1024 * 1024;
