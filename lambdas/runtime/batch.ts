import type { SQSBatchResponse, SQSEvent, SQSRecord } from 'aws-lambda';
import { MINUTE, SECOND } from '../contract/time.ts';
import { logFault } from './log.ts';
import type { Queue } from './queue.ts';

/** Nothing when the message is finished with, or how long it should stay away. */
export type Disposal = { comeBackIn: number } | undefined;

export const receivesOf = (record: SQSRecord): number => Number(record.attributes.ApproximateReceiveCount);

/** From 3 seconds, so that a blip costs little, to an hour in all over the ten receives before the dead-letter queue. */
const afterFault = (receives: number): number => Math.min(3 ** receives * SECOND, 15 * MINUTE);

/** Works on every record at once. One that throws or asks to wait comes back alone. */
export async function eachRecord(
  event: SQSEvent,
  source: Queue,
  work: (record: SQSRecord) => Promise<Disposal> | Promise<void>,
): Promise<SQSBatchResponse> {
  const kept = await Promise.all(
    event.Records.map(async (record) => {
      const ids = { message_id: record.messageId };
      const disposal = await work(record).catch((error: unknown) => {
        logFault('A message failed and will come back', error, ids);
        return { comeBackIn: afterFault(receivesOf(record)) };
      });
      if (!disposal) return [];
      await source
        .hide(record.receiptHandle, disposal.comeBackIn)
        .catch((error: unknown) => logFault("A message will come back after the queue's own visibility timeout", error, ids));
      return [{ itemIdentifier: record.messageId }];
    }),
  );
  return { batchItemFailures: kept.flat() };
}
