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
import { catalogEvents, everyEvent } from './patterns.ts';
import { secureQueue } from './queue.ts';
import { Hop, type Staffing } from './queue-worker.ts';
import type { Worker } from './worker.ts';

interface IntakeProps {
  catalog: CompiledCatalog;
  ledger: Ledger;
  deadLetters: DeadLetters;
  staffing: Staffing;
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
    const rejected = props.deadLetters.create(this, 'Rejected', REJECTED);
    this.rejected = rejected;
    // SQS redrives only from a queue that is another's dead-letter queue. Nothing is ever sent to this one.
    secureQueue(this, 'RejectedAnchor', {
      deadLetterQueue: { queue: rejected, maxReceiveCount: 1 },
    });

    const security = this.#hop('security', rejected, props);
    security.worker.sendsTo(`${props.securityLane.variable}_QUEUE`, props.securityLane.queue);
    const standard = this.#hop('standard', rejected, props);
    props.deadLetters.redrivesTo(REJECTED, standard.queue);
    this.#queues = { security: security.queue, standard: standard.queue };
  }

  /** Lets a function queue events without the bus. */
  hears(worker: Worker): void {
    worker.sendsTo('EVENTS_QUEUE', this.#queues.standard);
    worker.sendsTo('SECURITY_EVENTS_QUEUE', this.#queues.security);
  }

  #hop(
    track: Track,
    rejected: IQueue,
    { catalog, ledger, deadLetters, staffing, bus }: IntakeProps,
  ): Hop {
    const hop = new Hop(this, track, {
      bundle: 'intake',
      // A dead worker's security events come back after this long.
      seconds: track === 'security' ? 15 : 60,
      catalog,
      deadLetters,
      track,
      staffing,
      name: `events-${track}`,
    });

    hop.worker.sendsTo('REJECTED_QUEUE', rejected);
    ledger.open(hop.worker, ['BatchGetItem', 'PutItem', 'UpdateItem', 'DeleteItem']);
    for (const [index, pattern] of (bus ? catalogEvents : everyEvent)(catalog, track).entries()) {
      new Rule(hop, `Rule${index || ''}`, {
        eventBus: this.bus,
        eventPattern: pattern,
        targets: [new SqsQueue(hop.queue, { deadLetterQueue: hop.deadLetters })],
      });
    }
    return hop;
  }
}
