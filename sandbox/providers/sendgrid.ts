// https://www.twilio.com/docs/sendgrid/api-reference/mail-send
import { createECDH, createPrivateKey, createPublicKey, createSign } from 'node:crypto';
import { SECOND } from '../../base/time.ts';
import { type HttpReply, jsonReply } from '../aws/protocol.ts';
import type { Random } from '../random.ts';
import type { Json } from '../template.ts';
import { addressOf, eventsFor, isBase64, JSON_TYPE, jsonOf, MEGABYTE } from './mail.ts';
import type { Host, Report, StandIn } from './stand-in.ts';

const RESERVED_HEADERS =
  /^(x-sg-e?id|received|dkim-signature|content-type|content-transfer-encoding|to|from|subject|reply-to|b?cc)$/i;

const EVENTS = {
  delivered: { event: 'delivered', response: '250 OK' },
  bounced: {
    event: 'bounce',
    type: 'bounce',
    status: '5.1.1',
    reason: '550 5.1.1 No such mailbox',
  },
  complained: { event: 'spamreport' },
};

const error = (status: number, message: string, field: string | null = null): HttpReply =>
  jsonReply(status, { errors: [{ message, field, help: null }] });

const isPerson = (person: Json): boolean =>
  Boolean(person?.email) && addressOf(person.email) === person.email;

const mailboxOf = ({ name, email }: Json): string => (name ? `${name} <${email}>` : email);

/** The docs allow no semicolon in a type. SendGrid's maintainers name this one exception. */
const isFileType = (type: string): boolean =>
  type === 'text/calendar; method=REQUEST' || !/[;\r\n]/.test(type);

const isFile = ({ content, filename, type = '' }: Json): boolean =>
  isBase64(content) && filename && !/[;\r\n]/.test(filename) && isFileType(type);

/** Plain text, if there is any, must come first. */
const isContent = ({ type, value }: Json, index: number): boolean =>
  type && value && (type !== 'text/plain' || index === 0);

const isHeader = ([name, value]: [string, unknown]): boolean =>
  !RESERVED_HEADERS.test(name) && typeof value === 'string';

/** The first field that breaks a rule. */
function invalidField(mail: Json): string | undefined {
  const { content = [], attachments, custom_args: args = {} } = mail;
  const rules = {
    'personalizations.0.to.0.email': isPerson(mail.personalizations?.[0]?.to?.[0]),
    'from.email': isPerson(mail.from),
    'reply_to.email': !mail.reply_to || isPerson(mail.reply_to),
    subject: mail.subject,
    content: content.length > 0 && content.every(isContent),
    headers: Object.entries(mail.headers ?? {}).every(isHeader),
    attachments: !attachments || (attachments.length > 0 && attachments.every(isFile)),
    custom_args:
      Object.values(args).every((value) => typeof value === 'string') &&
      JSON.stringify(args).length <= 10_000,
  };
  return Object.entries(rules).find(([, holds]) => !holds)?.[0];
}

function signedReport(body: string, host: Host): Report {
  const timestamp = `${Math.floor(host.now / SECOND)}`;
  const signer = createSign('sha256').update(`${timestamp}${body}`);
  const signed = {
    'x-twilio-email-event-webhook-signature': signer.sign(host.signingKey, 'base64'),
    'x-twilio-email-event-webhook-timestamp': timestamp,
  };
  return { body, headers: { ...JSON_TYPE, ...signed } };
}

/** Gives the mail's id. */
function accept(mail: Json, host: Host): string {
  const id = host.random.bytes(16).toString('base64url');
  const { email } = mail.personalizations[0].to[0];
  const part = (type: string): string | undefined =>
    mail.content.find((one: Json) => one.type === type)?.value;
  host.accept({
    channel: 'email',
    to: email,
    from: mailboxOf(mail.from),
    reply_to: mail.reply_to && mailboxOf(mail.reply_to),
    subject: mail.subject,
    text: part('text/plain'),
    html: part('text/html'),
    headers: mail.headers ?? {},
    tags: mail.custom_args ?? {},
    attachments: mail.attachments?.map(({ filename, type, content }: Json) => ({
      filename,
      content_type: type,
      base64: content,
    })),
    message_id: id,
  });
  for (const { delay, kind } of eventsFor(email)) {
    const event = {
      ...mail.custom_args,
      ...EVENTS[kind],
      sg_event_id: host.random.bytes(16).toString('base64url'),
      sg_message_id: `${id}.recvd-sandbox-1.0`,
      email,
      timestamp: Math.floor((host.now + delay) / SECOND),
    };
    const body = `${JSON.stringify([event])}\r\n`;
    host.report(delay, () => signedReport(body, host));
  }
  return id;
}

/** A P-256 pair. It is built from its parts, since `generateKeyPair` cannot be seeded. */
function newKeyPair(random: Random): { signingKey: string; secret: string } {
  const scalar = random.bytes(32);
  const curve = createECDH('prime256v1');
  curve.setPrivateKey(scalar);
  // A point is one byte for its format, then x and y.
  const point = curve.getPublicKey();
  const jwk = {
    kty: 'EC',
    crv: 'P-256',
    d: scalar.toString('base64url'),
    x: point.toString('base64url', 1, 33),
    y: point.toString('base64url', 33),
  };
  const pem = createPrivateKey({ format: 'jwk', key: jwk }).export({
    type: 'pkcs8',
    format: 'pem',
  });
  const publicKey = createPublicKey(pem).export({ type: 'spki', format: 'der' });
  return { signingKey: `${pem}`, secret: publicKey.toString('base64') };
}

export const sendgrid: StandIn = {
  serves: (url) => /^api(\.eu)?\.sendgrid\.com$/.test(url.host),
  answer(url, request, host) {
    const refuse = (status: number, why: string, field?: string): HttpReply =>
      host.refuse(why, error(status, why, field));
    if (request.method !== 'POST' || url.pathname !== '/v3/mail/send') {
      return refuse(404, 'No such endpoint');
    }
    if (request.headers.authorization !== `Bearer ${host.secret}`) {
      return refuse(401, 'The authorization grant is invalid');
    }
    if (request.body.length > 30 * MEGABYTE) return refuse(413, 'Payload too large');
    const mail = jsonOf(request);
    if (!mail) return refuse(400, 'The body must be JSON');
    const field = invalidField(mail);
    if (field) return refuse(400, `Invalid ${field}`, field);

    const id = accept(mail, host);
    return { status: 202, headers: { 'x-message-id': id }, body: '' };
  },
  faults: {
    throttle: error(429, 'too many requests'),
    paused: error(403, 'The from address does not match a verified Sender Identity', 'from'),
    reject: error(400, 'Does not contain a valid address', 'personalizations.0.to.0.email'),
  },
  newSecret: (random) =>
    `SG.${random.bytes(16).toString('base64url')}.${random.bytes(32).toString('base64url')}`,
  newFeedKeys: newKeyPair,
};
