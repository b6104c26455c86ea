// Postroom does not send by SendHQ, and only takes its receipts. So it has no spec or adapter.

import { createHmac } from 'node:crypto';
import { type Checked, invalid, isObject } from '../../../base/problem.ts';
import { sameText } from '../../../base/same-text.ts';
import type { Receipt, ReceiptKind } from '../../receipt.ts';
import { addressesIn, textOf, timeOf } from '../../receipt-fields.ts';
import type { SignedFeed } from '../../signed-feed.ts';

const KINDS = new Map<string, ReceiptKind>([
  ['delivered', 'delivered'],
  ['bounced', 'hard_bounce'],
  ['complained', 'complaint'],
]);

function verifySendhq(secret: string, signature: string, body: Uint8Array): boolean {
  const expected = createHmac('sha256', secret).update(body).digest('hex');
  return sameText(signature.trim().toLowerCase(), expected);
}

function readSendhqEvent(event: unknown, arrivedAt: number): Checked<Receipt[]> {
  if (!isObject(event) || typeof event.event_type !== 'string') {
    return { problem: invalid('event_type', 'is required') };
  }
  const kind = KINDS.get(event.event_type.toLowerCase()) ?? 'other';
  const recipients = addressesIn([event.recipient].flat());
  if (kind !== 'other' && recipients.length === 0) {
    return { problem: invalid('recipient', 'must be an email address') };
  }
  const receipt: Receipt = {
    kind,
    recipients,
    at: timeOf(event.timestamp) ?? arrivedAt,
    providerMessageId: textOf(event.message_id),
    reportId: textOf(event.event_id),
  };
  return { value: [receipt] };
}

export const sendhqFeed = (header: string): SignedFeed => ({
  fault: ({ headers }) => (headers[header] ? undefined : `The ${header} header is missing`),
  verify: (secret, { headers, body }) => verifySendhq(secret, headers[header] ?? '', body),
  read: (event, { now }) => readSendhqEvent(event, now),
});
