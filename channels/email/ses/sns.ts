// Checks what SNS posts to an SES feed over HTTPS, and confirms its subscriptions.

import { createPublicKey, type KeyObject, verify } from 'node:crypto';
import { fault } from '../../../base/fault.ts';
import { DAY, SECOND } from '../../../base/time.ts';
import { fieldsOf } from '../../receipt-fields.ts';

const CONFIRMATION_FIELDS = [
  'Message',
  'MessageId',
  'SubscribeURL',
  'Timestamp',
  'Token',
  'TopicArn',
  'Type',
];

const SIGNED_FIELDS = new Map([
  ['Notification', ['Message', 'MessageId', 'Subject', 'Timestamp', 'TopicArn', 'Type']],
  ['SubscriptionConfirmation', CONFIRMATION_FIELDS],
  ['UnsubscribeConfirmation', CONFIRMATION_FIELDS],
]);

const DIGESTS = new Map([
  ['1', 'sha1'],
  ['2', 'sha256'],
]);

/** SNS gives up on an HTTPS delivery within an hour, so an envelope this old is a replay. */
const OLDEST = DAY;

const CERTIFICATE_PATH = /^\/SimpleNotificationService-\w+\.pem$/;

interface SnsMessage {
  type: string;
  message: string;
  sentAt: number;
  subscribeUrl?: URL;
}

/**
 * Gives the URL only if it is at SNS in the topic's own region. A pattern for any region would also
 * match S3 buckets.
 */
function snsUrl(text: unknown, topicArn: string): URL | undefined {
  const [, partition, , region] = topicArn.split(':');
  const url = typeof text === 'string' ? URL.parse(text) : null;
  const origin = `https://sns.${region}.amazonaws.com${partition === 'aws-cn' ? '.cn' : ''}`;
  return url?.href.startsWith(`${origin}/`) ? url : undefined;
}

const get = (url: URL): Promise<Response> =>
  fetch(url, { redirect: 'manual', signal: AbortSignal.timeout(4 * SECOND) });

const signingKeys = new Map<string, KeyObject>();

/**
 * The certificate is trusted for where it came from, over TLS. Trouble at SNS is thrown, so that
 * SNS sends again.
 */
async function signingKey(url: URL): Promise<KeyObject | undefined> {
  const cached = signingKeys.get(url.href);
  if (cached) return cached;
  const response = await get(url);
  if (response.status >= 500 || response.status === 429) throw fault('SnsCertificateUnavailable');
  if (response.status !== 200) return undefined;
  const key = createPublicKey(await response.text());
  signingKeys.set(url.href, key);
  return key;
}

/** The names of the signed fields, unless one of them or the signature is missing. */
function signedFieldsOf(envelope: Record<string, unknown>): string[] | undefined {
  const ofType = SIGNED_FIELDS.get(envelope.Type as string);
  if (!ofType) return undefined;
  const fields = ofType.filter((name) => name !== 'Subject' || envelope.Subject != null);
  const isWhole = [...fields, 'Signature'].every((name) => typeof envelope[name] === 'string');
  return isWhole ? fields : undefined;
}

function certificateUrl(envelope: Record<string, unknown>, topicArn: string): URL | undefined {
  const url = snsUrl(envelope.SigningCertURL ?? envelope.SigningCertUrl, topicArn);
  if (!url) return undefined;
  const afterOrigin = url.href.slice(url.origin.length);
  return CERTIFICATE_PATH.test(afterOrigin) ? url : undefined;
}

/**
 * Gives the message only if SNS signed it for an allowed topic. Nothing is fetched for any other
 * topic.
 */
export async function verifySns(
  body: unknown,
  topicArns: string[],
  now: number,
): Promise<SnsMessage | undefined> {
  const envelope = fieldsOf(body);
  const topicArn = topicArns.find((arn) => arn === envelope.TopicArn);
  const fields = signedFieldsOf(envelope);
  const digest = DIGESTS.get(envelope.SignatureVersion as string);
  if (!topicArn || !fields || !digest) return undefined;

  const sentAt = Date.parse(String(envelope.Timestamp));
  const isFresh = Math.abs(now - sentAt) <= OLDEST;
  const certificate = certificateUrl(envelope, topicArn);
  if (!isFresh || !certificate) return undefined;

  const key = await signingKey(certificate);
  const signed = Buffer.from(fields.map((name) => `${name}\n${envelope[name]}\n`).join(''));
  const signature = Buffer.from(String(envelope.Signature), 'base64');
  if (!key || !verify(digest, signed, key, signature)) return undefined;
  return {
    type: String(envelope.Type),
    message: String(envelope.Message),
    sentAt,
    subscribeUrl: snsUrl(envelope.SubscribeURL, topicArn),
  };
}

export async function confirmSubscription(subscribeUrl: URL): Promise<void> {
  const response = await get(subscribeUrl);
  if (response.status !== 200) throw fault('SnsSubscriptionNotConfirmed');
}
