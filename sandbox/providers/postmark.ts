// https://postmarkapp.com/developer/api/email-api
import { iso } from '../../base/time.ts';
import { type HttpReply, jsonReply } from '../aws/protocol.ts';
import type { Json } from '../template.ts';
import {
  addressOf,
  basicAuthorization,
  eventsFor,
  isBase64,
  JSON_TYPE,
  jsonOf,
  type MailEvent,
  MEGABYTE,
} from './mail.ts';
import type { Host, StandIn } from './stand-in.ts';

const FIELDS = [
  'From',
  'To',
  'Cc',
  'Bcc',
  'Subject',
  'Tag',
  'HtmlBody',
  'TextBody',
  'ReplyTo',
  'Headers',
  'TrackOpens',
  'TrackLinks',
  'Metadata',
  'Attachments',
  'MessageStream',
];

const FORBIDDEN_EXTENSIONS = [
  'vbs|exe|bin|bat|chm|com|cpl|crt|hlp|hta|inf|ins|isp|jse|lnk|mdb|pcd',
  'pif|reg|scr|sct|shs|vbe|vba|wsf|wsh|wsl|msc|msi|msp|mst',
].join('|');
const FORBIDDEN_FILE = new RegExp(`\\.(${FORBIDDEN_EXTENSIONS})$`, 'i');

const error = (ErrorCode: number, Message: string, status = 422): HttpReply =>
  jsonReply(status, { ErrorCode, Message });

function faultIn(mail: Json): [errorCode: number, message: string] | undefined {
  if (!mail) return [402, 'Invalid JSON'];
  if (!Object.keys(mail).every((field) => FIELDS.includes(field))) {
    return [403, 'Invalid request field(s)'];
  }
  const addressFields = mail.ReplyTo ? ['From', 'To', 'ReplyTo'] : ['From', 'To'];
  for (const field of addressFields) {
    if (!addressOf(mail[field])) return [300, `Invalid '${field}' address`];
  }
  if (mail.From.length > 255 || mail.Subject?.length > 2000) {
    return [300, 'From may have 255 characters, and Subject 2000'];
  }
  if (!mail.TextBody && !mail.HtmlBody) return [300, 'Provide either TextBody or HtmlBody or both'];
  if (!/^(None|HtmlAndText|HtmlOnly|TextOnly)$/.test(mail.TrackLinks ?? 'None')) {
    return [403, 'Invalid TrackLinks'];
  }
  const metadata = Object.entries(mail.Metadata ?? {});
  const hasLongField = metadata.some(
    ([name, value]) => name.length > 20 || String(value).length > 80,
  );
  if (metadata.length > 10 || hasLongField) {
    return [300, 'Metadata may have 10 fields, with names of 20 characters and values of 80'];
  }
  for (const { Name, Content, ContentType } of mail.Attachments ?? []) {
    if (!Name || !ContentType || !isBase64(Content)) return [300, 'Invalid attachment'];
    if (FORBIDDEN_FILE.test(Name)) return [411, 'Forbidden attachment type'];
  }
  return undefined;
}

function recordOf(kind: MailEvent, address: string, at: string, ID: number): object {
  if (kind === 'delivered') return { RecordType: 'Delivery', Recipient: address, DeliveredAt: at };
  const bounce = { ID, Email: address, BouncedAt: at, Inactive: true };
  if (kind === 'bounced') {
    return { RecordType: 'Bounce', Type: 'HardBounce', TypeCode: 1, ...bounce };
  }
  return { RecordType: 'SpamComplaint', Type: 'SpamComplaint', TypeCode: 100001, ...bounce };
}

/** Postmark fills in this placeholder wherever it finds it in a body. */
const fillPlaceholder = (body?: string): string | undefined =>
  body?.replace(/\{\{\{\s*pm:unsubscribe\s*\}\}\}/g, 'https://postmark.invalid/unsubscribe');

/** Gives the mail's id. */
function accept(mail: Json, host: Host): string {
  const MessageID = host.random.uuid();
  const to = addressOf(mail.To) ?? '';
  const { Metadata = {}, MessageStream = 'outbound' } = mail;
  const headers: Json[] = mail.Headers ?? [];
  host.accept({
    channel: 'email',
    to,
    from: mail.From,
    reply_to: mail.ReplyTo,
    subject: mail.Subject,
    text: fillPlaceholder(mail.TextBody),
    html: fillPlaceholder(mail.HtmlBody),
    headers: Object.fromEntries(headers.map(({ Name, Value }) => [Name, Value])),
    tags: Metadata,
    attachments: mail.Attachments?.map((file: Json) => ({
      filename: file.Name,
      content_type: file.ContentType,
      base64: file.Content,
    })),
    data: { stream: MessageStream },
    message_id: MessageID,
  });
  for (const { delay, kind } of eventsFor(to)) {
    const recordId = host.random.bytes(4).readUInt32BE();
    const record = recordOf(kind, to, iso(host.now + delay), recordId);
    host.report(delay, () => ({
      body: JSON.stringify({ ...record, MessageID, MessageStream, Metadata }),
      headers: { ...JSON_TYPE, authorization: basicAuthorization('postmark', host.signingKey) },
    }));
  }
  return MessageID;
}

export const postmark: StandIn = {
  serves: (url) => url.host === 'api.postmarkapp.com',
  answer(url, request, host) {
    const refuse = (code: number, why: string, status?: number): HttpReply =>
      host.refuse(why, error(code, why, status));
    if (request.method !== 'POST' || url.pathname !== '/email') {
      return refuse(404, 'No such endpoint', 404);
    }
    if (request.headers['x-postmark-server-token'] !== host.secret) {
      return refuse(10, 'Bad or missing server token', 401);
    }
    if (request.headers.accept !== 'application/json') {
      return refuse(409, 'Accept must be application/json');
    }
    if (request.body.length > 10 * MEGABYTE) return refuse(413, 'Payload too large', 413);
    const mail = jsonOf(request);
    const fault = faultIn(mail);
    if (fault) return refuse(...fault);

    const MessageID = accept(mail, host);
    return jsonReply(200, {
      To: mail.To,
      SubmittedAt: iso(host.now),
      MessageID,
      ErrorCode: 0,
      Message: 'OK',
    });
  },
  faults: {
    throttle: error(429, 'Rate limit exceeded', 429),
    paused: error(412, 'The account is pending approval'),
    reject: error(406, 'The recipient has been marked as inactive'),
  },
  newSecret: (random) => random.uuid(),
  newFeedKeys(random) {
    const secret = random.bytes(24).toString('hex');
    return { signingKey: secret, secret };
  },
};
