export type ReceiptKind =
  | 'sent'
  | 'delayed'
  | 'delivered'
  | 'soft_bounce'
  | 'hard_bounce'
  | 'complaint'
  | 'opted_out'
  | 'rejected'
  | 'opened'
  | 'clicked'
  | 'other';

/** What a provider reported about one message, in the same shape whatever the feed. */
export interface Receipt {
  kind: ReceiptKind;
  /** Bare addresses, each spelt as the provider spelt it, or phone numbers in E.164. */
  recipients: string[];
  at: number;
  providerMessageId?: string;
  /** The provider's id for the report itself, where it has one. */
  reportId?: string;
  /** The provider sent nothing, because the address was already on its own suppression list. */
  listed?: true;
  /** For a soft bounce: it says that the message did not arrive. An auto-reply is reported as one too, and does not. */
  failed?: true;
  deployment?: string;
  attempt?: string;
  /** For a signature that does not cover the report. The first report under an `id` is the only one, until the signature is stale. */
  nonce?: { id: string; digest: string; until: number };
}

/** What the gateway puts on the receipts queue. The stack's own SES events arrive there as SES wrote them. */
export interface ReceiptMessage {
  v: 1;
  receipt: Receipt;
}

export const isReceiptMessage = (message: object): message is ReceiptMessage =>
  'v' in message && message.v === 1 && 'receipt' in message;

export const DEPLOYMENT_TAG = 'postroom_deployment';
export const ATTEMPT_TAG = 'postroom_attempt';
