import { randomBytes } from 'node:crypto';
import type { CallResult } from '../../../core/notification/model.ts';
import type { Reply } from '../../../lambdas/runtime/post.ts';
import { type Attachment, namedTags, type Provider, type Tools } from '../../adapter.ts';
import { fieldsIn, outcomeOf } from '../../http.ts';
import type { SettingsOf } from '../../providers.ts';
import { acceptedAs, mailOf, paused } from '../mail.ts';

const HOSTS = { us: 'api.mailgun.net', eu: 'api.eu.mailgun.net' };

/** As in `%recipient.name%` and `%unsubscribe_url%`. None starts with two hex digits, so no percent-encoded link is touched. */
const PLACEHOLDER = /%(?=recipient[%._]|(?:tag_|mailing_list_)?unsubscribe_\w{1,10}%)/gi;

/** Mailgun has no error codes, and gives some trouble with the account as a 400. */
const ABOUT_ACCOUNT =
  /^'?from'? parameter|^Domain \S+ is not allowed to send|^Sandbox subdomains|^Free accounts/i;

export const mailgun = (settings: SettingsOf<'mailgun'>, tools: Tools): Provider => ({
  async prepare(outgoing) {
    const url = `https://${HOSTS[settings.region]}/v3/${encodeURIComponent(settings.domain)}/messages`;
    const key = (await tools.secret(settings.secret)).trim();
    // Drawn after the text is known, so the text cannot hold it.
    const boundary = randomBytes(16).toString('hex');
    const headers = {
      authorization: `Basic ${Buffer.from(`api:${key}`).toString('base64')}`,
      'content-type': `multipart/form-data; boundary=${boundary}`,
    };
    const { subject, text, html, files, headers: own } = mailOf(outgoing, PLACEHOLDER);
    const noTracking = { tracking: 'no', 'tracking-clicks': 'no', 'tracking-opens': 'no' };
    const message = [
      ...fieldParts(boundary, '', { from: outgoing.from, to: outgoing.to, subject, text, html }),
      ...fieldParts(boundary, 'h:', { ...own, 'Reply-To': outgoing.replyTo }),
      ...fieldParts(boundary, 'o:', {
        ...noTracking,
        testmode: outgoing.isProbe ? 'yes' : undefined,
      }),
      ...files.flatMap((file) => filePart(boundary, file)),
    ];
    return async (tags) => {
      const body = Buffer.concat([
        ...message,
        ...fieldParts(boundary, 'v:', namedTags(tags)),
        Buffer.from(`--${boundary}--\r\n`),
      ]);
      return outcomeOf(await tools.post(url, headers, body), read);
    };
  },
});

const opening = (boundary: string, name: string): string =>
  `--${boundary}\r\nContent-Disposition: form-data; name="${name}"`;

const fieldParts = (
  boundary: string,
  prefix: string,
  fields: Record<string, string | undefined>,
): Buffer[] =>
  Object.entries(fields).flatMap(([name, value]) =>
    value ? [Buffer.from(`${opening(boundary, prefix + name)}\r\n\r\n${value}\r\n`)] : [],
  );

const filePart = (boundary: string, { filename, contentType, bytes }: Attachment): Buffer[] => [
  Buffer.from(
    `${opening(boundary, 'attachment')}; filename="${filename}"\r\nContent-Type: ${contentType}\r\n\r\n`,
  ),
  bytes,
  Buffer.from('\r\n'),
];

function read(reply: Reply): CallResult | undefined {
  const { id, message } = fieldsIn(reply);
  // Its events give the id without the angle brackets.
  if (reply.status === 200) return acceptedAs(typeof id === 'string' && id.replace(/^<|>$/g, ''));
  return reply.status === 400 && ABOUT_ACCOUNT.test(String(message))
    ? paused('SenderNotAllowed')
    : undefined;
}
