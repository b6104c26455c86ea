import type { Context, SQSEvent, SQSRecord } from 'aws-lambda';
import { objectIn } from '../../base/problem.ts';
import { readSesEvent } from '../../channels/email/ses/receipts.ts';
import type { Receipt, ReceiptMessage } from '../../channels/receipt.ts';
import { readSmsEvent } from '../../channels/sms/sms/receipts.ts';
import { openLedger } from '../ledger/ledger.ts';
import { reportStuck, Source } from '../queues/source.ts';
import { handle } from '../runtime/handle.ts';
import { metered } from '../runtime/metrics.ts';
import { reconcile } from './reconcile.ts';

const source = new Source();
const ledger = openLedger();

/** From the gateway, or from the stack's own SES or SMS events. */
function receiptIn({ body, attributes }: SQSRecord): Receipt {
  if (body.startsWith('{"v":1,')) return (JSON.parse(body) as ReceiptMessage).receipt;
  const sentAt = Number(attributes.SentTimestamp);
  return readSmsEvent(objectIn(body), sentAt) ?? readSesEvent(body, sentAt);
}

export const handler = handle(
  metered((event: SQSEvent, context: Context) => {
    reportStuck(event);
    return source.each(event, context, async (record) => reconcile(ledger, receiptIn(record)));
  }),
);
