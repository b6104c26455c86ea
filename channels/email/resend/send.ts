import type { CallResult, OpenAdapter } from '../../adapter.ts';
import { acceptedAs, namedTags, paused } from '../../adapter.ts';
import type { HttpReply } from '../../http.ts';
import { isSuccess, jsonOf, resultOf } from '../../http.ts';
import { mailOf } from '../mail.ts';

/** Trouble with the account that comes as a 422 or a 429. */
const PAUSES = [
  'daily_quota_exceeded',
  'monthly_quota_exceeded',
  'invalid_from_address',
  'invalid_access',
  'invalid_region',
];

// Tracking is a setting of the domain. A request cannot turn it off.
export const open: OpenAdapter = (_settings, tools) => ({
  async prepare(message) {
    const authorization = `Bearer ${(await tools.secret()).trim()}`;
    const { files, ...mail } = mailOf(message);
    const attachments = files.map((file) => ({
      filename: file.filename,
      content_type: file.contentType,
      content: file.bytes.toString('base64'),
    }));
    const request = {
      ...mail,
      from: message.from,
      to: [message.to],
      reply_to: message.replyTo,
      attachments: attachments.length > 0 ? attachments : undefined,
    };
    return async (tags) => {
      const headers = {
        authorization,
        'content-type': 'application/json',
        'idempotency-key': tags.attempt,
      };
      const body = JSON.stringify({
        ...request,
        tags: Object.entries(namedTags(tags)).map(([name, value]) => ({ name, value })),
      });
      return resultOf(await tools.post('https://api.resend.com/emails', headers, body), read);
    };
  },
});

function read(reply: HttpReply): CallResult | undefined {
  const { id, name, message } = jsonOf(reply);
  if (isSuccess(reply)) return acceptedAs(id);
  const hasErrorName = typeof name === 'string' && /^[a-z_]{1,40}$/.test(name);
  const code = hasErrorName ? name : `Http${reply.status}`;
  // The idempotency key is in use, or was used for another body. So an earlier request arrived.
  if (reply.status === 409) return { kind: 'unknown', code };
  if (reply.status >= 500) return undefined;
  if (/^API key is invalid/.test(String(message))) return paused('invalid_api_key');
  const isAboutSender = /^Invalid `(from|reply_to)` field/.test(String(message));
  return PAUSES.includes(code) || isAboutSender ? paused(code) : undefined;
}
