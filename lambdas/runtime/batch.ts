import type { Context, SQSBatchResponse, SQSEvent, SQSRecord } from 'aws-lambda';
import { MINUTE, SECOND } from '../contract/time.ts';
import { env } from './environment.ts';
import { logFault } from './log.ts';
import { Queue } from './queue.ts';

/** Nothing when the message is finished with, or how long it should stay away. */
export type Disposal = { comeBackIn: number } | undefined;

export const receivesOf = (record: SQSRecord): number => Number(record.attributes.ApproximateReceiveCount);

/** From 3 seconds, so that a blip costs little, to an hour in all over the ten receives before the dead-letter queue. */
const afterFault = (receives: number): number => Math.min(3 ** receives * SECOND, 15 * MINUTE);

/** The queue that feeds this function. */
export class Source {
  readonly isSecurity = env('TRACK') === 'security';
  readonly #queue = new Queue(env('SOURCE_QUEUE'));

  /** Works on every record at once. One that throws or asks to wait comes back alone. */
  async each(
    event: SQSEvent,
    context: Context,
    work: (record: SQSRecord) => Promise<Disposal> | Promise<void>,
  ): Promise<SQSBatchResponse> {
    const kept = await Promise.all(
      event.Records.map(async (record) => {
        // If this worker dies, the queue would hide its messages for six timeouts. Security mail waits for only one.
        const insured = this.isSecurity && this.#hide(record, context.getRemainingTimeInMillis());
        const disposal = await work(record).catch((error: unknown) => {
          logFault('A message failed and will come back', error, { message_id: record.messageId });
          return { comeBackIn: afterFault(receivesOf(record)) };
        });
        await insured;
        if (!disposal) return [];
        await this.#hide(record, disposal.comeBackIn);
        return [{ itemIdentifier: record.messageId }];
      }),
    );
    return { batchItemFailures: kept.flat() };
  }

  #hide({ receiptHandle, messageId }: SQSRecord, milliseconds: number): Promise<void> {
    return this.#queue
      .hide(receiptHandle, milliseconds)
      .catch((error: unknown) => logFault("A message's visibility could not be changed", error, { message_id: messageId }));
  }
}
