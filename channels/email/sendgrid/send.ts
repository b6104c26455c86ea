import { parseMailbox } from '../../../base/address.ts';
import type { CallResult } from '../../../core/notification/model.ts';
import type { Reply } from '../../../lambdas/runtime/post.ts';
import { namedTags, type Provider, type Tools } from '../../adapter.ts';
import { fieldsIn, outcomeOf } from '../../http.ts';
import type { SettingsOf } from '../../providers.ts';
import { acceptedAs, mailOf, paused } from '../mail.ts';

const HOSTS = { us: 'api.sendgrid.com', eu: 'api.eu.sendgrid.com' };

/** Each of these, if the account has it on, would rewrite links or add to the text. */
const NO_TRACKING = {
  click_tracking: { enable: false, enable_text: false },
  open_tracking: { enable: false },
  subscription_tracking: { enable: false },
  ganalytics: { enable: false },
};

export const sendgrid = (settings: SettingsOf<'sendgrid'>, tools: Tools): Provider => ({
  async prepare(outgoing) {
    const key = (await tools.secret(settings.secret)).trim();
    const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
    const mail = mailOf(outgoing);
    const attachments = mail.files.map((file) => ({
      filename: file.filename,
      type: file.contentType,
      content: file.bytes.toString('base64'),
    }));
    const message = {
      personalizations: [{ to: [{ email: outgoing.to }] }],
      from: personOf(outgoing.from),
      reply_to: outgoing.replyTo ? personOf(outgoing.replyTo) : undefined,
      subject: mail.subject,
      content: [
        { type: 'text/plain', value: mail.text },
        { type: 'text/html', value: mail.html },
      ].filter(({ value }) => value),
      headers: outgoing.unsubscribeUrl ? mail.headers : undefined,
      attachments: attachments.length > 0 ? attachments : undefined,
      tracking_settings: NO_TRACKING,
    };
    return async (tags) => {
      const body = JSON.stringify({ ...message, custom_args: namedTags(tags) });
      return outcomeOf(
        await tools.post(`https://${HOSTS[settings.region]}/v3/mail/send`, headers, body),
        read,
      );
    };
  },
});

/** SendGrid takes the name apart from the address, and encodes it itself. */
function personOf(header: string): { email: string; name?: string } {
  const { name = '', address = header } = parseMailbox(header) ?? {};
  const decoded = name.replace(/=\?UTF-8\?B\?([\w+/=]*)\?=(?: (?==\?))?/gi, (_, word) =>
    Buffer.from(word, 'base64').toString(),
  );
  return { email: address, name: decoded || undefined };
}

function read(reply: Reply): CallResult | undefined {
  if (reply.status === 202) return acceptedAs(reply.headers['x-message-id']);
  const aboutSender = [fieldsIn(reply).errors]
    .flat()
    .some((error) => /^(from|reply_to)\b/.test(Object(error).field));
  return reply.status === 400 && aboutSender ? paused('InvalidSender') : undefined;
}
