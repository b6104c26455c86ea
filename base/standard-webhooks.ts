import { createHmac } from 'node:crypto';
import { sameText } from './same-text.ts';
import { MINUTE } from './time.ts';

const TOLERANCE = 5 * MINUTE;
const SHORTEST_KEY = 24;

type Headers = Record<string, string | undefined>;

const keyOf = (secret: string): Buffer =>
  Buffer.from(secret.trim().replace(/^whsec_/, ''), 'base64');

/** Base64 skips what it cannot read, so a secret such as "-" would be an empty key that anyone could sign with. */
export const isUsableSecret = (secret: string): boolean => keyOf(secret).length >= SHORTEST_KEY;

export const signatureOf = (
  secret: string,
  id: string,
  timestamp: string,
  body: Uint8Array,
): string =>
  `v1,${createHmac('sha256', keyOf(secret)).update(`${id}.${timestamp}.`).update(body).digest('base64')}`;

export function signedHeaders(
  secret: string,
  id: string,
  now: number,
  body: string,
): Record<string, string> {
  const timestamp = `${Math.floor(now / 1000)}`;
  return {
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': signatureOf(secret, id, timestamp, Buffer.from(body)),
  };
}

/** What is wrong with the headers themselves, whatever the secret. */
export function headerFault(headers: Headers, now: number, prefix = 'webhook'): string | undefined {
  const missing = [`${prefix}-id`, `${prefix}-timestamp`, `${prefix}-signature`].find(
    (name) => !headers[name],
  );
  if (missing) return `The ${missing} header is missing`;
  const fresh = Math.abs(now - Number(headers[`${prefix}-timestamp`]) * 1000) <= TOLERANCE;
  return fresh
    ? undefined
    : `The ${prefix}-timestamp header must be in epoch seconds, and within 5 minutes of now`;
}

// The official library turns the body into text first, so it would not verify the bytes that came.
export function verifyStandardWebhook(
  secret: string,
  headers: Headers,
  body: Uint8Array,
  prefix = 'webhook',
): boolean {
  const expected = signatureOf(
    secret,
    headers[`${prefix}-id`] ?? '',
    headers[`${prefix}-timestamp`] ?? '',
    body,
  );
  return (
    isUsableSecret(secret) &&
    (headers[`${prefix}-signature`] ?? '').split(' ').some((given) => sameText(given, expected))
  );
}
