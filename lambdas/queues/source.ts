import type { Context, SQSBatchResponse, SQSEvent, SQSRecord } from 'aws-lambda';
import { MINUTE, SECOND } from '../../base/time.ts';
import { LONGEST_ABSENCE } from '../../core/stack/redelivery.ts';
import { env } from '../runtime/environment.ts';
import { logFault } from '../runtime/log.ts';
import { count, publishMetrics } from '../runtime/metrics.ts';
import { Queue } from './queue.ts';

/** Nothing when the message is finished with, or how long it should stay away. */
export type Redelivery = { comeBackIn: number } | undefined;

export const receivesOf = (record: SQSRecord): number =>
  Number(record.attributes.ApproximateReceiveCount);

/** A message whose fault is its own is dead-lettered after this many, which take about an hour. */
const TRIES = 10;

/** Anything but a bug of ours, or a service's clear refusal: an outage, a throttle or a conflict. */
function isPassing(error: unknown): boolean {
  const { name, isPassing, $metadata } = error as Error & {
    isPassing?: true;
    $metadata?: { httpStatusCode?: number };
  };
  if (isPassing || /Timeout|Abort|Throttl|Throughput|LimitExceeded|^Transaction/.test(name))
    return true;
  const status = $metadata?.httpStatusCode ?? 0;
  return $metadata !== undefined && (status < 400 || status >= 500 || status === 429);
}

/** The queue that feeds this function. */
export class Source {
  readonly isSecurity = env('TRACK') === 'security';
  readonly #queue = new Queue(env('SOURCE_QUEUE'));
  readonly #deadLetters = new Queue(env('DEAD_LETTER_QUEUE'));

  /** Works on every record at once. One that throws or asks to wait comes back alone. */
  async each(
    event: SQSEvent,
    context: Context,
    work: (record: SQSRecord) => Promise<Redelivery> | Promise<void>,
  ): Promise<SQSBatchResponse> {
    const kept = await Promise.all(
      event.Records.map(async (record) => {
        // If this worker dies, the queue would hide its messages for six timeouts. Security mail waits for only one.
        const insured = this.isSecurity && this.#hide(record, context.getRemainingTimeInMillis());
        const disposal = await work(record).catch((error: unknown) =>
          this.#afterFault(record, error),
        );
        await insured;
        if (!disposal) return [];
        await this.#hide(record, disposal.comeBackIn);
        return [{ itemIdentifier: record.messageId }];
      }),
    );
    return { batchItemFailures: kept.flat() };
  }

  /** SQS's own limit on receives cannot tell an outage from a bad message, so it is set high, and this tells them apart. */
  async #afterFault(record: SQSRecord, error: unknown): Promise<Redelivery> {
    logFault('A message failed', error, { message_id: record.messageId });
    const wait = 3 ** receivesOf(record) * SECOND;
    if (isPassing(error)) return { comeBackIn: Math.min(wait, LONGEST_ABSENCE) };
    const later = { comeBackIn: Math.min(wait, 15 * MINUTE) };
    if (receivesOf(record) < TRIES) return later;
    return this.#deadLetters.sendText(record.body, record.attributes.MessageGroupId).then(
      () => undefined,
      () => later,
    );
  }

  #hide({ receiptHandle, messageId }: SQSRecord, milliseconds: number): Promise<void> {
    return this.#queue
      .hide(receiptHandle, milliseconds)
      .catch((error: unknown) =>
        logFault("A message's visibility could not be changed", error, { message_id: messageId }),
      );
  }
}

/**
 * A message that kills its worker never reaches `Source`'s judgement, and SQS takes days to dead-letter it. So one that
 * keeps coming back raises the alarm before it is worked on. Not for lanes, whose messages come back on purpose.
 */
export function reportStuck({ Records }: SQSEvent): void {
  const stuck = Records.filter((record) => receivesOf(record) > 2 * TRIES);
  if (stuck.length === 0) return;
  count('DeadLetters', {}, stuck.length);
  publishMetrics();
}
