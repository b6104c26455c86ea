import { isObject, objectIn } from '../../../base/problem.ts';
import { ATTEMPT_TAG, DEPLOYMENT_TAG, type Receipt, type ReceiptKind } from '../../receipt.ts';
import { addressesIn, fieldsOf, textOf, timeOf } from '../../receipt-fields.ts';

/** For each type: its kind, the key of its details, and the key there that lists whom it is about. */
const TYPES = new Map<string, [ReceiptKind, string, string?]>([
  ['Send', ['sent', 'send']],
  ['Delivery', ['delivered', 'delivery', 'recipients']],
  ['DeliveryDelay', ['delayed', 'deliveryDelay', 'delayedRecipients']],
  ['Bounce', ['soft_bounce', 'bounce', 'bouncedRecipients']],
  ['Complaint', ['complaint', 'complaint', 'complainedRecipients']],
  ['Reject', ['rejected', 'reject']],
  ['Rendering Failure', ['rejected', 'failure']],
  ['Open', ['opened', 'open']],
  ['Click', ['clicked', 'click']],
]);

/**
 * Reads an identity notification, a configuration set's event, or either inside an EventBridge envelope.
 * Anything else, such as the plain text with which SES tests a topic, is of kind `other`.
 */
export function readSesEvent(text: string, arrivedAt: number): Receipt {
  const message = objectIn(text);
  const event = isObject(message.detail) ? message.detail : message;
  const [kind, detailKey, listKey] = TYPES.get(
    String(event.eventType ?? event.notificationType),
  ) ?? ['other', ''];
  const mail = fieldsOf(event.mail);
  const detail = fieldsOf(event[detailKey]);
  const tag = (name: string): string | undefined => textOf([fieldsOf(mail.tags)[name]].flat()[0]);
  const refined = refine(kind, detail);
  return {
    kind: refined,
    recipients: addressesIn(
      [listKey ? detail[listKey] : mail.destination]
        .flat()
        .map((entry) => (isObject(entry) ? entry.emailAddress : entry)),
    ),
    at: timeOf(detail.timestamp) ?? arrivedAt,
    providerMessageId: textOf(mail.messageId),
    reportId: textOf(detail.feedbackId),
    listed:
      /^On\w+SuppressionList$/.test(String(detail.bounceSubType ?? detail.complaintSubType)) ||
      undefined,
    failed: (refined === 'soft_bounce' && reportsFailure(detail)) || undefined,
    deployment: tag(DEPLOYMENT_TAG),
    attempt: tag(ATTEMPT_TAG),
  };
}

function refine(kind: ReceiptKind, detail: Record<string, unknown>): ReceiptKind {
  if (kind === 'soft_bounce' && detail.bounceType === 'Permanent') return 'hard_bounce';
  if (kind === 'complaint' && detail.complaintFeedbackType === 'not-spam') return 'other';
  return kind;
}

/** SES calls an auto-reply a Transient, General bounce, and gives it no action. */
function reportsFailure({ bouncedRecipients, bounceSubType }: Record<string, unknown>): boolean {
  const actions = [bouncedRecipients]
    .flat()
    .flatMap((recipient) => textOf(fieldsOf(recipient).action)?.toLowerCase() ?? []);
  return actions.length > 0 ? actions.includes('failed') : namesFailure(bounceSubType);
}

export const namesFailure = (subType: unknown): boolean =>
  /^(MailboxFull|MessageTooLarge|\w+Rejected)$/.test(String(subType));
