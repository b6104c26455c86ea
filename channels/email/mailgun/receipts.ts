import { createHmac } from 'node:crypto';
import { hash } from '../../../base/hash.ts';
import { invalid, isObject, objectIn } from '../../../base/problem.ts';
import { sameText } from '../../../base/same-text.ts';
import { HOUR, SECOND } from '../../../base/time.ts';
import type { ReceiptKind } from '../../receipt.ts';
import { addressesIn, epochOf, fieldsOf, tagsIn, textOf } from '../../receipt-fields.ts';
import type { SignedFeed } from '../../signed-feed.ts';

/** Mailgun retries for a little over 8 hours, and does not promise to sign again. */
const TOLERANCE = 9 * HOUR;

const KINDS = new Map<unknown, ReceiptKind>([
  ['accepted', 'sent'],
  ['delivered', 'delivered'],
  ['rejected', 'rejected'],
  ['complained', 'complaint'],
  ['opened', 'opened'],
  ['clicked', 'clicked'],
]);

const FAILURES = new Map<unknown, ReceiptKind>([
  ['bounce', 'hard_bounce'],
  ['suppress-bounce', 'hard_bounce'],
  ['suppress-complaint', 'rejected'],
  ['suppress-unsubscribe', 'rejected'],
]);

function kindOf(event: Record<string, unknown>): ReceiptKind {
  if (event.event !== 'failed') return KINDS.get(event.event) ?? 'other';
  if (event.severity !== 'permanent') return 'delayed';
  // A block, or retries that ran out, is permanent too, and says nothing against the address.
  const noSuchMailbox = fieldsOf(event['delivery-status'])['enhanced-code'] === '5.1.1';
  return FAILURES.get(event.reason) ?? (noSuchMailbox ? 'hard_bounce' : 'soft_bounce');
}

function signatureIn(json: unknown): { timestamp: string; token: string; signature: string } {
  const { timestamp, token, signature } = fieldsOf(fieldsOf(json).signature);
  return {
    timestamp: textOf(timestamp) ?? '',
    token: textOf(token) ?? '',
    signature: textOf(signature) ?? '',
  };
}

export const feed: SignedFeed = {
  fault(posted) {
    const { timestamp, token, signature } = signatureIn(objectIn(posted.body));
    if (!timestamp || !token || !signature)
      return 'The body must be JSON with signature.timestamp, .token and .signature';
    // Nothing parts the two in the HMAC, so a looser reading would let the timestamp take in some of the token, and make it new.
    const fresh =
      /^\d{10}$/.test(timestamp) && Math.abs(posted.now - Number(timestamp) * SECOND) <= TOLERANCE;
    return fresh
      ? undefined
      : 'signature.timestamp must be in epoch seconds, and within 9 hours of now';
  },
  verify(secret, posted) {
    const { timestamp, token, signature } = signatureIn(objectIn(posted.body));
    const key = secret.trim();
    return (
      key !== '' &&
      sameText(signature, createHmac('sha256', key).update(`${timestamp}${token}`).digest('hex'))
    );
  },
  read(json, { now }) {
    const event = fieldsOf(json)['event-data'];
    if (!isObject(event)) return { problem: invalid('event-data', 'is required') };
    const { timestamp, token } = signatureIn(json);
    return {
      value: [
        {
          kind: kindOf(event),
          failed: kindOf(event) === 'soft_bounce' || undefined,
          recipients: addressesIn([event.recipient]),
          at: epochOf(event.timestamp) ?? now,
          providerMessageId: textOf(
            fieldsOf(fieldsOf(event.message).headers)['message-id'],
          )?.replace(/^<|>$/g, ''),
          reportId: textOf(event.id),
          listed: textOf(event.reason)?.startsWith('suppress-') || undefined,
          ...tagsIn(event['user-variables']),
          nonce: { id: token, digest: hash(event), until: Number(timestamp) * SECOND + TOLERANCE },
        },
      ],
    };
  },
};
