import type { CallResult, Message, OpenAdapter, Tags } from '../../adapter.ts';
import { acceptedAs, namedTags, paused } from '../../adapter.ts';
import type { HttpReply } from '../../http.ts';
import { jsonOf, resultOf } from '../../http.ts';
import { mailOf } from '../mail.ts';
import type { MailgunSettings } from './spec.ts';

const HOSTS = { us: 'api.mailgun.net', eu: 'api.eu.mailgun.net' };

/**
 * As in `%recipient.name%` and `%unsubscribe_url%`. None starts with two hex digits, so no
 * percent-encoded link is touched.
 */
const PLACEHOLDER = /%(?=recipient[%._]|(?:tag_|mailing_list_)?unsubscribe_\w{1,10}%)/gi;

/** Mailgun has no error codes, and gives some trouble with the account as a 400. */
const ABOUT_ACCOUNT =
  /^'?from'? parameter|^Domain \S+ is not allowed to send|^Sandbox subdomains|^Free accounts/i;

const NO_TRACKING = { tracking: 'no', 'tracking-clicks': 'no', 'tracking-opens': 'no' };

export const open: OpenAdapter<MailgunSettings> = (settings, tools) => ({
  async prepare(message) {
    const domain = encodeURIComponent(settings.domain);
    const url = `https://${HOSTS[settings.region]}/v3/${domain}/messages`;
    const key = (await tools.secret()).trim();
    const authorization = `Basic ${Buffer.from(`api:${key}`).toString('base64')}`;
    return async (tags) => {
      // A Response turns the form into bytes, and names the boundary that it chose.
      const encoded = new Response(formOf(message, tags));
      const headers = { authorization, 'content-type': `${encoded.headers.get('content-type')}` };
      const body = Buffer.from(await encoded.arrayBuffer());
      return resultOf(await tools.post(url, headers, body), read);
    };
  },
});

function formOf(message: Message, tags: Tags): FormData {
  const { subject, text, html, files, headers } = mailOf(message, PLACEHOLDER);
  const form = new FormData();
  const addFields = (prefix: string, fields: Record<string, string | undefined>): void => {
    for (const [name, value] of Object.entries(fields)) {
      if (value) form.append(prefix + name, value);
    }
  };
  addFields('', { from: message.from, to: message.to, subject, text, html });
  addFields('h:', { ...headers, 'Reply-To': message.replyTo });
  addFields('o:', { ...NO_TRACKING, testmode: message.isProbe ? 'yes' : undefined });
  addFields('v:', namedTags(tags));
  for (const { filename, contentType, bytes } of files) {
    form.append('attachment', new Blob([new Uint8Array(bytes)], { type: contentType }), filename);
  }
  return form;
}

function read(reply: HttpReply): CallResult | undefined {
  const { id, message } = jsonOf(reply);
  // Its events give the id without the angle brackets.
  if (reply.status === 200) return acceptedAs(typeof id === 'string' && id.replace(/^<|>$/g, ''));
  if (reply.status === 400 && ABOUT_ACCOUNT.test(String(message))) {
    return paused('SenderNotAllowed');
  }
  return undefined;
}
