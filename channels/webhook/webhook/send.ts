import { signedHeaders } from '../../../base/standard-webhooks.ts';
import { iso } from '../../../base/time.ts';
import type { CallResult, Message, OpenAdapter } from '../../adapter.ts';
import { acceptedAs } from '../../adapter.ts';
import type { HttpFailure, HttpReply } from '../../http.ts';
import { isSuccess, NOT_PUBLIC, retryAfter } from '../../http.ts';
import { partsOfMap } from '../../templates.ts';
import type { Endpoint } from './spec.ts';

export const open: OpenAdapter<object, Endpoint> = (_settings, tools) => ({
  async prepare(message) {
    const { url, secret } = message.device;
    const { id, body } = payloadOf(message);
    return async () => {
      const headers = {
        'content-type': 'application/json',
        ...signedHeaders(secret, id, Date.now(), body),
      };
      return read(await tools.post(url, headers, body), id);
    };
  },
});

function payloadOf({ notification, parts }: Message): { id: string; body: string } {
  // An outcome brings its whole body, and its own id.
  if (parts.json !== undefined) {
    return { id: notification.eventId ?? notification.id, body: parts.json };
  }
  const body = JSON.stringify({
    event_id: notification.id,
    event_type: notification.type,
    timestamp: iso(notification.happenedAt),
    user_id: notification.userId,
    tenant: notification.tenant,
    data: partsOfMap(parts, 'data'),
  });
  return { id: notification.id, body };
}

/** A receiver knows a repeat by its id, so a call that may have arrived is simply made again. */
function read(reply: HttpReply | HttpFailure, id: string): CallResult {
  if ('error' in reply) {
    return { kind: reply.error === NOT_PUBLIC ? 'rejected' : 'retry', code: reply.error };
  }
  if (isSuccess(reply)) return acceptedAs(id);
  const { status } = reply;
  const code = `Http${status}`;
  if (status >= 500 || status === 429) return { kind: 'retry', code, after: retryAfter(reply) };
  return { kind: 'rejected', code, blocks: status === 410 ? 'hard_bounce' : undefined };
}
