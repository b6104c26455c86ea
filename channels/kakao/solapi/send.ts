import { createHmac, randomBytes } from 'node:crypto';
import { iso } from '../../../base/time.ts';
import type { CallResult, OpenAdapter } from '../../adapter.ts';
import { namedTags } from '../../adapter.ts';
import type { HttpReply } from '../../http.ts';
import { fieldsIn, resultOf } from '../../http.ts';
import { fieldsOf } from '../../receipt-fields.ts';
import { secretFields } from '../../secret-fields.ts';
import { partsOfMap } from '../../templates.ts';
import type { SolapiSettings } from './spec.ts';

const SEND_URL = 'https://api.solapi.com/messages/v4/send-many/detail';

/** An unknown or blocked account, no balance, an unknown Kakao channel, or an unregistered sender. */
const PAUSES = ['1020', '2063', '1030', '2230', '1041', '1062', '2062'];
const SERVER_ERRORS = ['1024', '2024'];

/** Solapi takes each signature once. */
function authorization({ apiKey, apiSecret }: Record<'apiKey' | 'apiSecret', string>): string {
  const [date, salt] = [iso(Date.now()), randomBytes(16).toString('hex')];
  const signature = createHmac('sha256', apiSecret).update(`${date}${salt}`).digest('hex');
  return `HMAC-SHA256 apiKey=${apiKey}, date=${date}, salt=${salt}, signature=${signature}`;
}

/** A message that was not taken is listed in a reply of 200. */
function read(reply: HttpReply): CallResult | undefined {
  const { failedMessageList, messageList, errorCode } = fieldsIn(reply);
  if (errorCode === 'NotEnoughBalance')
    return { kind: 'retry', code: errorCode, obstacle: 'provider_paused' };
  if (reply.status !== 200) return undefined;
  const status = String(fieldsOf([failedMessageList].flat()[0]).statusCode);
  const code = `Solapi${status}`;
  if (PAUSES.includes(status)) return { kind: 'retry', code, obstacle: 'provider_paused' };
  if (/^\d{4}$/.test(status))
    return { kind: SERVER_ERRORS.includes(status) ? 'retry' : 'rejected', code };
  const { messageId } = fieldsOf([messageList].flat()[0]);
  return typeof messageId === 'string'
    ? { kind: 'accepted', providerMessageId: messageId }
    : undefined;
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
        // Solapi's own SMS would pass by the user's preferences and opt-outs.
        kakaoOptions: {
          pfId: settings.pfId,
          templateId: parts.templateId,
          variables,
          disableSms: true,
        },
        customFields: namedTags(tags),
      };
      const headers = { authorization: authorization(keys), 'content-type': 'application/json' };
      return resultOf(
        await tools.post(
          SEND_URL,
          headers,
          JSON.stringify({ messages: [message], showMessageList: true }),
        ),
        read,
      );
    };
  },
});
