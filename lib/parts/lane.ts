import { Stack } from 'aws-cdk-lib';
import {
  ConfigurationSet,
  EmailSendingEvent,
  EventDestination,
  SuppressionReasons,
} from 'aws-cdk-lib/aws-ses';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import { type Class, isBulk } from '../../core/notification/classes.ts';
import { LEASE_SECONDS } from '../../core/notification/model.ts';
import type { DeadLetters } from './dead-letters.ts';
import type { LaneProviders, SesConfigurationSet } from './lane-providers.ts';
import type { Ledger } from './ledger.ts';
import type { Portal } from './portal.ts';
import { type Concurrency, QueueWorker } from './queue-worker.ts';
import type { Receipts } from './receipts.ts';

interface LaneProps {
  class: Class;
  catalog: CompiledCatalog;
  ledger: Ledger;
  deadLetters: DeadLetters;
  concurrency: Concurrency;
  laneProviders: LaneProviders;
  receipts: Receipts;
  portal: Portal;
}

const { SEND, DELIVERY, DELIVERY_DELAY, BOUNCE, COMPLAINT, REJECT } = EmailSendingEvent;

/** One class's queue, dead-letter queue, `deliver` function and SES configuration set. */
export class Lane extends Construct {
  readonly queue: IQueue;
  /** The environment variable in which other functions find its queue. */
  readonly queueVariable: string;

  constructor(scope: Construct, id: string, props: LaneProps) {
    super(scope, id);
    const { class: klass, catalog, ledger, deadLetters, concurrency } = props;
    const track = klass === 'security' ? 'security' : 'standard';
    const sesSet = this.#addConfigurationSet(klass, props.receipts.tracks[track].topic);

    const { queue, worker } = new QueueWorker(this, 'Deliver', {
      bundle: 'deliver',
      timeoutSeconds: LEASE_SECONDS,
      catalog,
      deadLetters,
      track,
      concurrency,
      name: `lane-${klass}`,
    });
    this.queue = queue;
    this.queueVariable = `${klass.toUpperCase()}_LANE_QUEUE`;
    worker.addEnvironment('LANE', klass);
    props.portal.grantLinks(worker);
    ledger.grant(worker, ['BatchGetItem', 'Query', 'PutItem', 'UpdateItem', 'DeleteItem']);
    props.laneProviders.connect(worker, klass, sesSet);
  }

  #addConfigurationSet(klass: Class, receiptsTopic: ITopic): SesConfigurationSet {
    // SES's own suppression list would stop a password reset after any complaint. The ledger knows
    // which complaints should stop which mail.
    const set = new ConfigurationSet(this, 'ConfigurationSet', {
      suppressionReasons: isBulk(klass)
        ? SuppressionReasons.BOUNCES_AND_COMPLAINTS
        : SuppressionReasons.BOUNCES_ONLY,
    });
    set.addEventDestination('Receipts', {
      destination: EventDestination.snsTopic(receiptsTopic),
      events: [SEND, DELIVERY, DELIVERY_DELAY, BOUNCE, COMPLAINT, REJECT],
    });
    const name = set.configurationSetName;
    const arn = Stack.of(this).formatArn({
      service: 'ses',
      resource: 'configuration-set',
      resourceName: name,
    });
    return { name, arn };
  }
}
