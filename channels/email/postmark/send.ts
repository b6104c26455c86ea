import { isBulk } from '../../../core/notification/classes.ts';
import type { CallResult } from '../../../core/notification/model.ts';
import type { Reply } from '../../../lambdas/runtime/post.ts';
import { namedTags, type Provider, type Tools } from '../../adapter.ts';
import { fieldsIn, outcomeOf } from '../../http.ts';
import type { SettingsOf } from '../../providers.ts';
import { acceptedAs, mailOf, paused } from '../mail.ts';

/** As in `{{{ pm:unsubscribe }}}`. */
const PLACEHOLDER = /\{\{\s*pm(?=:)/gi;

const MAINTENANCE = 100;
const INVALID_EMAIL = 300;
/** The codes that blame the mail: bad JSON twice, an inactive recipient, a forbidden attachment. The rest blame the account. */
const REFUSALS = [INVALID_EMAIL, 402, 403, 406, 411];

export const postmark = (settings: SettingsOf<'postmark'>, tools: Tools): Provider => ({
  async prepare(outgoing) {
    const token = (await tools.secret(settings.secret)).trim();
    const headers = {
      'x-postmark-server-token': token,
      accept: 'application/json',
      'content-type': 'application/json',
    };
    const mail = mailOf(outgoing, PLACEHOLDER);
    const message = {
      From: outgoing.from,
      To: outgoing.to,
      ReplyTo: outgoing.replyTo,
      Subject: mail.subject,
      TextBody: mail.text,
      HtmlBody: mail.html,
      Headers: Object.entries(mail.headers).map(([Name, Value]) => ({ Name, Value })),
      Attachments: mail.files.map((file) => ({
        Name: file.filename,
        ContentType: file.contentType,
        Content: file.bytes.toString('base64'),
      })),
      MessageStream: isBulk(outgoing.notification.class)
        ? settings.streams.bulk
        : settings.streams.transactional,
      TrackOpens: false,
      TrackLinks: 'None',
    };
    return async (tags) => {
      const body = JSON.stringify({ ...message, Metadata: namedTags(tags) });
      return outcomeOf(await tools.post('https://api.postmarkapp.com/email', headers, body), read);
    };
  },
});

function read(reply: Reply): CallResult | undefined {
  const { ErrorCode, Message, MessageID } = fieldsIn(reply);
  if (reply.status === 200 && !ErrorCode) return acceptedAs(MessageID);
  if (typeof ErrorCode !== 'number') return undefined;
  const code = `Postmark${ErrorCode}`;
  if (ErrorCode === MAINTENANCE) return paused(code);
  if (reply.status !== 422) return undefined;
  if (ErrorCode === 429) return { kind: 'retry', code, obstacle: 'throttled' };
  const aboutSender =
    ErrorCode === INVALID_EMAIL &&
    /^(Invalid|Error parsing) '(From|ReplyTo)'/.test(String(Message));
  return REFUSALS.includes(ErrorCode) && !aboutSender ? { kind: 'rejected', code } : paused(code);
}
