import type { Context, SQSEvent, SQSRecord } from 'aws-lambda';
import type { Receipt, ReceiptMessage } from '../contract/receipt.ts';
import { readSesEvent } from '../feeds/ses.ts';
import { openLedger } from '../ledger/ledger.ts';
import { Source } from '../runtime/batch.ts';
import { env } from '../runtime/environment.ts';
import { handle } from '../runtime/handle.ts';
import { reconcile } from './reconcile.ts';

const source = new Source();
const ledger = openLedger(env('TABLE'));

const receiptIn = ({ body, attributes }: SQSRecord): Receipt =>
  body.startsWith('{"v":1,')
    ? (JSON.parse(body) as ReceiptMessage).receipt
    : readSesEvent(body, Number(attributes.SentTimestamp));

export const handler = handle((event: SQSEvent, context: Context) =>
  source.each(event, context, async (record) => reconcile(ledger, receiptIn(record))),
);
