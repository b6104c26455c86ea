import { signedHeaders } from '../../../base/standard-webhooks.ts';
import { iso } from '../../../base/time.ts';
import type { CallResult } from '../../../core/notification/model.ts';
import { fault } from '../../../lambdas/runtime/log.ts';
import { type Answer, NOT_PUBLIC } from '../../../lambdas/runtime/post.ts';
import { type Provider, partsIn, type Tools } from '../../adapter.ts';
import { retryAfter } from '../../http.ts';

/** A receiver knows a repeat by its id, so a call that may have arrived is simply made again. */
function outcomeOf(answer: Answer, id: string): CallResult {
  if ('error' in answer)
    return { kind: answer.error === NOT_PUBLIC ? 'rejected' : 'retry', code: answer.error };
  const { status } = answer;
  const code = `Http${status}`;
  if (status >= 200 && status < 300) return { kind: 'accepted', providerMessageId: id };
  if (status >= 500 || status === 429) return { kind: 'retry', code, after: retryAfter(answer) };
  return { kind: 'rejected', code, blocks: status === 410 ? 'hard_bounce' : undefined };
}

export const webhook = ({ post }: Tools): Provider => ({
  async prepare({ notification, device, parts }) {
    if (device?.kind !== 'webhook') throw fault('NotAWebhook');
    // An outcome brings its whole body, and its own id.
    const id = (parts.json && notification.eventId) || notification.id;
    const { type, happenedAt, userId } = notification;
    const body =
      parts.json ??
      JSON.stringify({
        event_id: id,
        event_type: type,
        timestamp: iso(happenedAt),
        user_id: userId,
        data: partsIn(parts, 'data'),
      });
    return async () =>
      outcomeOf(
        await post(
          device.url,
          {
            'content-type': 'application/json',
            ...signedHeaders(device.secret, id, Date.now(), body),
          },
          body,
        ),
        id,
      );
  },
});
