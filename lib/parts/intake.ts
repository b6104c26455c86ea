import { EventBus, type EventPattern, Match, Rule } from 'aws-cdk-lib/aws-events';
import { SqsQueue } from 'aws-cdk-lib/aws-events-targets';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { type CompiledCatalog, securityEvents } from '../../lambdas/catalog/compiled.ts';
import type { Track } from '../../lambdas/contract/classes.ts';
import { OWN_SOURCE } from '../../lambdas/contract/event.ts';
import type { Alarms } from './alarms.ts';
import { deadLetterQueue, Hop, type Staffing, secureQueue } from './hop.ts';
import type { Lane } from './lane.ts';
import type { Ledger } from './ledger.ts';

interface IntakeProps {
  catalog: CompiledCatalog;
  ledger: Ledger;
  alarms: Alarms;
  staffing: Staffing;
  securityLane: Lane;
}

/** EventBridge allows a pattern 2,048 characters, and the rest of ours takes under 100. */
const LONGEST_NAME_LIST = 1940;

/** From the bus to the ledger, once for each track. */
export class Intake extends Construct {
  readonly bus: EventBus;
  readonly queues: Record<Track, IQueue>;

  constructor(scope: Construct, id: string, props: IntakeProps) {
    super(scope, id);
    this.bus = new EventBus(this, 'Bus');
    const rejected = deadLetterQueue(
      this,
      'Rejected',
      props.alarms,
      'Events were rejected. GET /v1/events/{event_id} gives the cause. Mend the catalog and redrive them, or purge them.',
    );
    // SQS redrives only from a queue that is another's dead-letter queue. Nothing is ever sent to this one.
    secureQueue(this, 'RejectedAnchor', { deadLetterQueue: { queue: rejected, maxReceiveCount: 1 } });

    const security = this.#hop('security', rejected, props);
    security.worker.sendsTo(`${props.securityLane.variable}_QUEUE`, props.securityLane.queue);
    const standard = this.#hop('standard', rejected, props);
    this.queues = { security: security.queue, standard: standard.queue };

    const urgent = securityEvents(props.catalog);
    if (JSON.stringify(urgent).length > LONGEST_NAME_LIST) {
      throw new Error(
        `The names of the catalog's security events come to more than ${LONGEST_NAME_LIST} characters, which is more than an EventBridge rule can list.`,
      );
    }
    if (urgent.length > 0) this.#route(security, { detailType: urgent });
    // Every other event is taken, known or not, so that a misspelt one is seen.
    this.#route(standard, urgent.length > 0 ? { detailType: Match.anythingBut(...urgent) } : {});
  }

  #hop(track: Track, rejected: IQueue, { catalog, ledger, alarms, staffing }: IntakeProps): Hop {
    const hop = new Hop(this, track, {
      bundle: 'intake',
      // A dead worker's security events come back after this long.
      seconds: track === 'security' ? 15 : 60,
      catalog,
      alarms,
      track,
      staffing,
      deadLetterMeaning:
        'Events could not be written to the ledger, so their mail has not gone. Mend the cause and redrive them.',
    });

    hop.worker.sendsTo('REJECTED_QUEUE', rejected);
    ledger.open(hop.worker, ['GetItem', 'BatchGetItem', 'PutItem', 'DeleteItem']);
    return hop;
  }

  #route(hop: Hop, pattern: EventPattern): void {
    new Rule(hop, 'Rule', {
      eventBus: this.bus,
      eventPattern: { source: Match.anythingBut(OWN_SOURCE), ...pattern },
      targets: [new SqsQueue(hop.queue, { deadLetterQueue: hop.deadLetters })],
    });
  }
}
