import { type Checked, invalid, parseJson } from '../../base/problem.ts';
import { mailgunFeed } from '../../channels/email/mailgun/receipts.ts';
import { postmarkFeed } from '../../channels/email/postmark/receipts.ts';
import { resendFeed } from '../../channels/email/resend/receipts.ts';
import { sendgridFeed } from '../../channels/email/sendgrid/receipts.ts';
import { sendhqFeed } from '../../channels/email/sendhq/receipts.ts';
import { readSesEvent } from '../../channels/email/ses/receipts.ts';
import { confirmSubscription, verifySns } from '../../channels/email/ses/sns.ts';
import { solapiFeed } from '../../channels/kakao/solapi/receipts.ts';
import type { Receipt, ReceiptMessage } from '../../channels/receipt.ts';
import type { SignedFeed } from '../../channels/signed-feed.ts';
import type { ReceiptTaken } from '../../core/api/replies.ts';
import { tooLarge } from '../../core/events/event.ts';
import { affectsStatus } from '../../core/notification/status.ts';
import type { FeedSettings } from '../../core/stack/feeds.ts';
import type { Queue } from '../queues/queue.ts';
import { json, notFound, type Reply, type Request, rawBody, refuse } from '../runtime/http.ts';
import { SigningSecret } from '../runtime/secret.ts';
import { badSignature } from './unauthorized.ts';

/** SNS's 256 KB message can double when it is escaped into its envelope. */
const MAX_FEED_BYTES = 1024 * 1024;

/** Checks a provider's signature and reads its receipts. */
type Feed = (body: Buffer, headers: Request['headers']) => Promise<Checked<Receipt[]>>;

const sesFeed =
  (topicArns: string[]): Feed =>
  async (body) => {
    const parsed = parseJson(body);
    if (parsed.problem) return parsed;
    const sns = await verifySns(parsed.value, topicArns, Date.now());
    if (!sns)
      return {
        problem: badSignature(
          'This is not a recent message that SNS signed for an allowed topic. Raw message delivery must be off',
        ),
      };
    if (sns.type === 'Notification') return { value: [readSesEvent(sns.message, sns.sentAt)] };
    if (sns.type === 'SubscriptionConfirmation') {
      if (!sns.subscribeUrl)
        return { problem: invalid('SubscribeURL', "is not on the topic's own SNS host") };
      await confirmSubscription(sns.subscribeUrl);
    }
    return { value: [] };
  };

const signedFeed =
  (feed: SignedFeed, secret: SigningSecret): Feed =>
  async (body, headers) => {
    const posted = { body, headers, now: Date.now() };
    const fault = feed.fault?.(posted);
    if (fault || !(await secret.verifies((value) => feed.verify(value, posted))))
      return { problem: badSignature(fault) };
    const parsed = parseJson(body);
    return parsed.problem ? parsed : feed.read(parsed.value, posted);
  };

const KINDS = {
  postmark: postmarkFeed,
  resend: resendFeed,
  sendgrid: sendgridFeed,
  mailgun: mailgunFeed,
  solapi: solapiFeed,
};

function openFeed(feed: FeedSettings[string]): Feed {
  if (feed.kind === 'ses') return sesFeed(feed.topicArns);
  return signedFeed(
    feed.kind === 'sendhq' ? sendhqFeed(feed.header ?? '') : KINDS[feed.kind],
    new SigningSecret(feed.secret),
  );
}

export const openFeeds = (settings: FeedSettings): Map<string, Feed> =>
  new Map(Object.entries(settings).map(([name, feed]) => [name, openFeed(feed)]));

export async function acceptReceipt(
  feeds: Map<string, Feed>,
  receipts: Queue,
  request: Request,
): Promise<Reply> {
  const feed = feeds.get(request.pathParameters?.name ?? '');
  if (!feed) return notFound('feed');
  const body = rawBody(request);
  if (body.length > MAX_FEED_BYTES) return refuse(tooLarge('body', MAX_FEED_BYTES));

  const read = await feed(body, request.headers);
  if (read.problem) return refuse(read.problem);
  // A report that changes nothing must still use up its signature, or that could be put on another.
  const wanted = read.value.filter(({ kind, nonce }) => affectsStatus(kind) || nonce);
  await receipts.sendAll(wanted.map((receipt): ReceiptMessage => ({ v: 1, receipt })));
  return json(200, { status: wanted.length > 0 ? 'queued' : 'ignored' } satisfies ReceiptTaken);
}
