import { createPublicKey, createVerify } from 'node:crypto';
import { invalid, isObject } from '../../../base/problem.ts';
import { HOUR, SECOND } from '../../../base/time.ts';
import type { Receipt, ReceiptKind } from '../../receipt.ts';
import { addressesIn, epochOf, tagsIn, textOf } from '../../receipt-fields.ts';
import type { SignedFeed } from '../../signed-feed.ts';

const SIGNATURE = 'x-twilio-email-event-webhook-signature';
const TIMESTAMP = 'x-twilio-email-event-webhook-timestamp';

/** SendGrid retries for 24 hours, and does not promise to sign again. */
const TOLERANCE = 25 * HOUR;

const KINDS = new Map<unknown, ReceiptKind>([
  ['processed', 'sent'],
  ['deferred', 'delayed'],
  ['delivered', 'delivered'],
  ['bounce', 'hard_bounce'],
  ['dropped', 'rejected'],
  ['spamreport', 'complaint'],
  ['open', 'opened'],
  ['click', 'clicked'],
]);

const LISTS: unknown[] = ['Bounced Address', 'Spam Reporting Address', 'Unsubscribed Address'];

export const feed: SignedFeed = {
  fault({ headers, now }) {
    const missing = [SIGNATURE, TIMESTAMP].find((name) => !headers[name]);
    if (missing) return `The ${missing} header is missing`;
    const fresh = Math.abs(now - Number(headers[TIMESTAMP]) * SECOND) <= TOLERANCE;
    return fresh
      ? undefined
      : `The ${TIMESTAMP} header must be in epoch seconds, and within 25 hours of now`;
  },
  verify(secret, { headers, body }) {
    try {
      const der = Buffer.from(secret.replace(/-----[A-Z ]+-----/g, ''), 'base64');
      return createVerify('sha256')
        .update(headers[TIMESTAMP] ?? '')
        .update(body)
        .verify(
          createPublicKey({ key: der, format: 'der', type: 'spki' }),
          headers[SIGNATURE] ?? '',
          'base64',
        );
    } catch {
      return false;
    }
  },
  read: (events, { now }) =>
    Array.isArray(events)
      ? { value: events.filter(isObject).map((event) => receiptOf(event, now)) }
      : { problem: invalid('body', 'must be an array of events') },
};

function receiptOf(event: Record<string, unknown>, now: number): Receipt {
  const kind = KINDS.get(event.event) ?? 'other';
  // The send's X-Message-Id, then the name of a server. Only old ids have dots of their own.
  const id = textOf(event.sg_message_id);
  const isSoft = kind === 'hard_bounce' && (event.type ?? 'bounce') !== 'bounce';
  return {
    kind: isSoft ? 'soft_bounce' : kind,
    failed: isSoft || undefined,
    recipients: addressesIn([event.email]),
    at: epochOf(event.timestamp) ?? now,
    providerMessageId: id?.split(id.includes('.filter') ? '.filter' : '.')[0],
    reportId: textOf(event.sg_event_id),
    listed: (kind === 'rejected' && LISTS.includes(event.reason)) || undefined,
    ...tagsIn(event),
  };
}
