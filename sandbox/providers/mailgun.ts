// https://documentation.mailgun.com/docs/mailgun/user-manual/sending-messages
import { createHmac } from 'node:crypto';
import { type HttpReply, type HttpRequest, jsonReply } from '../aws/protocol.ts';
import { addressOf, fatesOf, JSON_TYPE, MEGABYTE } from './mail.ts';
import type { StandIn } from './stand-in.ts';

interface Part {
  name: string;
  filename?: string;
  type: string;
  bytes: Buffer;
}

const PART =
  /^\r\nContent-Disposition: form-data; name="([^"\r\n]+)"(?:; filename="([^"\r\n]+)")?\r\n(?:Content-Type: ([^\r\n]+)\r\n)?\r\n/i;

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

/** RFC 7578. */
function partsOf({ headers, body }: HttpRequest): Part[] | undefined {
  const [, boundary] =
    /^multipart\/form-data; *boundary="?([^"]{1,70})"?$/.exec(headers['content-type'] ?? '') ?? [];
  const chunks = `\r\n${body.toString('latin1')}`.split(`\r\n--${boundary}`).slice(1);
  if (!boundary || !chunks.pop()?.startsWith('--')) return undefined;
  const parts: Part[] = [];
  for (const chunk of chunks) {
    const [head, name, filename, type = 'text/plain'] = PART.exec(chunk) ?? [];
    if (!head || !name) return undefined;
    const bytes = Buffer.from(chunk.slice(head.length), 'latin1');
    parts.push({
      name,
      filename: filename && Buffer.from(filename, 'latin1').toString(),
      type,
      bytes,
    });
  }
  return parts;
}

export const mailgun: StandIn = {
  serves: (url) => /^api(\.eu)?\.mailgun\.net$/.test(url.host),
  answer(url, request, host) {
    const refuse = (status: number, why: string): HttpReply => host.refuse(why, error(status, why));
    const [, domain] = /^\/v3\/([\w.-]+)\/messages$/.exec(url.pathname) ?? [];
    if (request.method !== 'POST' || !domain) return refuse(404, 'No such endpoint');
    if (
      request.headers.authorization !==
      `Basic ${Buffer.from(`api:${host.secret}`).toString('base64')}`
    )
      return host.refuse('Bad or missing API key', { status: 401, headers: {}, body: 'Forbidden' });
    if (request.body.length > 25 * MEGABYTE) return refuse(413, 'A message may be at most 25 MB');
    const parts = partsOf(request);
    if (!parts) return refuse(400, 'The body must be multipart/form-data');
    const under = (prefix: string): Record<string, string> =>
      Object.fromEntries(
        parts
          .filter((part) => !part.filename && part.name.startsWith(prefix))
          .map((part) => [part.name.slice(prefix.length), `${part.bytes}`]),
      );
    const { from, to: mailbox, subject, text, html } = under('');
    const to = addressOf(mailbox);
    if (!addressOf(from)) return refuse(400, 'from parameter is not a valid address');
    if (!to) return refuse(400, 'to parameter is not a valid address');
    if (!text && !html)
      return refuse(400, "Need at least one of 'text' or 'html' parameters specified");
    const options = parts.filter(({ name }) => /^[ohvt]:/.test(name));
    if (options.reduce((sum, { name, bytes }) => sum + name.length + bytes.length, 0) > 16 * 1024)
      return refuse(400, 'Send options may be at most 16 KB');

    const id = `${host.random.bytes(12).toString('hex')}@${domain}`;
    const { 'Reply-To': reply_to, ...headers } = under('h:');
    const tags = under('v:');
    const fill = (body?: string): string | undefined =>
      body
        ?.replace(/%(tag_|mailing_list_)?unsubscribe_url%/g, 'https://mailgun.invalid/unsubscribe')
        .replaceAll('%recipient%', () => to);
    const attachments = parts.flatMap(({ name, filename, type, bytes }) =>
      name === 'attachment' && filename
        ? [{ filename, content_type: type, base64: bytes.toString('base64') }]
        : [],
    );
    host.accept({
      channel: 'email',
      to,
      from,
      reply_to,
      subject: fill(subject),
      text: fill(text),
      html: fill(html),
      headers,
      tags,
      attachments,
      message_id: id,
    });
    for (const [delay, fate] of fatesOf(to)) {
      const event = {
        ...EVENTS[fate],
        id: host.random.bytes(16).toString('base64url'),
        timestamp: (host.now + delay) / 1000,
        recipient: to,
        message: { headers: { 'message-id': id } },
        'user-variables': tags,
      };
      host.report(delay, () => {
        const [timestamp, token] = [
          `${Math.floor(host.now / 1000)}`,
          host.random.bytes(25).toString('hex'),
        ];
        const signature = createHmac('sha256', host.signingKey)
          .update(`${timestamp}${token}`)
          .digest('hex');
        return {
          body: JSON.stringify({ signature: { timestamp, token, signature }, 'event-data': event }),
          headers: JSON_TYPE,
        };
      });
    }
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
