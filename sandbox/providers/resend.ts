// https://resend.com/docs/api-reference/emails/send-email
import { createHash, createHmac } from 'node:crypto';
import { type HttpReply, jsonReply } from '../aws/protocol.ts';
import type { Json } from '../template.ts';
import { addressOf, fatesOf, isBase64, JSON_TYPE, jsonOf, MEGABYTE } from './mail.ts';
import type { Host, StandIn } from './stand-in.ts';

const KEY_LIFE = 24 * 60 * 60 * 1000;

const error = (
  statusCode: number,
  name: string,
  message: string,
  headers?: Record<string, string>,
): HttpReply => jsonReply(statusCode, { statusCode, name, message }, headers);

function faultIn(mail: Json): [number, string, string] | undefined {
  if (!mail) return [400, 'validation_error', 'The body must be JSON'];
  const missing = ['from', 'to', 'subject', mail.html ? 'html' : 'text'].find(
    (field) => !mail[field],
  );
  if (missing) return [422, 'missing_required_field', `Missing \`${missing}\` field`];
  const wrong = ['from', 'to', 'reply_to'].find(
    (field) => ![mail[field] ?? []].flat().every(addressOf),
  );
  if (wrong) return [422, 'validation_error', `Invalid \`${wrong}\` field`];
  if (/[\r\n]/.test(mail.subject))
    return [422, 'validation_error', 'The subject may not hold a line break'];
  if (
    !(mail.tags ?? []).every(({ name, value }: Json) =>
      [name, value].every((text) => /^[\w-]{1,256}$/.test(text ?? '')),
    )
  )
    return [
      422,
      'validation_error',
      'Tags may only hold ASCII letters, numbers, underscores and dashes',
    ];
  if (!(mail.attachments ?? []).every((file: Json) => isBase64(file.content)))
    return [422, 'invalid_attachment', 'An attachment must have content'];
  return undefined;
}

function send(mail: Json, host: Host): string {
  const [id, to] = [host.random.uuid(), addressOf([mail.to].flat()[0]) ?? ''];
  const { from, subject, text, html, headers = {} } = mail;
  const tags = Object.fromEntries((mail.tags ?? []).map(({ name, value }: Json) => [name, value]));
  const attachments = mail.attachments?.map(({ filename, content_type, content }: Json) => ({
    filename,
    content_type,
    base64: content,
  }));
  host.accept({
    channel: 'email',
    to,
    from,
    reply_to: mail.reply_to,
    subject,
    text,
    html,
    headers,
    tags,
    attachments,
    message_id: id,
  });
  const data = {
    created_at: new Date(host.now).toISOString(),
    email_id: id,
    from,
    to: [to],
    subject,
    tags,
  };
  for (const [delay, fate] of fatesOf(to)) {
    const bounce =
      fate === 'bounced'
        ? { type: 'Permanent', subType: 'General', message: 'No such mailbox' }
        : undefined;
    const body = JSON.stringify({
      type: `email.${fate}`,
      created_at: new Date(host.now + delay).toISOString(),
      data: { ...data, bounce },
    });
    const reportId = `msg_${host.random.bytes(14).toString('hex')}`;
    host.report(delay, () => {
      const timestamp = `${Math.floor(host.now / 1000)}`;
      const key = Buffer.from(host.signingKey.slice('whsec_'.length), 'base64');
      const signature = createHmac('sha256', key)
        .update(`${reportId}.${timestamp}.${body}`)
        .digest('base64');
      return {
        body,
        headers: {
          ...JSON_TYPE,
          'svix-id': reportId,
          'svix-timestamp': timestamp,
          'svix-signature': `v1,${signature}`,
        },
      };
    });
  }
  return id;
}

export const resend: StandIn = {
  serves: (url) => url.host === 'api.resend.com',
  answer(url, request, host) {
    const refuse = (status: number, name: string, why: string): HttpReply =>
      host.refuse(why, error(status, name, why));
    const { authorization, 'idempotency-key': key } = request.headers;
    if (request.method !== 'POST' || url.pathname !== '/emails')
      return refuse(404, 'not_found', 'No such endpoint');
    if (!authorization) return refuse(401, 'missing_api_key', 'Missing API Key');
    if (authorization !== `Bearer ${host.secret}`)
      return refuse(401, 'validation_error', 'API key is invalid');
    if (key === '' || (key && key.length > 256))
      return refuse(400, 'invalid_idempotency_key', 'A key has 1 to 256 characters');
    if (request.body.length > 40 * MEGABYTE)
      return refuse(422, 'validation_error', 'An email may be at most 40 MB');
    const mail = jsonOf(request);
    const fault = faultIn(mail);
    if (fault) return refuse(...fault);

    const digest = createHash('sha256').update(request.body).digest('hex');
    const first = host.memory.get(`resend:${key}`) as
      | { id: string; digest: string; at: number }
      | undefined;
    if (first && host.now - first.at < KEY_LIFE)
      return first.digest === digest
        ? jsonReply(200, { id: first.id })
        : error(
            409,
            'invalid_idempotent_request',
            'This idempotency key was used with a different payload',
          );
    const id = send(mail, host);
    if (key) host.memory.set(`resend:${key}`, { id, digest, at: host.now });
    return jsonReply(200, { id });
  },
  faults: {
    throttle: error(429, 'rate_limit_exceeded', 'Too many requests', { 'retry-after': '1' }),
    paused: error(429, 'daily_quota_exceeded', 'The daily email quota is used up'),
    reject: error(422, 'validation_error', 'Invalid `to` field'),
  },
  newSecret: (random) => `re_${random.bytes(16).toString('hex')}`,
  newFeedKeys(random) {
    const secret = `whsec_${random.bytes(24).toString('base64')}`;
    return { signingKey: secret, secret };
  },
};
