import { MINUTE, SECOND } from '../../../base/time.ts';
import type { Adapter, CallResult, Message, Tools } from '../../adapter.ts';
import { paused } from '../../adapter.ts';
import type { HttpReply } from '../../http.ts';
import { jsonOf, resultOf, retryAfter } from '../../http.ts';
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
  const { name, error } = jsonOf(reply);
  if (reply.status === 200 && typeof name === 'string') {
    return { kind: 'accepted', providerMessageId: name };
  }
  const { details, message } = fieldsOf(error);
  const entries = [details].flat().map(fieldsOf);
  const code = entries.find(({ errorCode }) => errorCode)?.errorCode;
  switch (code) {
    case 'UNREGISTERED':
      return { kind: 'rejected', code, blocks: 'hard_bounce' };
    case 'INVALID_ARGUMENT': {
      const blocks = blamesToken(entries, message) ? 'hard_bounce' : undefined;
      return { kind: 'rejected', code, blocks };
    }
    // The token is another project's. If the fault is our secret, blocking would lose every device.
    case 'SENDER_ID_MISMATCH':
      return { kind: 'rejected', code };
    case 'THIRD_PARTY_AUTH_ERROR':
      return paused(code);
    case 'QUOTA_EXCEEDED':
      return { kind: 'retry', code, obstacle: 'throttled', after: retryAfter(reply) ?? MINUTE };
    default:
      return undefined;
  }
}

function blamesToken(details: Record<string, unknown>[], message: unknown): boolean {
  const violations = details.flatMap((entry) => entry.fieldViolations).map(fieldsOf);
  if (violations.some(({ field }) => field === 'message.token')) return true;
  // Google's own example of a bad token names no field, and says so only in its text.
  return /not a valid FCM registration token/i.test(String(message));
}

export function open(_settings: object, tools: Tools): Adapter<Registration> {
  const accessToken = googleToken(tools.post);
  return {
    async prepare(message) {
      const secret = await tools.secret();
      const account = secretFields(secret, 'project_id', 'client_email', 'private_key');
      const project = encodeURIComponent(account.project_id);
      const url = `https://fcm.googleapis.com/v1/projects/${project}/messages:send`;
      const headers = {
        authorization: `Bearer ${await accessToken.get(account)}`,
        'content-type': 'application/json',
      };
      const body = JSON.stringify({ message: requestOf(message) });
      return async () => {
        const result = resultOf(await tools.post(url, headers, body), read);
        if (result.kind === 'retry' && result.code === 'Http401') accessToken.forget();
        return result;
      };
    },
  };
}
