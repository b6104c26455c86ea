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

interface SnsMessage {
  type: string;
  message: string;
  sentAt: number;
  subscribeUrl?: URL;
}

/** The one host that may vouch for a topic. A pattern for any region would also match S3 buckets. */
function snsUrl(text: unknown, topicArn: string): URL | undefined {
  const [, partition, , region] = topicArn.split(':');
  const url = typeof text === 'string' ? URL.parse(text) : null;
  const origin = `https://sns.${region}.amazonaws.com${partition === 'aws-cn' ? '.cn' : ''}`;
  return url?.href.startsWith(`${origin}/`) ? url : undefined;
}

const get = (url: URL): Promise<Response> =>
  fetch(url, { redirect: 'manual', signal: AbortSignal.timeout(4 * SECOND) });

const signingKeys = new Map<string, KeyObject>();

/** The certificate is trusted for where it came from, over TLS. Trouble at SNS is thrown, so that SNS sends again. */
async function signingKey(url: URL): Promise<KeyObject | undefined> {
  const known = signingKeys.get(url.href);
  if (known) return known;
  const response = await get(url);
  if (response.status >= 500 || response.status === 429) throw fault('SnsCertificateUnavailable');
  if (response.status !== 200) return undefined;
  const key = createPublicKey(await response.text());
  signingKeys.set(url.href, key);
  return key;
}

/** Gives the message only if SNS signed it for an allowed topic. Nothing is fetched for any other topic. */
export async function verifySns(
  body: unknown,
  topicArns: string[],
  now: number,
): Promise<SnsMessage | undefined> {
  const envelope = fieldsOf(body);
  const topicArn = topicArns.find((arn) => arn === envelope.TopicArn);
  const fields = SIGNED_FIELDS.get(envelope.Type as string)?.filter(
    (name) => name !== 'Subject' || envelope.Subject != null,
  );
  const digest = DIGESTS.get(envelope.SignatureVersion as string);
  if (
    !topicArn ||
    !fields ||
    !digest ||
    [...fields, 'Signature'].some((name) => typeof envelope[name] !== 'string')
  )
    return undefined;

  const sentAt = Date.parse(String(envelope.Timestamp));
  const certificate = snsUrl(envelope.SigningCertURL ?? envelope.SigningCertUrl, topicArn);
  if (
    !(Math.abs(now - sentAt) <= OLDEST) ||
    !certificate ||
    !/^\/SimpleNotificationService-\w+\.pem$/.test(
      certificate.href.slice(certificate.origin.length),
    )
  )
    return undefined;

  const key = await signingKey(certificate);
  const signed = Buffer.from(fields.map((name) => `${name}\n${envelope[name]}\n`).join(''));
  if (!key || !verify(digest, signed, key, Buffer.from(String(envelope.Signature), 'base64')))
    return undefined;
  return {
    type: String(envelope.Type),
    message: String(envelope.Message),
    sentAt,
    subscribeUrl: snsUrl(envelope.SubscribeURL, topicArn),
  };
}

export async function confirmSubscription(subscribeUrl: URL): Promise<void> {
  if ((await get(subscribeUrl)).status !== 200) throw fault('SnsSubscriptionNotConfirmed');
}
