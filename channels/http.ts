import { objectIn } from '../base/problem.ts';
import { SECOND } from '../base/time.ts';
import type { CallResult } from '../core/notification/model.ts';
import type { Answer, Reply } from '../lambdas/runtime/post.ts';

/** The reply's JSON object, or an empty one. */
export const fieldsIn = ({ body }: Reply): Record<string, unknown> => objectIn(body);

/** `Retry-After`, which is seconds or a date, in milliseconds. */
export function retryAfter({ headers }: Reply): number | undefined {
  const text = headers['retry-after']?.trim() ?? '';
  const wait = /^\d+$/.test(text) ? Number(text) * SECOND : Date.parse(text) - Date.now();
  return wait > 0 ? wait : undefined;
}

/**
 * `read` judges the replies that are particular to a provider, its successes among them. The rest go by their status:
 * only a 4xx says that the message was not taken.
 */
export function outcomeOf(
  answer: Answer,
  read: (reply: Reply) => CallResult | undefined,
): CallResult {
  if ('error' in answer)
    return { kind: answer.connected ? 'unknown' : 'retry', code: answer.error };
  const { status } = answer;
  const code = `Http${status}`;
  const own = read(answer);
  if (own) return own;
  if (status === 429)
    return { kind: 'retry', code, obstacle: 'throttled', after: retryAfter(answer) };
  if ([401, 402, 403, 404].includes(status) || (status >= 300 && status < 400))
    return { kind: 'retry', code, obstacle: 'provider_paused' };
  return { kind: status >= 400 && status < 500 && status !== 408 ? 'rejected' : 'unknown', code };
}
