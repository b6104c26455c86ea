import type { Receipt, ReceiptKind } from '../../receipt.ts';
import { fieldsOf, flag, tagsIn, textOf } from '../../receipt-fields.ts';

function kindOf({ eventType, messageStatus, isFinal }: Record<string, unknown>): ReceiptKind {
  if (messageStatus === 'OPTED_OUT') return 'opted_out';
  switch (eventType) {
    case 'TEXT_DELIVERED':
      return 'delivered';
    // The carrier has it. In some countries nothing more is ever said, and AWS uses this in place
    // of TEXT_DELIVERED.
    case 'TEXT_SUCCESSFUL':
      return isFinal === true ? 'delivered' : 'sent';
    case 'TEXT_QUEUED':
    case 'TEXT_PENDING':
    case 'TEXT_SENT':
      return 'sent';
    case 'TEXT_INVALID':
      return 'hard_bounce';
    // AWS also says this after 72 hours without word from the carrier, so it proves no failure.
    case 'TEXT_UNKNOWN':
      return 'other';
    default:
      return isFinal === false ? 'delayed' : 'soft_bounce';
  }
}

/** Reads what an End User Messaging configuration set publishes about a text message. */
export function readSmsEvent(json: unknown, arrivedAt: number): Receipt | undefined {
  const event = fieldsOf(json);
  if (!textOf(event.eventType)?.startsWith('TEXT_')) return undefined;
  const [, digits] = /^\+?([1-9]\d{1,14})$/.exec(textOf(event.destinationPhoneNumber) ?? '') ?? [];
  const kind = kindOf(event);
  return {
    kind,
    failed: flag(kind === 'soft_bounce'),
    recipients: digits ? [`+${digits}`] : [],
    at: typeof event.eventTimestamp === 'number' ? event.eventTimestamp : arrivedAt,
    providerMessageId: textOf(event.messageId),
    ...tagsIn(event.context),
  };
}
