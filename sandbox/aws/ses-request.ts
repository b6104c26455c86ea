import type { Json } from '../template.ts';
import { Invalid } from './protocol.ts';

const RESERVED_HEADERS =
  /^(bcc|cc|content-disposition|content-type|date|from|message-id|mime-version|reply-to|return-path|subject|to)$/i;

const TAG_TEXT = /^[\w-]{1,256}$/;

/** The address in `a@b.c` or `Name <a@b.c>`. */
export const bare = (mailbox: string): string => /<([^<>]*)>$/.exec(mailbox)?.[1] ?? mailbox;

function demand(condition: unknown, message: string): void {
  if (!condition) throw new Invalid('BadRequestException', message);
}

/** The rules of SendEmail with Simple content, from SES's API reference. */
export function checkSendEmail(input: Json): void {
  const {
    FromEmailAddress,
    ReplyToAddresses = [],
    Destination = {},
    Content,
    EmailTags = [],
  } = input;
  const recipients = Destination.ToAddresses ?? [];
  const isSupported = Content?.Simple && !Destination.CcAddresses && !Destination.BccAddresses;
  demand(isSupported, 'The sandbox takes only Simple content and To addresses');
  demand(
    recipients.length > 0 && recipients.length <= 50,
    'A message needs from 1 to 50 recipients',
  );
  for (const mailbox of [FromEmailAddress, ...ReplyToAddresses, ...recipients]) {
    checkMailbox(mailbox);
  }

  const { Subject, Body, Attachments, Headers = [] } = Content.Simple;
  checkText(Subject, Body);
  for (const attachment of Attachments ?? []) checkAttachment(attachment);
  demand(Headers.length <= 15, 'A message may have at most 15 headers');
  for (const header of Headers) checkHeader(header);
  for (const { Name, Value } of EmailTags) {
    demand(TAG_TEXT.test(Name) && TAG_TEXT.test(Value), `Invalid tag: ${Name}`);
  }
}

function checkMailbox(mailbox: Json): void {
  const isAscii = typeof mailbox === 'string' && /^[ -~]+$/.test(mailbox);
  demand(isAscii, 'An address must be 7-bit ASCII');
  demand(/^[^\s@<>,]+@[^\s@<>,]+$/.test(bare(mailbox)), 'Illegal address');
}

function checkText(subject: Json, body: Json): void {
  const isOneLine = typeof subject?.Data === 'string' && !/[\r\n]/.test(subject.Data);
  demand(isOneLine, 'Illegal header: Subject');
  demand(body?.Text || body?.Html, 'A message needs a body');
  for (const part of [subject, body.Text, body.Html]) {
    if (!part || part.Charset) continue;
    demand(!/\P{ASCII}/u.test(part.Data), 'Text outside ASCII needs a Charset');
  }
}

function checkAttachment({ FileName, RawContent, ContentType = '' }: Json): void {
  const isValid =
    typeof RawContent === 'string' && /^.{1,255}$/.test(FileName) && ContentType.length <= 78;
  demand(isValid, 'An attachment is not valid');
}

function checkHeader({ Name, Value }: Json): void {
  const isValidName = /^[!-9;-~]{1,126}$/.test(Name) && !RESERVED_HEADERS.test(Name);
  const isValidValue = /^[ -~]{1,995}$/.test(Value);
  const isValid = isValidName && isValidValue && Name.length + Value.length <= 996;
  demand(isValid, `Illegal header: ${Name}`);
}
