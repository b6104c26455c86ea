// What the AWS clients that send to people have in common. None has an idempotency token, so none may retry by itself.

import { SECOND } from '../base/time.ts';
import type { CallResult } from '../core/notification/model.ts';

export const SEND_DEADLINE = 8 * SECOND;

export type SdkError = Error & { code?: string; $metadata?: { httpStatusCode?: number } };

/**
 * Gives each call's options. A connection may have died unseen while Lambda was frozen, and a reset on it would make
 * a message that never left look unknown, so idle ones are dropped first.
 */
export function callOptions(client: { destroy(): void }): () => { abortSignal: AbortSignal } {
  let lastCallAt = Date.now();
  return () => {
    if (Date.now() - lastCallAt > SEND_DEADLINE + SECOND) client.destroy();
    lastCallAt = Date.now();
    return { abortSignal: AbortSignal.timeout(SEND_DEADLINE) };
  };
}

const NEVER_CONNECTED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN'];

/** Nothing for a 4xx, which alone says that the message was not taken. A reset, a timeout, a 5xx or a cut-off 200 does not. */
export function unanswered({ name, code, $metadata }: SdkError): CallResult | undefined {
  const status = $metadata?.httpStatusCode ?? 0;
  if (code && NEVER_CONNECTED.includes(code)) return { kind: 'retry', code };
  return status < 400 || status >= 500 || status === 408
    ? { kind: 'unknown', code: code ?? name }
    : undefined;
}
