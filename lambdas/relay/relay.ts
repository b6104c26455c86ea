import type { DynamoDBBatchResponse, DynamoDBRecord } from 'aws-lambda';
import { CLASSES, type Class } from '../contract/classes.ts';
import type { LaneMessage } from '../contract/notification.ts';
import { together } from '../runtime/async.ts';
import type { Queue } from '../runtime/queue.ts';

/** Puts each notification that has become ready on its lane. The event source filters out every other record. */
export async function relay(lanes: Record<Class, Queue>, records: DynamoDBRecord[]): Promise<DynamoDBBatchResponse> {
  const hints = records.map(({ dynamodb }) => ({
    lane: dynamodb?.NewImage?.class?.S,
    message: { v: 1, id: dynamodb?.NewImage?.id?.S ?? '' } satisfies LaneMessage,
    itemIdentifier: dynamodb?.SequenceNumber ?? '',
  }));
  const sends = CLASSES.map((klass) =>
    lanes[klass].trySendAll(hints.filter(({ lane }) => lane === klass).map(({ message }) => message)),
  );
  const refused = new Set<unknown>((await together(sends)).flat());
  return {
    batchItemFailures: hints.filter(({ message }) => refused.has(message)).map(({ itemIdentifier }) => ({ itemIdentifier })),
  };
}
