import { SESv2Client, SendEmailCommand } from '@aws-sdk/client-sesv2';
import type { CallResult } from '../../../core/notification/model.ts';
import { callOptions, type SdkError, unanswered } from '../../aws.ts';
import { ATTEMPT_TAG, DEPLOYMENT_TAG } from '../../receipt.ts';
import { encodedWords, oneClickHeaders } from '../headers.ts';

export interface Email {
  from: string;
  replyTo?: string;
  to: string;
  subject: string;
  text: string;
  html?: string;
  unsubscribeUrl?: string;
  attachments?: { filename: string; contentType: string; bytes: Buffer }[];
  configurationSet: string;
  deployment: string;
  attempt: string;
}

// SES has no idempotency token, so an SDK retry after a timeout could send twice.
const ses = new SESv2Client({ maxAttempts: 1 });

const options = callOptions(ses);

const utf8 = (Data: string): { Data: string; Charset: string } => ({ Data, Charset: 'UTF-8' });

const oneClick = (url: string): { Name: string; Value: string }[] =>
  Object.entries(oneClickHeaders(url)).map(([Name, Value]) => ({ Name, Value }));

/** Calls SES once, and never throws. */
export async function sendThroughSes(email: Email): Promise<CallResult> {
  // A mail client would decode an encoded word that a user typed, unless it is itself encoded.
  const subject = /=\?.*\?=/.test(email.subject) ? encodedWords(email.subject) : email.subject;
  const command = new SendEmailCommand({
    FromEmailAddress: email.from,
    ReplyToAddresses: email.replyTo ? [email.replyTo] : undefined,
    Destination: { ToAddresses: [email.to] },
    Content: {
      Simple: {
        Subject: utf8(subject),
        Headers: email.unsubscribeUrl ? oneClick(email.unsubscribeUrl) : undefined,
        Attachments: email.attachments?.length
          ? email.attachments.map(({ filename, contentType, bytes }) => ({
              FileName: filename,
              ContentType: contentType,
              RawContent: bytes,
              ContentDisposition: 'ATTACHMENT',
              ContentTransferEncoding: 'BASE64',
            }))
          : undefined,
        Body: { Text: utf8(email.text), Html: email.html ? utf8(email.html) : undefined },
      },
    },
    ConfigurationSetName: email.configurationSet,
    EmailTags: [
      { Name: DEPLOYMENT_TAG, Value: email.deployment },
      { Name: ATTEMPT_TAG, Value: email.attempt },
    ],
  });
  try {
    const { MessageId } = await ses.send(command, options());
    return MessageId
      ? { kind: 'accepted', providerMessageId: MessageId }
      : { kind: 'unknown', code: 'NoMessageId' };
  } catch (error) {
    return outcomeOf(error as SdkError);
  }
}

/** Trouble with the account or its set-up. The mail is fine, and goes once somebody mends it. */
const PAUSES = [
  'SendingPausedException',
  'AccountSuspendedException',
  'LimitExceededException',
  'MailFromDomainNotVerifiedException',
  'NotFoundException',
];

export const outcomeOf = (error: SdkError): CallResult => unanswered(error) ?? refusalOf(error);

function refusalOf({ name, message, $metadata }: SdkError): CallResult {
  const status = $metadata?.httpStatusCode;
  // SES does not document which error carries this text.
  if (/daily message quota/i.test(message))
    return { kind: 'retry', code: 'DailyQuotaExceeded', obstacle: 'provider_paused' };
  if (status === 429 || name.startsWith('Throttling'))
    return { kind: 'retry', code: name, obstacle: 'throttled' };
  if (status === 403 || PAUSES.includes(name))
    return { kind: 'retry', code: name, obstacle: 'provider_paused' };
  if (name === 'MessageRejected' && /not verified/i.test(message))
    return { kind: 'retry', code: 'AddressNotVerified', obstacle: 'provider_paused' };
  return {
    kind: name === 'MessageRejected' || name === 'BadRequestException' ? 'rejected' : 'retry',
    code: name,
  };
}
