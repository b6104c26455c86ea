import type { CallResult } from '../../../core/notification/model.ts';
import type { Reply } from '../../../lambdas/runtime/post.ts';
import { namedTags, type Provider, type Tools } from '../../adapter.ts';
import { fieldsIn, outcomeOf } from '../../http.ts';
import type { SettingsOf } from '../../providers.ts';
import { acceptedAs, mailOf, paused } from '../mail.ts';

/** Trouble with the account that comes as a 422 or a 429. */
const PAUSES = [
  'daily_quota_exceeded',
  'monthly_quota_exceeded',
  'invalid_from_address',
  'invalid_access',
  'invalid_region',
];

// Tracking is a setting of the domain. A request cannot turn it off.
export const resend = (settings: SettingsOf<'resend'>, tools: Tools): Provider => ({
  async prepare(outgoing) {
    const authorization = `Bearer ${(await tools.secret(settings.secret)).trim()}`;
    const { files, ...mail } = mailOf(outgoing);
    const attachments = files.map((file) => ({
      filename: file.filename,
      content_type: file.contentType,
      content: file.bytes.toString('base64'),
    }));
    const message = {
      ...mail,
      from: outgoing.from,
      to: [outgoing.to],
      reply_to: outgoing.replyTo,
      attachments: attachments.length > 0 ? attachments : undefined,
    };
    return async (tags) => {
      const headers = {
        authorization,
        'content-type': 'application/json',
        'idempotency-key': tags.attempt,
      };
      const body = JSON.stringify({
        ...message,
        tags: Object.entries(namedTags(tags)).map(([name, value]) => ({ name, value })),
      });
      return outcomeOf(await tools.post('https://api.resend.com/emails', headers, body), read);
    };
  },
});

function read(reply: Reply): CallResult | undefined {
  const { id, name, message } = fieldsIn(reply);
  if (reply.status >= 200 && reply.status < 300) return acceptedAs(id);
  const code =
    typeof name === 'string' && /^[a-z_]{1,40}$/.test(name) ? name : `Http${reply.status}`;
  // The key is in use, or was used for another body. Either way an earlier request arrived.
  if (reply.status === 409) return { kind: 'unknown', code };
  if (reply.status >= 500) return undefined;
  if (/^API key is invalid/.test(String(message))) return paused('invalid_api_key');
  return PAUSES.includes(code) || /^Invalid `(from|reply_to)` field/.test(String(message))
    ? paused(code)
    : undefined;
}
