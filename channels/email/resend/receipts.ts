import { invalid, isObject } from '../../../base/problem.ts';
import { headerFault, verifyStandardWebhook } from '../../../base/standard-webhooks.ts';
import type { ReceiptKind } from '../../receipt.ts';
import { addressesIn, fieldsOf, tagsIn, textOf, timeOf } from '../../receipt-fields.ts';
import type { SignedFeed } from '../../signed-feed.ts';
import { namesFailure } from '../ses/receipts.ts';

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
  read(event, { headers, now }) {
    if (!isObject(event) || typeof event.type !== 'string')
      return { problem: invalid('type', 'is required') };
    const data = fieldsOf(event.data);
    // A bounce without a type is a hard one: Resend once reported no others.
    const { type = 'Permanent', subType } = fieldsOf(data.bounce);
    const kind = KINDS.get(event.type) ?? 'other';
    return {
      value: [
        {
          kind: kind === 'hard_bounce' && type !== 'Permanent' ? 'soft_bounce' : kind,
          recipients: addressesIn([data.to].flat()),
          at: timeOf(event.created_at) ?? now,
          providerMessageId: textOf(data.email_id),
          reportId: textOf(headers['svix-id']),
          listed:
            event.type === 'email.suppressed' || textOf(subType)?.includes('Suppress') || undefined,
          // Resend passes on SES's subtypes, and no action.
          failed: (type !== 'Permanent' && namesFailure(subType)) || undefined,
          ...tagsIn(data.tags),
        },
      ],
    };
  },
};
