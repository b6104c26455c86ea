import { createHmac, randomBytes } from 'node:crypto';
import { iso } from '../../../base/time.ts';
import type { CallResult, OpenAdapter } from '../../adapter.ts';
import { namedTags, paused } from '../../adapter.ts';
import type { HttpReply } from '../../http.ts';
import { jsonOf, resultOf } from '../../http.ts';
import { fieldsOf } from '../../receipt-fields.ts';
import { secretFields } from '../../secret-fields.ts';
import { partsOfMap } from '../../templates.ts';
import type { SolapiSettings } from './spec.ts';

const SEND_URL = 'https://api.solapi.com/messages/v4/send-many/detail';

/** An unknown or blocked account, no balance, an unknown Kakao channel, an unregistered sender. */
const PAUSES = ['1020', '2063', '1030', '2230', '1041', '1062', '2062'];
const SERVER_ERRORS = ['1024', '2024'];

/** Solapi takes each signature once. */
function authorization({ apiKey, apiSecret }: Record<'apiKey' | 'apiSecret', string>): string {
  const date = iso(Date.now());
  const salt = randomBytes(16).toString('hex');
  const signature = createHmac('sha256', apiSecret).update(`${date}${salt}`).digest('hex');
  return `HMAC-SHA256 apiKey=${apiKey}, date=${date}, salt=${salt}, signature=${signature}`;
}

/** Each list in a reply has one entry at most, since a call sends one message. */
const firstOf = (list: unknown): Record<string, unknown> => fieldsOf([list].flat()[0]);

/** A reply of 200 is not yet a success: it may list the message as failed. */
function read(reply: HttpReply): CallResult | undefined {
  const { failedMessageList, messageList, errorCode } = jsonOf(reply);
  if (errorCode === 'NotEnoughBalance') return paused(errorCode);
  if (reply.status !== 200) return undefined;

  const failure = String(firstOf(failedMessageList).statusCode);
  const hasFailed = /^\d{4}$/.test(failure);
  if (hasFailed) {
    const code = `Solapi${failure}`;
    if (PAUSES.includes(failure)) return paused(code);
    return { kind: SERVER_ERRORS.includes(failure) ? 'retry' : 'rejected', code };
  }
  const { messageId } = firstOf(messageList);
  if (typeof messageId !== 'string') return undefined;
  return { kind: 'accepted', providerMessageId: messageId };
}

export const open: OpenAdapter<SolapiSettings> = (settings, tools) => ({
  async prepare({ to, parts }) {
    const keys = secretFields(await tools.secret(), 'apiKey', 'apiSecret');
    const variables = Object.fromEntries(
      Object.entries(partsOfMap(parts, 'variables')).map(([name, text]) => [`#{${name}}`, text]),
    );
    return async (tags) => {
      const message = {
        type: 'ATA',
        to: to.replace(/^\+82/, '0'),
        kakaoOptions: {
          pfId: settings.pfId,
          templateId: parts.templateId,
          variables,
          // Solapi's own fallback to SMS would bypass the user's preferences and opt-outs.
          disableSms: true,
        },
        customFields: namedTags(tags),
      };
      const headers = { authorization: authorization(keys), 'content-type': 'application/json' };
      const body = JSON.stringify({ messages: [message], showMessageList: true });
      return resultOf(await tools.post(SEND_URL, headers, body), read);
    };
  },
});
