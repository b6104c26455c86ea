import { randomUUID } from 'node:crypto';
import {
  ChangeMessageVisibilityCommand,
  DeleteMessageCommand,
  GetQueueAttributesCommand,
  type QueueAttributeName,
  ReceiveMessageCommand,
  SendMessageBatchCommand,
  SendMessageCommand,
  SQSClient,
} from '@aws-sdk/client-sqs';
import { chunks, together } from '../../base/async.ts';
import { passingFault } from '../../base/fault.ts';
import type { LaneMessage } from '../../core/notification/lanes.ts';
import { CLIENT_CONFIG } from '../runtime/aws.ts';
import { logFault } from '../runtime/log.ts';

const sqs = new SQSClient(CLIENT_CONFIG);

// SQS refuses these two characters, and JSON.stringify leaves them unescaped.
const serialise = (message: unknown): string =>
  JSON.stringify(message).replace(
    /[\uFFFE\uFFFF]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16)}`,
  );

export interface Received {
  id: string;
  handle: string;
  body: string;
  sentAt: number;
  group?: string;
}

export class Queue {
  readonly #url: string;

  constructor(url: string) {
    this.#url = url;
  }

  send(message: unknown): Promise<void> {
    return this.sendText(serialise(message));
  }

  async sendText(body: string, group?: string): Promise<void> {
    await sqs.send(
      new SendMessageCommand({
        QueueUrl: this.#url,
        MessageBody: body,
        ...this.#grouping({ group }),
      }),
    );
  }

  /** Sends small messages, and returns those that SQS did not take. */
  async trySendAll<T>(messages: T[]): Promise<T[]> {
    const refused = await together(
      chunks(messages, 10).map(async (batch) => this.#sendBatch(await this.#sendBatch(batch))),
    );
    return refused.flat();
  }

  async sendAll(messages: unknown[]): Promise<void> {
    if ((await this.trySendAll(messages)).length > 0) throw passingFault('MessagesNotQueued');
  }

  /** Repeats do no harm, and a second hint may be needed within the five minutes for which SQS would drop it. */
  #grouping(message: unknown): object {
    return this.#url.endsWith('.fifo')
      ? { MessageGroupId: (message as LaneMessage).group, MessageDeduplicationId: randomUUID() }
      : {};
  }

  // A batch can answer 200 and still list entries as failed.
  async #sendBatch<T>(batch: T[]): Promise<T[]> {
    if (batch.length === 0) return [];
    const Entries = batch.map((message, index) => ({
      Id: `${index}`,
      MessageBody: serialise(message),
      ...this.#grouping(message),
    }));
    try {
      const { Successful = [] } = await sqs.send(
        new SendMessageBatchCommand({ QueueUrl: this.#url, Entries }),
      );
      return batch.filter((_, index) => !Successful.some(({ Id }) => Id === `${index}`));
    } catch (error) {
      logFault('A batch could not be queued', error);
      return batch;
    }
  }

  async hide(receiptHandle: string, milliseconds: number): Promise<void> {
    const VisibilityTimeout = Math.max(1, Math.ceil(milliseconds / 1000));
    await sqs.send(
      new ChangeMessageVisibilityCommand({
        QueueUrl: this.#url,
        ReceiptHandle: receiptHandle,
        VisibilityTimeout,
      }),
    );
  }

  async show(ReceiptHandle: string): Promise<void> {
    await sqs.send(
      new ChangeMessageVisibilityCommand({
        QueueUrl: this.#url,
        ReceiptHandle,
        VisibilityTimeout: 0,
      }),
    );
  }

  /** It waits a second, since a poll that does not wait asks only some of SQS's servers. */
  async receive(hideFor: number): Promise<Received[]> {
    const { Messages = [] } = await sqs.send(
      new ReceiveMessageCommand({
        QueueUrl: this.#url,
        MaxNumberOfMessages: 10,
        WaitTimeSeconds: 1,
        VisibilityTimeout: hideFor / 1000,
        MessageSystemAttributeNames: ['SentTimestamp', 'MessageGroupId'],
      }),
    );
    return Messages.map(
      ({ MessageId: id = '', ReceiptHandle: handle = '', Body: body = '', Attributes }) => ({
        id,
        handle,
        body,
        sentAt: Number(Attributes?.SentTimestamp),
        group: Attributes?.MessageGroupId,
      }),
    );
  }

  async delete(ReceiptHandle: string): Promise<void> {
    await sqs.send(new DeleteMessageCommand({ QueueUrl: this.#url, ReceiptHandle }));
  }

  /** About how many messages wait for a worker, and how many are hidden or being looked at. */
  async counts(): Promise<{ waiting: number; inFlight: number }> {
    const AttributeNames: QueueAttributeName[] = [
      'ApproximateNumberOfMessages',
      'ApproximateNumberOfMessagesNotVisible',
    ];
    const { Attributes } = await sqs.send(
      new GetQueueAttributesCommand({ QueueUrl: this.#url, AttributeNames }),
    );
    const [waiting = 0, inFlight = 0] = AttributeNames.map((name) => Number(Attributes?.[name]));
    return { waiting, inFlight };
  }

  async size(): Promise<number> {
    const { waiting, inFlight } = await this.counts();
    return waiting + inFlight;
  }
}
