// https://www.twilio.com/docs/sendgrid/api-reference/mail-send
import { createECDH, createPrivateKey, createPublicKey, createSign } from 'node:crypto';
import { type HttpReply, jsonReply } from '../aws/protocol.ts';
import type { Json } from '../template.ts';
import { addressOf, fatesOf, isBase64, JSON_TYPE, jsonOf, MEGABYTE } from './mail.ts';
import type { StandIn } from './stand-in.ts';

const RESERVED =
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

const isFile = ({ content, filename, type = '' }: Json): boolean =>
  isBase64(content) && filename && !/[;\r\n]/.test(filename + type);

/** The first field that breaks a rule. */
function faultIn(mail: Json): string | undefined {
  const { content = [], attachments, custom_args: args = {} } = mail;
  const rules = {
    'personalizations.0.to.0.email': isPerson(mail.personalizations?.[0]?.to?.[0]),
    'from.email': isPerson(mail.from),
    'reply_to.email': !mail.reply_to || isPerson(mail.reply_to),
    subject: mail.subject,
    content:
      content.length > 0 &&
      content.every(
        ({ type, value }: Json, at: number) => type && value && (type !== 'text/plain' || at === 0),
      ),
    headers: Object.entries(mail.headers ?? {}).every(
      ([name, value]) => !RESERVED.test(name) && typeof value === 'string',
    ),
    attachments: !attachments || (attachments.length > 0 && attachments.every(isFile)),
    custom_args:
      Object.values(args).every((value) => typeof value === 'string') &&
      JSON.stringify(args).length <= 10_000,
  };
  return Object.entries(rules).find(([, holds]) => !holds)?.[0];
}

export const sendgrid: StandIn = {
  serves: (url) => /^api(\.eu)?\.sendgrid\.com$/.test(url.host),
  answer(url, request, host) {
    const refuse = (status: number, why: string, field?: string): HttpReply =>
      host.refuse(why, error(status, why, field));
    if (request.method !== 'POST' || url.pathname !== '/v3/mail/send')
      return refuse(404, 'No such endpoint');
    if (request.headers.authorization !== `Bearer ${host.secret}`)
      return refuse(401, 'The authorization grant is invalid');
    if (request.body.length > 30 * MEGABYTE) return refuse(413, 'Payload too large');
    const mail = jsonOf(request);
    if (!mail) return refuse(400, 'The body must be JSON');
    const field = faultIn(mail);
    if (field) return refuse(400, `Invalid ${field}`, field);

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
    for (const [delay, fate] of fatesOf(email)) {
      const ids = {
        sg_event_id: host.random.bytes(16).toString('base64url'),
        sg_message_id: `${id}.recvd-sandbox-1.0`,
      };
      const event = {
        ...mail.custom_args,
        ...EVENTS[fate],
        ...ids,
        email,
        timestamp: Math.floor((host.now + delay) / 1000),
      };
      const body = `${JSON.stringify([event])}\r\n`;
      host.report(delay, () => {
        const timestamp = `${Math.floor(host.now / 1000)}`;
        const signature = createSign('sha256')
          .update(`${timestamp}${body}`)
          .sign(host.signingKey, 'base64');
        const signed = {
          'x-twilio-email-event-webhook-signature': signature,
          'x-twilio-email-event-webhook-timestamp': timestamp,
        };
        return { body, headers: { ...JSON_TYPE, ...signed } };
      });
    }
    return { status: 202, headers: { 'x-message-id': id }, body: '' };
  },
  faults: {
    throttle: error(429, 'too many requests'),
    paused: error(403, 'The from address does not match a verified Sender Identity', 'from'),
    reject: error(400, 'Does not contain a valid address', 'personalizations.0.to.0.email'),
  },
  newSecret: (random) =>
    `SG.${random.bytes(16).toString('base64url')}.${random.bytes(32).toString('base64url')}`,
  newFeedKeys(random) {
    // generateKeyPair cannot be seeded.
    const [curve, scalar] = [createECDH('prime256v1'), random.bytes(32)];
    curve.setPrivateKey(scalar);
    const point = curve.getPublicKey();
    const [d, x, y] = [scalar, point.subarray(1, 33), point.subarray(33)].map((bytes) =>
      bytes.toString('base64url'),
    );
    const pem = createPrivateKey({
      format: 'jwk',
      key: { kty: 'EC', crv: 'P-256', d, x, y },
    }).export({
      type: 'pkcs8',
      format: 'pem',
    });
    return {
      signingKey: `${pem}`,
      secret: createPublicKey(pem).export({ type: 'spki', format: 'der' }).toString('base64'),
    };
  },
};
