// Signs and verifies requests in the Standard Webhooks format.

import { createHmac } from 'node:crypto';
import { sameText } from './same-text.ts';
import { MINUTE, SECOND } from './time.ts';

const TOLERANCE = 5 * MINUTE;
const FEWEST_KEY_BYTES = 24;

type Headers = Record<string, string | undefined>;

const keyOf = (secret: string): Buffer =>
  Buffer.from(secret.trim().replace(/^whsec_/, ''), 'base64');

/**
 * Base64 skips what it cannot read, so a secret such as "-" would be an empty key that anyone could
 * sign with.
 */
export const isUsableSecret = (secret: string): boolean => keyOf(secret).length >= FEWEST_KEY_BYTES;

export function signatureOf(
  secret: string,
  id: string,
  timestamp: string,
  body: Uint8Array,
): string {
  const hmac = createHmac('sha256', keyOf(secret)).update(`${id}.${timestamp}.`).update(body);
  return `v1,${hmac.digest('base64')}`;
}

export function signedHeaders(
  secret: string,
  id: string,
  now: number,
  body: string,
): Record<string, string> {
  const timestamp = `${Math.floor(now / SECOND)}`;
  return {
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': signatureOf(secret, id, timestamp, Buffer.from(body)),
  };
}

/** What is wrong with the headers themselves, whatever the secret. */
export function headerFault(headers: Headers, now: number, prefix = 'webhook'): string | undefined {
  const required = [`${prefix}-id`, `${prefix}-timestamp`, `${prefix}-signature`];
  const missing = required.find((name) => !headers[name]);
  if (missing) return `The ${missing} header is missing`;

  const signedAt = Number(headers[`${prefix}-timestamp`]) * SECOND;
  const isFresh = Math.abs(now - signedAt) <= TOLERANCE;
  if (isFresh) return undefined;
  return `The ${prefix}-timestamp header must be in epoch seconds, and within 5 minutes of now`;
}

// The official library turns the body into text first, so it would not verify the bytes that came.
export function verifyStandardWebhook(
  secret: string,
  headers: Headers,
  body: Uint8Array,
  prefix = 'webhook',
): boolean {
  if (!isUsableSecret(secret)) return false;
  const header = (name: string): string => headers[`${prefix}-${name}`] ?? '';
  const expected = signatureOf(secret, header('id'), header('timestamp'), body);
  const signatures = header('signature').split(' ');
  return signatures.some((given) => sameText(given, expected));
}
