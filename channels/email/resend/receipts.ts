import { invalid, isObject } from '../../../base/problem.ts';
import { headerFault, verifyStandardWebhook } from '../../../base/standard-webhooks.ts';
import type { Receipt, ReceiptKind } from '../../receipt.ts';
import { addressesIn, fieldsOf, flag, tagsIn, textOf, timeOf } from '../../receipt-fields.ts';
import type { FeedRequest, SignedFeed } from '../../signed-feed.ts';
import { isFailureSubType } from '../ses/receipts.ts';

const KINDS = new Map<unknown, ReceiptKind>([
  ['email.sent', 'sent'],
  ['email.delivered', 'delivered'],
  ['email.delivery_delayed', 'delayed'],
  ['email.bounced', 'hard_bounce'],
  ['email.complained', 'complaint'],
  ['email.failed', 'rejected'],
  ['email.suppressed', 'rejected'],
  ['email.opened', 'opened'],
  ['email.clicked', 'clicked'],
]);

export const feed: SignedFeed = {
  fault: ({ headers, now }) => headerFault(headers, now, 'svix'),
  verify: (secret, { headers, body }) => verifyStandardWebhook(secret, headers, body, 'svix'),
  read(event, request) {
    if (!isObject(event) || typeof event.type !== 'string') {
      return { problem: invalid('type', 'is required') };
    }
    return { value: [receiptOf(event, request)] };
  },
};

function receiptOf(event: Record<string, unknown>, { headers, now }: FeedRequest): Receipt {
  const data = fieldsOf(event.data);
  // A bounce without a type is a hard one: Resend once reported no others.
  const { type: bounceType = 'Permanent', subType } = fieldsOf(data.bounce);
  const isSoft = bounceType !== 'Permanent';
  const kind = KINDS.get(event.type) ?? 'other';
  return {
    kind: kind === 'hard_bounce' && isSoft ? 'soft_bounce' : kind,
    recipients: addressesIn([data.to].flat()),
    at: timeOf(event.created_at) ?? now,
    providerMessageId: textOf(data.email_id),
    reportId: textOf(headers['svix-id']),
    listed: flag(event.type === 'email.suppressed' || textOf(subType)?.includes('Suppress')),
    // Resend passes on SES's subtype, but not the `action` that says whether the mail failed.
    failed: flag(isSoft && isFailureSubType(subType)),
    ...tagsIn(data.tags),
  };
}
