import { Duration } from 'aws-cdk-lib';
import type { Queue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import type { Track } from '../../core/notification/classes.ts';
import { MOST_RECEIVES } from '../../core/stack/redelivery.ts';
import type { DeadLetters } from './dead-letters.ts';
import { secureQueue } from './queue.ts';
import { Worker, type WorkerProps } from './worker.ts';

/** How many workers may run on each of a track's queues, and how many are kept for each. */
export type Staffing = Record<Track, { most?: number; reserved?: number }>;

interface HopProps extends Omit<WorkerProps, 'reserved'> {
  /** How operators know its dead-letter queue. */
  name: string;
  deadLetters: DeadLetters;
  track: Track;
  staffing: Staffing;
  /** One message to a worker, and one of a group at a time. */
  byGroup?: true;
}

/** A queue, the function that works it, and the dead-letter queue behind them. */
export class Hop extends Construct {
  readonly queue: Queue;
  readonly deadLetters: Queue;
  readonly worker: Worker;

  constructor(
    scope: Construct,
    id: string,
    { name, deadLetters, track, staffing, byGroup, ...worker }: HopProps,
  ) {
    super(scope, id);
    const staff = staffing[track];
    this.deadLetters = deadLetters.create(this, 'DeadLetters', name, byGroup);
    this.queue = secureQueue(this, 'Queue', {
      fifo: byGroup,
      visibilityTimeout: Duration.seconds(6 * worker.seconds),
      // A dead letter keeps its first enqueue time, so this leaves it at least a week there.
      retentionPeriod: Duration.days(7),
      deadLetterQueue: { queue: this.deadLetters, maxReceiveCount: MOST_RECEIVES },
    });
    deadLetters.redrivesTo(name, this.queue);
    this.worker = new Worker(this, 'Worker', { ...worker, reserved: staff.reserved });
    this.worker.addEnvironment('TRACK', track);
    this.worker.addEnvironment('SOURCE_QUEUE', this.queue.queueUrl);
    // SQS's own count is high enough to outlast an outage, so the worker dead-letters a bad message itself.
    this.worker.sendsTo('DEAD_LETTER_QUEUE', this.deadLetters);
    this.worker.allow(
      [
        'sqs:ReceiveMessage',
        'sqs:DeleteMessage',
        'sqs:GetQueueAttributes',
        'sqs:ChangeMessageVisibility',
      ],
      [this.queue.queueArn],
    );
    this.worker.function.addEventSourceMapping('Source', {
      eventSourceArn: this.queue.queueArn,
      batchSize: byGroup ? 1 : 10,
      reportBatchItemFailures: true,
      maxConcurrency: staff.most ?? staff.reserved,
    });
  }
}
