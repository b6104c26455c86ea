import { createHash } from 'node:crypto';
import type { Shelf } from '../journal.ts';
import type { Json, Resource } from '../template.ts';
import type { World } from '../world.ts';
import { type Authorize, AwsError, Invalid, type Operations } from './protocol.ts';

export interface Message {
  id: string;
  body: string;
  sentAt: number;
  visibleAt: number;
  receives: number;
  receivedAt?: number;
  /** In a FIFO queue. */
  group?: string;
}

const MOST_IN_FLIGHT = 120_000;
const LONGEST_HIDING = 12 * 3600;
const FORBIDDEN = /[^\t\n\r\u0020-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/u;

export const md5 = (text: string): string => createHash('md5').update(text).digest('hex');
export const handleOf = ({ id, receives }: Message): string => `${id}#${receives}`;

function mostWanted({ MaxNumberOfMessages: most = 1 }: Json): number {
  if (Number.isInteger(most) && most >= 1 && most <= 10) return most;
  throw new Invalid(
    'InvalidParameterValue',
    `Value ${most} for parameter MaxNumberOfMessages is invalid. It must be from 1 to 10.`,
  );
}

export class Queue {
  readonly resource: Resource;
  readonly messages: Shelf<Message>;
  deadLetters?: Queue;
  onVisible?: () => void;
  readonly #world: World;
  readonly #visible = new Set<string>();

  constructor(world: World, resource: Resource) {
    this.#world = world;
    this.resource = resource;
    this.messages = world.journal.shelf(`queue/${resource.id}`);
    for (const message of this.messages.values()) this.#showWhenDue(message);
  }

  get depth(): number {
    return this.#visible.size;
  }

  check(body: unknown): void {
    const fault = this.faultIn(body);
    if (fault) throw fault;
  }

  faultIn(body: unknown): Invalid | undefined {
    if (typeof body !== 'string' || body === '')
      return new Invalid('MissingParameter', 'The request must contain the parameter MessageBody.');
    if (FORBIDDEN.test(body))
      return new Invalid(
        'InvalidMessageContents',
        'The message contains characters outside the allowed set.',
      );
    const limit = this.resource.props.MaximumMessageSize ?? 1024 * 1024;
    if (Buffer.byteLength(body) > limit)
      return new Invalid('InvalidParameterValue', `Message must be shorter than ${limit} bytes.`);
    return undefined;
  }

  send(body: string, group?: string): string {
    const { clock, random, weather } = this.#world;
    const ids = weather.queueCopies(this.resource.id).map((delay) =>
      this.#store({
        id: random.uuid(),
        body,
        group,
        sentAt: clock.now,
        visibleAt: clock.now + delay,
        receives: 0,
      }),
    );
    return ids[0] ?? random.uuid();
  }

  receive(most: number, hideFor: number = this.resource.props.VisibilityTimeout ?? 30): Message[] {
    const { now } = this.#world.clock;
    const { MessageRetentionPeriod = 4 * 86_400, RedrivePolicy } = this.resource.props;
    const taken: Message[] = [];
    // A FIFO queue gives out nothing of a group while one of its messages is in flight.
    const inFlight = this.resource.props.FifoQueue
      ? [...this.messages.values()].filter(
          ({ receives, visibleAt }) => receives > 0 && visibleAt > now,
        )
      : [];
    const locked = new Set(inFlight.map(({ group }) => group));
    for (const id of this.#visible) {
      const message = this.messages.get(id);
      if (!message || taken.length === most || this.messages.size - this.depth >= MOST_IN_FLIGHT)
        break;
      if (locked.has(message.group)) continue;
      this.#visible.delete(id);
      if (now - message.sentAt > MessageRetentionPeriod * 1000) {
        this.messages.delete(id);
      } else if (this.deadLetters && message.receives >= RedrivePolicy.maxReceiveCount) {
        this.messages.delete(id);
        this.deadLetters.#store(message);
      } else {
        const received = {
          ...message,
          receives: message.receives + 1,
          receivedAt: now,
          visibleAt: now + hideFor * 1000,
        };
        this.#store(received);
        taken.push(received);
      }
    }
    return taken;
  }

  remove(handle: string): void {
    const [id = ''] = handle.split('#');
    this.#visible.delete(id);
    this.messages.delete(id);
  }

  hide(handle: string, seconds: number): void {
    const { now } = this.#world.clock;
    const message = this.messages.get(handle.split('#')[0] ?? '');
    if (!message || handleOf(message) !== handle)
      throw new AwsError('ReceiptHandleIsInvalid', 'The receipt handle is not valid.');
    if (message.visibleAt <= now)
      throw new AwsError('MessageNotInflight', 'The message is not in flight.');
    if (
      !Number.isInteger(seconds) ||
      seconds < 0 ||
      now + seconds * 1000 > Number(message.receivedAt) + LONGEST_HIDING * 1000
    ) {
      throw new Invalid(
        'InvalidParameterValue',
        `Value ${seconds} for parameter VisibilityTimeout is invalid.`,
      );
    }
    this.#store({ ...message, visibleAt: now + seconds * 1000 });
  }

  #store(message: Message): string {
    this.messages.set(message.id, message);
    this.#showWhenDue(message);
    return message.id;
  }

  #showWhenDue(message: Message): void {
    const show = (): void => {
      if (this.messages.get(message.id) !== message) return;
      this.#visible.add(message.id);
      this.onVisible?.();
    };
    const wait = message.visibleAt - this.#world.clock.now;
    if (wait > 0) this.#world.clock.after(wait, show);
    else show();
  }
}

export class Sqs {
  readonly queues: Queue[];
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
    this.queues = world.resources.all('SQS::Queue').map((resource) => new Queue(world, resource));
    for (const queue of this.queues)
      queue.deadLetters = this.find(queue.resource.props.RedrivePolicy?.deadLetterTargetArn);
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
      if (arn && this.#world.iam.allowsService(service, sourceArn, 'sqs:SendMessage', arn))
        return void this.find(arn)?.send(body);
      if (arn) this.#world.complain(`${sourceArn} may not send to ${arn}`);
    }
  }

  #open(input: Json, authorize: Authorize, action: string): Queue {
    const queue = this.find(input.QueueUrl);
    if (!queue) throw new Invalid('QueueDoesNotExist', 'The specified queue does not exist.');
    authorize(`sqs:${action}`, queue.resource.arn);
    if ([input, ...(input.Entries ?? [])].some((entry) => entry.DelaySeconds))
      throw new Invalid('UnsupportedOperation', 'The sandbox does not delay messages.');
    const isNamed = ({ MessageGroupId = '', MessageDeduplicationId = '' }: Json): boolean =>
      [MessageGroupId, MessageDeduplicationId].every((name) => /^[!-~]{1,128}$/.test(name));
    if (
      queue.resource.props.FifoQueue &&
      action === 'SendMessage' &&
      !(input.Entries ?? [input]).every(isNamed)
    )
      throw new Invalid(
        'MissingParameter',
        'A message for a FIFO queue needs a MessageGroupId and a MessageDeduplicationId.',
      );
    return queue;
  }

  /** How many messages are in the queues whose logical id matches. */
  held(name: RegExp): number {
    return this.queues
      .filter(({ resource }) => name.test(resource.id))
      .reduce((sum, { messages }) => sum + messages.size, 0);
  }

  readonly operations: Operations = {
    SendMessage: (input, authorize) => {
      const queue = this.#open(input, authorize, 'SendMessage');
      queue.check(input.MessageBody);
      return {
        MessageId: queue.send(input.MessageBody, input.MessageGroupId),
        MD5OfMessageBody: md5(input.MessageBody),
      };
    },

    SendMessageBatch: (input, authorize) => {
      const queue = this.#open(input, authorize, 'SendMessage');
      const entries: { Id: string; MessageBody: string; MessageGroupId?: string }[] =
        input.Entries ?? [];
      if (entries.length === 0)
        throw new Invalid(
          'EmptyBatchRequest',
          'There should be at least one entry in the request.',
        );
      if (entries.length > 10)
        throw new Invalid(
          'TooManyEntriesInBatchRequest',
          'Maximum number of entries per request are 10.',
        );
      if (entries.some(({ Id }) => !/^[\w-]{1,80}$/.test(Id)))
        throw new Invalid('InvalidBatchEntryId', 'A batch entry id is not valid.');
      if (new Set(entries.map(({ Id }) => Id)).size < entries.length)
        throw new Invalid('BatchEntryIdsNotDistinct', 'Two or more entries have the same id.');
      if (Buffer.byteLength(entries.map((entry) => entry.MessageBody).join('')) > 1024 * 1024)
        throw new Invalid('BatchRequestTooLong', 'The batch is over 1 MiB.');
      const reply = { Successful: [] as object[], Failed: [] as object[] };
      for (const { Id, MessageBody, MessageGroupId } of entries) {
        const fault = queue.faultIn(MessageBody);
        if (fault) {
          this.#world.complain(
            `An entry of a batch for ${queue.resource.id} was refused: ${fault.message}`,
          );
          reply.Failed.push({ Id, SenderFault: true, Code: fault.code, Message: fault.message });
        } else if (this.#world.weather.entryFails('sqs'))
          reply.Failed.push({ Id, SenderFault: false, Code: 'InternalError' });
        else
          reply.Successful.push({
            Id,
            MessageId: queue.send(MessageBody, MessageGroupId),
            MD5OfMessageBody: md5(MessageBody),
          });
      }
      return reply;
    },

    ReceiveMessage: (input, authorize) => ({
      Messages: this.#open(input, authorize, 'ReceiveMessage')
        .receive(mostWanted(input), input.VisibilityTimeout)
        .map((message) => ({
          MessageId: message.id,
          ReceiptHandle: handleOf(message),
          Body: message.body,
          MD5OfBody: md5(message.body),
          Attributes: {
            ApproximateReceiveCount: `${message.receives}`,
            SentTimestamp: `${message.sentAt}`,
            MessageGroupId: message.group,
          },
        })),
    }),

    DeleteMessage: (input, authorize) => {
      this.#open(input, authorize, 'DeleteMessage').remove(String(input.ReceiptHandle));
      return {};
    },

    ChangeMessageVisibility: (input, authorize) => {
      this.#open(input, authorize, 'ChangeMessageVisibility').hide(
        String(input.ReceiptHandle),
        input.VisibilityTimeout,
      );
      return {};
    },

    GetQueueAttributes: (input, authorize) => {
      const { depth, messages } = this.#open(input, authorize, 'GetQueueAttributes');
      const all = {
        ApproximateNumberOfMessages: `${depth}`,
        ApproximateNumberOfMessagesNotVisible: `${messages.size - depth}`,
      };
      const wanted: string[] = input.AttributeNames ?? [];
      return {
        Attributes: Object.fromEntries(
          Object.entries(all).filter(([name]) => wanted.includes(name) || wanted.includes('All')),
        ),
      };
    },
  };
}
