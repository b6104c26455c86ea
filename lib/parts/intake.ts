import { EventBus, type IEventBus, Rule } from 'aws-cdk-lib/aws-events';
import { SqsQueue } from 'aws-cdk-lib/aws-events-targets';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import type { Track } from '../../core/notification/classes.ts';
import { REJECTED } from '../../core/stack/dead-letters.ts';
import type { DeadLetters } from './dead-letters.ts';
import type { Lane } from './lane.ts';
import type { Ledger } from './ledger.ts';
import { ownBusPatterns, sharedBusPatterns } from './patterns.ts';
import { secureQueue } from './queue.ts';
import { type Concurrency, QueueWorker } from './queue-worker.ts';
import type { Worker } from './worker.ts';

interface IntakeProps {
  catalog: CompiledCatalog;
  ledger: Ledger;
  deadLetters: DeadLetters;
  concurrency: Concurrency;
  securityLane: Lane;
  bus?: IEventBus;
}

/** From the bus to the ledger, once for each track. */
export class Intake extends Construct {
  readonly bus: IEventBus;
  readonly rejected: IQueue;
  readonly #queues: Record<Track, IQueue>;

  constructor(scope: Construct, id: string, props: IntakeProps) {
    super(scope, id);
    this.bus = props.bus ?? new EventBus(this, 'Bus');
    this.rejected = props.deadLetters.create(this, 'Rejected', REJECTED);
    // SQS redrives only from a queue that is another's dead-letter queue. This one exists to make
    // `rejected` such a queue, and nothing is ever sent to it.
    secureQueue(this, 'RejectedAnchor', {
      deadLetterQueue: { queue: this.rejected, maxReceiveCount: 1 },
    });

    const security = this.#addTrack('security', props);
    security.worker.sendsTo(props.securityLane.queueVariable, props.securityLane.queue);
    const standard = this.#addTrack('standard', props);
    props.deadLetters.redrivesTo(REJECTED, standard.queue);
    this.#queues = { security: security.queue, standard: standard.queue };
  }

  /** Lets a function queue events without the bus. */
  grantSendEvents(worker: Worker): void {
    worker.sendsTo('EVENTS_QUEUE', this.#queues.standard);
    worker.sendsTo('SECURITY_EVENTS_QUEUE', this.#queues.security);
  }

  /** Fan-outs are worked on the standard track, so a stack pays for no idle queue of theirs. */
  grantHintFanOuts(worker: Worker): void {
    worker.sendsTo('EVENTS_QUEUE', this.#queues.standard);
  }

  #addTrack(track: Track, props: IntakeProps): QueueWorker {
    const { catalog, ledger, deadLetters, concurrency } = props;
    const events = new QueueWorker(this, track, {
      bundle: 'intake',
      // If a worker dies, its security events come back after one timeout, so that is short.
      timeoutSeconds: track === 'security' ? 15 : 60,
      catalog,
      deadLetters,
      track,
      concurrency,
      name: `events-${track}`,
    });
    events.worker.sendsTo('REJECTED_QUEUE', this.rejected);
    ledger.grant(events.worker, ['BatchGetItem', 'Query', 'PutItem', 'UpdateItem', 'DeleteItem']);

    const patterns = props.bus ? sharedBusPatterns(catalog, track) : ownBusPatterns(catalog, track);
    for (const [index, pattern] of patterns.entries()) {
      new Rule(events, index === 0 ? 'Rule' : `Rule${index}`, {
        eventBus: this.bus,
        eventPattern: pattern,
        targets: [new SqsQueue(events.queue, { deadLetterQueue: events.deadLetterQueue })],
      });
    }
    return events;
  }
}
