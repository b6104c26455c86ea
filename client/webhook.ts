import { headerFault, verifyStandardWebhook } from '../base/standard-webhooks.ts';

export class WebhookError extends Error {
  override readonly name = 'WebhookError';
}

/** As a plain object with lower-case names. A repeated header's values are joined by spaces. */
function normalize(
  headers: Headers | Record<string, string | string[] | undefined>,
): Record<string, string> {
  const entries = Symbol.iterator in headers ? [...(headers as Headers)] : Object.entries(headers);
  return Object.fromEntries(
    entries.map(([name, value]) => [name.toLowerCase(), [value].flat().join(' ')]),
  );
}

/**
 * Gives a webhook's JSON if Postroom signed it within five minutes, and otherwise throws. `body` is
 * the raw bytes or text.
 */
export function verifyWebhook<Body = Record<string, unknown>>(
  secret: string,
  headers: Headers | Record<string, string | string[] | undefined>,
  body: string | Uint8Array,
): Body {
  if (typeof body !== 'string' && !ArrayBuffer.isView(body)) {
    throw new WebhookError(
      'The body must be raw. Once it has been parsed as JSON, its signature cannot be checked',
    );
  }
  const plainHeaders = normalize(headers);
  const bytes = Buffer.from(body);
  const fault = headerFault(plainHeaders, Date.now());
  if (fault) throw new WebhookError(fault);
  if (!verifyStandardWebhook(secret, plainHeaders, bytes)) {
    throw new WebhookError('The signature does not match the body');
  }
  return JSON.parse(bytes.toString());
}
