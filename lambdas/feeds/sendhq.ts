import { createHmac } from 'node:crypto';
import { type Checked, invalid, isObject } from '../contract/problem.ts';
import type { Receipt, ReceiptKind } from '../contract/receipt.ts';
import { addressesIn, textOf, timeOf } from './fields.ts';
import { sameText } from './same-text.ts';

const KINDS = new Map<string, ReceiptKind>([
  ['delivered', 'delivered'],
  ['bounced', 'hard_bounce'],
  ['complained', 'complaint'],
]);

export const verifySendhq = (secret: string, signature: string, body: Uint8Array): boolean =>
  sameText(signature.trim().toLowerCase(), createHmac('sha256', secret).update(body).digest('hex'));

export function readSendhqEvent(event: unknown, arrivedAt: number): Checked<Receipt> {
  if (!isObject(event) || typeof event.event_type !== 'string') return { problem: invalid('event_type', 'is required') };
  const kind = KINDS.get(event.event_type.toLowerCase()) ?? 'other';
  const recipients = addressesIn([event.recipient].flat());
  if (kind !== 'other' && recipients.length === 0) return { problem: invalid('recipient', 'must be an email address') };
  return {
    value: {
      kind,
      recipients,
      at: timeOf(event.timestamp) ?? arrivedAt,
      providerMessageId: textOf(event.message_id),
      reportId: textOf(event.event_id),
    },
  };
}
