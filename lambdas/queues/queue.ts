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
import { SECOND } from '../../base/time.ts';
import type { LaneMessage } from '../../core/notification/lanes.ts';
import { CLIENT_CONFIG } from '../runtime/aws.ts';
import { logFault } from '../runtime/log.ts';

const sqs = new SQSClient(CLIENT_CONFIG);

/** The most that SQS sends or receives in one call. */
const BATCH_SIZE = 10;

// SQS refuses these two characters, and JSON.stringify leaves them unescaped.
const serialise = (message: unknown): string =>
  JSON.stringify(message).replace(
    /[\uFFFE\uFFFF]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16)}`,
  );

export interface Received {
  id: string;
  receiptHandle: string;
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
    const input = { QueueUrl: this.#url, MessageBody: body, ...this.#groupFields(group) };
    await sqs.send(new SendMessageCommand(input));
  }

  /** Sends small messages, and gives those that SQS did not take in two tries. */
  async trySendAll<T>(messages: T[]): Promise<T[]> {
    const sendings = chunks(messages, BATCH_SIZE).map(async (batch) => {
      const refusedOnce = await this.#sendBatch(batch);
      return this.#sendBatch(refusedOnce);
    });
    const refused = await together(sendings);
    return refused.flat();
  }

  async sendAll(messages: unknown[]): Promise<void> {
    const refused = await this.trySendAll(messages);
    if (refused.length > 0) throw passingFault('MessagesNotQueued');
  }

  /** Gives those that SQS did not take. */
  async #sendBatch<T>(batch: T[]): Promise<T[]> {
    if (batch.length === 0) return [];
    const Entries = batch.map((message, index) => ({
      Id: `${index}`,
      MessageBody: serialise(message),
      ...this.#groupFields((message as LaneMessage).group),
    }));
    try {
      const command = new SendMessageBatchCommand({ QueueUrl: this.#url, Entries });
      const { Successful = [] } = await sqs.send(command);
      // A batch can answer 200 and still list entries as failed.
      return batch.filter((_, index) => !Successful.some(({ Id }) => Id === `${index}`));
    } catch (error) {
      logFault('A batch could not be queued', error);
      return batch;
    }
  }

  /** On a standard queue, a group is what SQS shares the workers out by. */
  #groupFields(group: string | undefined): object {
    if (!this.#url.endsWith('.fifo')) return { MessageGroupId: group };
    // A FIFO queue drops a repeat for five minutes, and a second hint may be needed sooner. Repeats
    // do no harm, so a random id turns that off.
    return { MessageGroupId: group, MessageDeduplicationId: randomUUID() };
  }

  hide(receiptHandle: string, milliseconds: number): Promise<void> {
    return this.#setVisibility(receiptHandle, Math.max(1, Math.ceil(milliseconds / SECOND)));
  }

  show(receiptHandle: string): Promise<void> {
    return this.#setVisibility(receiptHandle, 0);
  }

  async #setVisibility(ReceiptHandle: string, seconds: number): Promise<void> {
    const input = { QueueUrl: this.#url, ReceiptHandle, VisibilityTimeout: seconds };
    await sqs.send(new ChangeMessageVisibilityCommand(input));
  }

  async receive(hideFor: number): Promise<Received[]> {
    const command = new ReceiveMessageCommand({
      QueueUrl: this.#url,
      MaxNumberOfMessages: BATCH_SIZE,
      // A poll that does not wait asks only some of SQS's servers.
      WaitTimeSeconds: 1,
      VisibilityTimeout: hideFor / SECOND,
      MessageSystemAttributeNames: ['SentTimestamp', 'MessageGroupId'],
    });
    const { Messages = [] } = await sqs.send(command);
    return Messages.map((message) => ({
      id: message.MessageId ?? '',
      receiptHandle: message.ReceiptHandle ?? '',
      body: message.Body ?? '',
      sentAt: Number(message.Attributes?.SentTimestamp),
      group: message.Attributes?.MessageGroupId,
    }));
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
