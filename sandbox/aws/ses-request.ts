import type { Json } from '../template.ts';
import { Invalid } from './protocol.ts';

const RESERVED_HEADERS =
  /^(bcc|cc|content-disposition|content-type|date|from|message-id|mime-version|reply-to|return-path|subject|to)$/i;

export const bare = (mailbox: string): string => /<([^<>]*)>$/.exec(mailbox)?.[1] ?? mailbox;

function demand(condition: unknown, message: string): void {
  if (!condition) throw new Invalid('BadRequestException', message);
}

/** The rules of SendEmail with Simple content, from SES's API reference. */
export function checkSendEmail({
  FromEmailAddress,
  ReplyToAddresses = [],
  Destination = {},
  Content,
  EmailTags = [],
}: Json): void {
  const recipients = Destination.ToAddresses ?? [];
  demand(
    Content?.Simple && !Destination.CcAddresses && !Destination.BccAddresses,
    'The sandbox takes only Simple content and To addresses',
  );
  demand(
    recipients.length > 0 && recipients.length <= 50,
    'A message needs from 1 to 50 recipients',
  );
  for (const mailbox of [FromEmailAddress, ...ReplyToAddresses, ...recipients]) {
    demand(
      typeof mailbox === 'string' && /^[ -~]+$/.test(mailbox),
      'An address must be 7-bit ASCII',
    );
    demand(/^[^\s@<>,]+@[^\s@<>,]+$/.test(bare(mailbox)), 'Illegal address');
  }

  const { Subject, Body, Headers = [] } = Content.Simple;
  demand(
    typeof Subject?.Data === 'string' && !/[\r\n]/.test(Subject.Data),
    'Illegal header: Subject',
  );
  demand(Body?.Text || Body?.Html, 'A message needs a body');
  for (const part of [Subject, Body.Text, Body.Html])
    demand(
      !part || part.Charset || !/\P{ASCII}/u.test(part.Data),
      'Text outside ASCII needs a Charset',
    );
  for (const { FileName, RawContent, ContentType = '-' } of Content.Simple.Attachments ?? [])
    demand(
      typeof RawContent === 'string' && /^.{1,255}$/.test(FileName) && ContentType.length <= 78,
      'An attachment is not valid',
    );
  demand(Headers.length <= 15, 'A message may have at most 15 headers');
  for (const { Name, Value } of Headers) {
    demand(
      /^[!-9;-~]{1,126}$/.test(Name) &&
        /^[ -~]{1,995}$/.test(Value) &&
        Name.length + Value.length <= 996 &&
        !RESERVED_HEADERS.test(Name),
      `Illegal header: ${Name}`,
    );
  }
  for (const { Name, Value } of EmailTags)
    demand(/^[\w-]{1,256}$/.test(Name) && /^[\w-]{1,256}$/.test(Value), `Invalid tag: ${Name}`);
}
