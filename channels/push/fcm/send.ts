import { MINUTE, SECOND } from '../../../base/time.ts';
import type { Adapter, CallResult, Message, Tools } from '../../adapter.ts';
import type { HttpReply } from '../../http.ts';
import { fieldsIn, resultOf, retryAfter } from '../../http.ts';
import { fieldsOf } from '../../receipt-fields.ts';
import { secretFields } from '../../secret-fields.ts';
import { handlingOf } from '../handling.ts';
import { googleToken } from './google-token.ts';
import type { Registration } from './spec.ts';

function requestOf(message: Message<Registration>): object {
  const { notification, device } = message;
  const { title, body, url } = message.parts;
  const { ttl, topic, urgency } = handlingOf(message);
  return {
    token: device.token,
    notification: { title, body },
    data: { url, notification_id: notification.id },
    android: {
      collapse_key: topic,
      ttl: `${ttl}s`,
      priority: urgency.toUpperCase(),
      notification: { tag: topic },
    },
    apns: {
      headers: {
        'apns-collapse-id': topic,
        'apns-expiration': `${Math.floor(Date.now() / SECOND) + ttl}`,
        'apns-priority': urgency === 'high' ? '10' : '5',
      },
    },
    webpush: {
      headers: { Topic: topic, TTL: `${ttl}`, Urgency: urgency },
      // FCM refuses the whole message for any other link, such as an app's own scheme.
      fcm_options: url?.startsWith('https://') ? { link: url } : undefined,
    },
  };
}

function read(reply: HttpReply): CallResult | undefined {
  const { name, error } = fieldsIn(reply);
  if (reply.status === 200 && typeof name === 'string')
    return { kind: 'accepted', providerMessageId: name };
  const { details, message } = fieldsOf(error);
  const entries = [details].flat().map(fieldsOf);
  const code = entries.find(({ errorCode }) => errorCode)?.errorCode;
  switch (code) {
    case 'UNREGISTERED':
      return { kind: 'rejected', code, blocks: 'hard_bounce' };
    case 'INVALID_ARGUMENT': {
      // Google's own example of a bad token names no field, and says so only in its text.
      const aboutToken =
        entries
          .flatMap((entry) => entry.fieldViolations)
          .some((violation) => fieldsOf(violation).field === 'message.token') ||
        /not a valid FCM registration token/i.test(String(message));
      return { kind: 'rejected', code, blocks: aboutToken ? 'hard_bounce' : undefined };
    }
    // The token is another project's. If the fault is our secret, blocking would lose every device.
    case 'SENDER_ID_MISMATCH':
      return { kind: 'rejected', code };
    case 'THIRD_PARTY_AUTH_ERROR':
      return { kind: 'retry', code, obstacle: 'provider_paused' };
    case 'QUOTA_EXCEEDED':
      return { kind: 'retry', code, obstacle: 'throttled', after: retryAfter(reply) ?? MINUTE };
    default:
      return undefined;
  }
}

export function open(_settings: object, tools: Tools): Adapter<Registration> {
  const token = googleToken(tools.post);
  return {
    async prepare(message) {
      const account = secretFields(
        await tools.secret(),
        'project_id',
        'client_email',
        'private_key',
      );
      const url = `https://fcm.googleapis.com/v1/projects/${encodeURIComponent(account.project_id)}/messages:send`;
      const headers = {
        authorization: `Bearer ${await token.get(account)}`,
        'content-type': 'application/json',
      };
      const body = JSON.stringify({ message: requestOf(message) });
      return async () => {
        const result = resultOf(await tools.post(url, headers, body), read);
        if (result.kind === 'retry' && result.code === 'Http401') token.forget();
        return result;
      };
    },
  };
}
