import type { CallResult, OpenAdapter } from '../../adapter.ts';
import { acceptedAs, namedTags, paused } from '../../adapter.ts';
import type { HttpReply } from '../../http.ts';
import { jsonOf, resultOf } from '../../http.ts';
import { mailOf } from '../mail.ts';
import type { PostmarkSettings } from './spec.ts';

/** As in `{{{ pm:unsubscribe }}}`. */
const PLACEHOLDER = /\{\{\s*pm(?=:)/gi;

const MAINTENANCE = 100;
const INVALID_EMAIL = 300;
/**
 * The codes that blame the mail: bad JSON twice, an inactive recipient, a forbidden attachment. The
 * rest blame the account.
 */
const REFUSALS = [INVALID_EMAIL, 402, 403, 406, 411];
/** An INVALID_EMAIL with this text is about the sender, and so blames the account too. */
const ABOUT_SENDER = /^(Invalid|Error parsing) '(From|ReplyTo)'/;

export const open: OpenAdapter<PostmarkSettings> = (settings, tools) => ({
  async prepare(message) {
    const token = (await tools.secret()).trim();
    const headers = {
      'x-postmark-server-token': token,
      accept: 'application/json',
      'content-type': 'application/json',
    };
    const mail = mailOf(message, PLACEHOLDER);
    const request = {
      From: message.from,
      To: message.to,
      ReplyTo: message.replyTo,
      Subject: mail.subject,
      TextBody: mail.text,
      HtmlBody: mail.html,
      Headers: Object.entries(mail.headers).map(([Name, Value]) => ({ Name, Value })),
      Attachments: mail.files.map((file) => ({
        Name: file.filename,
        ContentType: file.contentType,
        Content: file.bytes.toString('base64'),
      })),
      MessageStream: message.isBulk ? settings.streams.bulk : settings.streams.transactional,
      TrackOpens: false,
      TrackLinks: 'None',
    };
    return async (tags) => {
      const body = JSON.stringify({ ...request, Metadata: namedTags(tags) });
      return resultOf(await tools.post('https://api.postmarkapp.com/email', headers, body), read);
    };
  },
});

function read(reply: HttpReply): CallResult | undefined {
  const { ErrorCode, Message, MessageID } = jsonOf(reply);
  if (reply.status === 200 && !ErrorCode) return acceptedAs(MessageID);
  if (typeof ErrorCode !== 'number') return undefined;
  const code = `Postmark${ErrorCode}`;
  if (ErrorCode === MAINTENANCE) return paused(code);
  if (reply.status !== 422) return undefined;
  if (ErrorCode === 429) return { kind: 'retry', code, obstacle: 'throttled' };
  if (ErrorCode === INVALID_EMAIL && ABOUT_SENDER.test(String(Message))) return paused(code);
  return REFUSALS.includes(ErrorCode) ? { kind: 'rejected', code } : paused(code);
}
