import { createHash } from 'node:crypto';
import { invalid, isObject } from '../../../base/problem.ts';
import { sameText } from '../../../base/same-text.ts';
import type { Receipt, ReceiptKind } from '../../receipt.ts';
import { tagsIn, textOf, timeOf } from '../../receipt-fields.ts';
import type { SignedFeed } from '../../signed-feed.ts';

const HEADER = 'x-solapi-secret';

function kindOf(status: string): ReceiptKind {
  if (status === '4000') return 'delivered';
  if (status === '2000' || status === '3000') return 'sent';
  // No failure suppresses the number: one without KakaoTalk may still take SMS.
  return /^[123]\d{3}$/.test(status) ? 'soft_bounce' : 'other';
}

function readReport(entry: Record<string, unknown>, arrivedAt: number): Receipt {
  // A report comes bare or, as Solapi's Python SDK has it, under `data`.
  const report = isObject(entry.data) ? entry.data : entry;
  const [, national] = /^0([1-9]\d{7,9})$/.exec(textOf(report.to) ?? '') ?? [];
  return {
    kind: kindOf(textOf(report.statusCode) ?? ''),
    recipients: national ? [`+82${national}`] : [],
    at: timeOf(report.dateReceived) ?? timeOf(report.dateReported) ?? arrivedAt,
    providerMessageId: textOf(report.messageId),
    ...tagsIn(report.customFields),
  };
}

/**
 * Solapi signs nothing. Each request carries the SHA-1 of the webhook's secret, which is in effect
 * a password.
 */
export const feed: SignedFeed = {
  fault: ({ headers }) => (headers[HEADER] ? undefined : 'The X-Solapi-Secret header is missing'),
  verify(secret, { headers }) {
    const given = headers[HEADER]?.trim().toLowerCase() ?? '';
    return sameText(given, createHash('sha1').update(secret).digest('hex'));
  },
  read(json, { now }) {
    if (!Array.isArray(json)) {
      return { problem: invalid('body', 'must be an array of message reports') };
    }
    return { value: json.filter(isObject).map((entry) => readReport(entry, now)) };
  },
};
