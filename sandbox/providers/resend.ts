// https://resend.com/docs/api-reference/emails/send-email
import { createHash, createHmac } from 'node:crypto';
import { DAY, iso, SECOND } from '../../base/time.ts';
import { type HttpReply, jsonReply } from '../aws/protocol.ts';
import type { Json } from '../template.ts';
import { addressOf, eventsFor, isBase64, JSON_TYPE, jsonOf, MEGABYTE } from './mail.ts';
import type { Host, Report, StandIn } from './stand-in.ts';

const IDEMPOTENCY_KEY_LIFE = DAY;

const HARD_BOUNCE = { type: 'Permanent', subType: 'General', message: 'No such mailbox' };

/** The first request that had an idempotency key. */
interface FirstUse {
  id: string;
  digest: string;
  at: number;
}

const error = (
  statusCode: number,
  name: string,
  message: string,
  headers?: Record<string, string>,
): HttpReply => jsonReply(statusCode, { statusCode, name, message }, headers);

const isTag = ({ name, value }: Json): boolean =>
  [name, value].every((text) => /^[\w-]{1,256}$/.test(text ?? ''));

/** A field may hold no address, one, or a list. */
const areAddresses = (field: Json): boolean => [field ?? []].flat().every(addressOf);

function faultIn(mail: Json): [status: number, name: string, message: string] | undefined {
  if (!mail) return [400, 'validation_error', 'The body must be JSON'];
  const required = ['from', 'to', 'subject', mail.html ? 'html' : 'text'];
  const missing = required.find((field) => !mail[field]);
  if (missing) return [422, 'missing_required_field', `Missing \`${missing}\` field`];
  const wrong = ['from', 'to', 'reply_to'].find((field) => !areAddresses(mail[field]));
  if (wrong) return [422, 'validation_error', `Invalid \`${wrong}\` field`];
  if (/[\r\n]/.test(mail.subject)) {
    return [422, 'validation_error', 'The subject may not hold a line break'];
  }
  if (!(mail.tags ?? []).every(isTag)) {
    const message = 'Tags may only hold ASCII letters, numbers, underscores and dashes';
    return [422, 'validation_error', message];
  }
  if (!(mail.attachments ?? []).every((file: Json) => isBase64(file.content))) {
    return [422, 'invalid_attachment', 'An attachment must have content'];
  }
  return undefined;
}

function signedReport(id: string, body: string, host: Host): Report {
  const timestamp = `${Math.floor(host.now / SECOND)}`;
  const key = Buffer.from(host.signingKey.slice('whsec_'.length), 'base64');
  const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
  const signed = {
    'svix-id': id,
    'svix-timestamp': timestamp,
    'svix-signature': `v1,${signature}`,
  };
  return { body, headers: { ...JSON_TYPE, ...signed } };
}

/** Gives the mail's id. */
function accept(mail: Json, host: Host): string {
  const id = host.random.uuid();
  const to = addressOf([mail.to].flat()[0]) ?? '';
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
  const data = { created_at: iso(host.now), email_id: id, from, to: [to], subject, tags };
  for (const { delay, kind } of eventsFor(to)) {
    const body = JSON.stringify({
      type: `email.${kind}`,
      created_at: iso(host.now + delay),
      data: { ...data, bounce: kind === 'bounced' ? HARD_BOUNCE : undefined },
    });
    const reportId = `msg_${host.random.bytes(14).toString('hex')}`;
    host.report(delay, () => signedReport(reportId, body, host));
  }
  return id;
}

/** A repeat under the same idempotency key gets the first reply, and sends nothing. */
function acceptOnce(mail: Json, body: Buffer, key: string | undefined, host: Host): HttpReply {
  const digest = createHash('sha256').update(body).digest('hex');
  const first = host.memory.get(`resend:${key}`) as FirstUse | undefined;
  if (first && host.now - first.at < IDEMPOTENCY_KEY_LIFE) {
    if (first.digest === digest) return jsonReply(200, { id: first.id });
    const message = 'This idempotency key was used with a different payload';
    return error(409, 'invalid_idempotent_request', message);
  }
  const id = accept(mail, host);
  if (key) host.memory.set(`resend:${key}`, { id, digest, at: host.now });
  return jsonReply(200, { id });
}

export const resend: StandIn = {
  serves: (url) => url.host === 'api.resend.com',
  answer(url, request, host) {
    const refuse = (status: number, name: string, why: string): HttpReply =>
      host.refuse(why, error(status, name, why));
    const { authorization, 'idempotency-key': key } = request.headers;
    if (request.method !== 'POST' || url.pathname !== '/emails') {
      return refuse(404, 'not_found', 'No such endpoint');
    }
    if (!authorization) return refuse(401, 'missing_api_key', 'Missing API Key');
    if (authorization !== `Bearer ${host.secret}`) {
      return refuse(401, 'validation_error', 'API key is invalid');
    }
    if (key === '' || (key && key.length > 256)) {
      return refuse(400, 'invalid_idempotency_key', 'A key has 1 to 256 characters');
    }
    if (request.body.length > 40 * MEGABYTE) {
      return refuse(422, 'validation_error', 'An email may be at most 40 MB');
    }
    const mail = jsonOf(request);
    const fault = faultIn(mail);
    if (fault) return refuse(...fault);
    return acceptOnce(mail, request.body, key, host);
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
