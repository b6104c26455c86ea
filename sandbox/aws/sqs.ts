import type { Json } from '../template.ts';
import type { World } from '../world.ts';
import { type Authorize, Invalid, type Operations } from './protocol.ts';
import { attributesOf, handleOf, type Message, md5, Queue } from './sqs-queue.ts';

function mostWanted({ MaxNumberOfMessages: most = 1 }: Json): number {
  if (Number.isInteger(most) && most >= 1 && most <= 10) return most;
  throw new Invalid(
    'InvalidParameterValue',
    `Value ${most} for parameter MaxNumberOfMessages is invalid. It must be from 1 to 10.`,
  );
}

interface BatchEntry {
  Id: string;
  MessageBody: string;
  MessageGroupId?: string;
}

/** Throws for what fails the whole batch. */
function checkBatch(entries: BatchEntry[]): void {
  if (entries.length === 0) {
    throw new Invalid('EmptyBatchRequest', 'There should be at least one entry in the request.');
  }
  if (entries.length > 10) {
    throw new Invalid(
      'TooManyEntriesInBatchRequest',
      'Maximum number of entries per request are 10.',
    );
  }
  const ids = entries.map(({ Id }) => Id);
  if (ids.some((id) => !/^[\w-]{1,80}$/.test(id))) {
    throw new Invalid('InvalidBatchEntryId', 'A batch entry id is not valid.');
  }
  if (new Set(ids).size < ids.length) {
    throw new Invalid('BatchEntryIdsNotDistinct', 'Two or more entries have the same id.');
  }
  const bodies = entries.map((entry) => entry.MessageBody).join('');
  if (Buffer.byteLength(bodies) > 1024 * 1024) {
    throw new Invalid('BatchRequestTooLong', 'The batch is over 1 MiB.');
  }
}

const hasFifoIds = ({ MessageGroupId = '', MessageDeduplicationId = '' }: Json): boolean =>
  [MessageGroupId, MessageDeduplicationId].every((id) => /^[!-~]{1,128}$/.test(id));

const toReceived = (message: Message): object => ({
  MessageId: message.id,
  ReceiptHandle: handleOf(message),
  Body: message.body,
  MD5OfBody: md5(message.body),
  Attributes: attributesOf(message),
});

export class Sqs {
  readonly queues: Queue[];
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
    this.queues = world.resources.all('SQS::Queue').map((resource) => new Queue(world, resource));
    for (const queue of this.queues) {
      queue.deadLetters = this.find(queue.resource.props.RedrivePolicy?.deadLetterTargetArn);
    }
  }

  /** By URL or ARN. */
  find(name: string | undefined): Queue | undefined {
    return this.queues.find(({ resource }) => resource.ref === name || resource.arn === name);
  }

  /** Delivers for SNS or EventBridge, which each need the queue's own policy to let them. */
  deliverFrom(
    service: string,
    sourceArn: string,
    body: string,
    queueArn: string,
    deadLetterArn?: string,
  ): void {
    for (const arn of [queueArn, deadLetterArn]) {
      if (!arn) continue;
      if (this.#world.iam.allowsService(service, sourceArn, 'sqs:SendMessage', arn)) {
        this.find(arn)?.send(body);
        return;
      }
      this.#world.reportDefect(`${sourceArn} may not send to ${arn}`);
    }
  }

  #open(input: Json, authorize: Authorize, action: string): Queue {
    const queue = this.find(input.QueueUrl);
    if (!queue) throw new Invalid('QueueDoesNotExist', 'The specified queue does not exist.');
    authorize(`sqs:${action}`, queue.resource.arn);
    if ([input, ...(input.Entries ?? [])].some((entry) => entry.DelaySeconds)) {
      throw new Invalid('UnsupportedOperation', 'The sandbox does not delay messages.');
    }
    const needsFifoIds = queue.resource.props.FifoQueue && action === 'SendMessage';
    if (needsFifoIds && !(input.Entries ?? [input]).every(hasFifoIds)) {
      throw new Invalid(
        'MissingParameter',
        'A message for a FIFO queue needs a MessageGroupId and a MessageDeduplicationId.',
      );
    }
    return queue;
  }

  /** How many messages are in the queues whose logical id matches. */
  countMessages(name: RegExp): number {
    const matching = this.queues.filter(({ resource }) => name.test(resource.id));
    return matching.reduce((sum, { messages }) => sum + messages.size, 0);
  }

  #sendBatch(queue: Queue, entries: BatchEntry[]): object {
    const { weather, reportDefect } = this.#world;
    checkBatch(entries);
    const Successful: object[] = [];
    const Failed: object[] = [];
    for (const { Id, MessageBody, MessageGroupId } of entries) {
      const fault = queue.faultIn(MessageBody);
      if (fault) {
        reportDefect(`An entry of a batch for ${queue.resource.id} was refused: ${fault.message}`);
        Failed.push({ Id, SenderFault: true, Code: fault.code, Message: fault.message });
      } else if (weather.entryFails('sqs')) {
        Failed.push({ Id, SenderFault: false, Code: 'InternalError' });
      } else {
        const MessageId = queue.send(MessageBody, MessageGroupId);
        Successful.push({ Id, MessageId, MD5OfMessageBody: md5(MessageBody) });
      }
    }
    return { Successful, Failed };
  }

  readonly operations: Operations = {
    SendMessage: (input, authorize) => {
      const queue = this.#open(input, authorize, 'SendMessage');
      const fault = queue.faultIn(input.MessageBody);
      if (fault) throw fault;
      return {
        MessageId: queue.send(input.MessageBody, input.MessageGroupId),
        MD5OfMessageBody: md5(input.MessageBody),
      };
    },

    SendMessageBatch: (input, authorize) => {
      const queue = this.#open(input, authorize, 'SendMessage');
      return this.#sendBatch(queue, input.Entries ?? []);
    },

    ReceiveMessage: (input, authorize) => {
      const queue = this.#open(input, authorize, 'ReceiveMessage');
      const messages = queue.receive(mostWanted(input), input.VisibilityTimeout);
      return { Messages: messages.map(toReceived) };
    },

    DeleteMessage: (input, authorize) => {
      this.#open(input, authorize, 'DeleteMessage').remove(String(input.ReceiptHandle));
      return {};
    },

    ChangeMessageVisibility: (input, authorize) => {
      const queue = this.#open(input, authorize, 'ChangeMessageVisibility');
      queue.hide(String(input.ReceiptHandle), input.VisibilityTimeout);
      return {};
    },

    GetQueueAttributes: (input, authorize) => {
      const { depth, messages } = this.#open(input, authorize, 'GetQueueAttributes');
      const all = {
        ApproximateNumberOfMessages: `${depth}`,
        ApproximateNumberOfMessagesNotVisible: `${messages.size - depth}`,
      };
      const wanted: string[] = input.AttributeNames ?? [];
      const isWanted = (name: string): boolean => wanted.includes(name) || wanted.includes('All');
      const attributes = Object.entries(all).filter(([name]) => isWanted(name));
      return { Attributes: Object.fromEntries(attributes) };
    },
  };
}
