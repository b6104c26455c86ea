// https://documentation.mailgun.com/docs/mailgun/user-manual/sending-messages
import { createHmac } from 'node:crypto';
import { SECOND } from '../../base/time.ts';
import type { Sent } from '../../client/testing/sent.ts';
import { type HttpReply, jsonReply } from '../aws/protocol.ts';
import { addressOf, basicAuthorization, eventsFor, JSON_TYPE, MEGABYTE } from './mail.ts';
import { type Part, partsOf } from './multipart.ts';
import type { Host, Report, StandIn } from './stand-in.ts';

const EVENTS = {
  delivered: { event: 'delivered' },
  bounced: {
    event: 'failed',
    severity: 'permanent',
    reason: 'bounce',
    'delivery-status': { code: 550 },
  },
  complained: { event: 'complained' },
};

const error = (status: number, message: string): HttpReply => jsonReply(status, { message });

/** The text fields whose names begin with `prefix`, by the rest of their names. */
function fieldsOf(parts: Part[], prefix = ''): Record<string, string> {
  const fields = parts.filter(({ filename, name }) => !filename && name.startsWith(prefix));
  return Object.fromEntries(
    fields.map(({ name, bytes }) => [name.slice(prefix.length), `${bytes}`]),
  );
}

/** The size of the send options: the fields under `o:`, `h:`, `v:` and `t:`. */
function optionBytes(parts: Part[]): number {
  const options = parts.filter(({ name }) => /^[ohvt]:/.test(name));
  return options.reduce((sum, { name, bytes }) => sum + name.length + bytes.length, 0);
}

function attachmentsOf(parts: Part[]): Sent['attachments'] {
  return parts.flatMap(({ name, filename, type, bytes }) => {
    if (name !== 'attachment' || !filename) return [];
    return [{ filename, content_type: type, base64: bytes.toString('base64') }];
  });
}

/** Mailgun fills in these variables wherever it finds them. */
function fillVariables(text: string | undefined, to: string): string | undefined {
  return text
    ?.replace(/%(tag_|mailing_list_)?unsubscribe_url%/g, 'https://mailgun.invalid/unsubscribe')
    .replaceAll('%recipient%', () => to);
}

function signedReport(event: object, host: Host): Report {
  const timestamp = `${Math.floor(host.now / SECOND)}`;
  const token = host.random.bytes(25).toString('hex');
  const signature = createHmac('sha256', host.signingKey)
    .update(`${timestamp}${token}`)
    .digest('hex');
  return {
    body: JSON.stringify({ signature: { timestamp, token, signature }, 'event-data': event }),
    headers: JSON_TYPE,
  };
}

/** Gives the mail's id. */
function accept(parts: Part[], to: string, domain: string, host: Host): string {
  const id = `${host.random.bytes(12).toString('hex')}@${domain}`;
  const { from, subject, text, html } = fieldsOf(parts);
  const { 'Reply-To': reply_to, ...headers } = fieldsOf(parts, 'h:');
  const tags = fieldsOf(parts, 'v:');
  host.accept({
    channel: 'email',
    to,
    from,
    reply_to,
    subject: fillVariables(subject, to),
    text: fillVariables(text, to),
    html: fillVariables(html, to),
    headers,
    tags,
    attachments: attachmentsOf(parts),
    message_id: id,
  });
  for (const { delay, kind } of eventsFor(to)) {
    const event = {
      ...EVENTS[kind],
      id: host.random.bytes(16).toString('base64url'),
      timestamp: (host.now + delay) / SECOND,
      recipient: to,
      message: { headers: { 'message-id': id } },
      'user-variables': tags,
    };
    host.report(delay, () => signedReport(event, host));
  }
  return id;
}

export const mailgun: StandIn = {
  serves: (url) => /^api(\.eu)?\.mailgun\.net$/.test(url.host),
  answer(url, request, host) {
    const refuse = (status: number, why: string): HttpReply => host.refuse(why, error(status, why));
    const [, domain] = /^\/v3\/([\w.-]+)\/messages$/.exec(url.pathname) ?? [];
    if (request.method !== 'POST' || !domain) return refuse(404, 'No such endpoint');
    if (request.headers.authorization !== basicAuthorization('api', host.secret)) {
      return host.refuse('Bad or missing API key', { status: 401, headers: {}, body: 'Forbidden' });
    }
    if (request.body.length > 25 * MEGABYTE) return refuse(413, 'A message may be at most 25 MB');
    const parts = partsOf(request);
    if (!parts) return refuse(400, 'The body must be multipart/form-data');

    const { from, to: mailbox, text, html } = fieldsOf(parts);
    const to = addressOf(mailbox);
    if (!addressOf(from)) return refuse(400, 'from parameter is not a valid address');
    if (!to) return refuse(400, 'to parameter is not a valid address');
    if (!text && !html) {
      return refuse(400, "Need at least one of 'text' or 'html' parameters specified");
    }
    if (optionBytes(parts) > 16 * 1024) return refuse(400, 'Send options may be at most 16 KB');

    const id = accept(parts, to, domain, host);
    return jsonReply(200, { id: `<${id}>`, message: 'Queued. Thank you.' });
  },
  faults: {
    throttle: error(429, 'Too many requests'),
    paused: error(403, 'Sandbox subdomains are for test purposes only'),
    reject: error(400, 'to parameter is not a valid address'),
  },
  options: (domain) => ({ domain }),

  newSecret: (random) => random.bytes(24).toString('hex'),
  newFeedKeys(random) {
    const secret = random.bytes(16).toString('hex');
    return { signingKey: secret, secret };
  },
};
