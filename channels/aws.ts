// For the adapters that call AWS. No such call has an idempotency token, so none may be retried by
// the SDK: a retry after a timeout could send twice.

import { SECOND } from '../base/time.ts';
import type { CallResult } from './adapter.ts';
import { CALL_DEADLINE } from './adapter.ts';
import { isRefusal } from './http.ts';

export type SdkError = Error & { code?: string; $metadata?: { httpStatusCode?: number } };

/**
 * Gives a function that makes each call's options, and first drops the client's connections if
 * they have been idle. One may have died unseen while Lambda was frozen, and a reset on it would
 * leave in doubt a message that never left.
 */
export function callOptionsFor(client: { destroy(): void }): () => { abortSignal: AbortSignal } {
  let lastCallAt = Date.now();
  return () => {
    const isIdle = Date.now() - lastCallAt > CALL_DEADLINE + SECOND;
    if (isIdle) client.destroy();
    lastCallAt = Date.now();
    return { abortSignal: AbortSignal.timeout(CALL_DEADLINE) };
  };
}

const NEVER_CONNECTED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN'];

/**
 * The result of a call that AWS did not clearly refuse: a reset, a timeout, a 5xx or a cut-off 200.
 * Gives nothing for a 4xx, which is the adapter's to judge.
 */
export function resultIfUnanswered({ name, code, $metadata }: SdkError): CallResult | undefined {
  if (code && NEVER_CONNECTED.includes(code)) return { kind: 'retry', code };
  const status = $metadata?.httpStatusCode ?? 0;
  return isRefusal(status) ? undefined : { kind: 'unknown', code: code ?? name };
}
