import { Stack } from 'aws-cdk-lib';
import {
  ConfigurationSet,
  EmailSendingEvent,
  EventDestination,
  SuppressionReasons,
} from 'aws-cdk-lib/aws-ses';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import { type Class, isBulk } from '../../core/notification/classes.ts';
import { LEASE_SECONDS } from '../../core/notification/model.ts';
import type { DeadLetters } from './dead-letters.ts';
import type { Dispatch } from './lane-providers.ts';
import type { Ledger } from './ledger.ts';
import type { Portal } from './portal.ts';
import { Hop, type Staffing } from './queue-worker.ts';
import type { Receipts } from './receipts.ts';

interface LaneProps {
  class: Class;
  catalog: CompiledCatalog;
  ledger: Ledger;
  deadLetters: DeadLetters;
  staffing: Staffing;
  dispatch: Dispatch;
  receipts: Receipts;
  portal: Portal;
}

const { SEND, DELIVERY, DELIVERY_DELAY, BOUNCE, COMPLAINT, REJECT } = EmailSendingEvent;

/** One class's queue, dead-letter queue, `deliver` function and SES configuration set. */
export class Lane extends Construct {
  readonly queue: IQueue;
  /** Begins the names of the environment variables that tell other functions of this lane. */
  readonly variable: string;

  constructor(
    scope: Construct,
    id: string,
    { class: klass, catalog, ledger, deadLetters, staffing, dispatch, receipts, portal }: LaneProps,
  ) {
    super(scope, id);
    const track = klass === 'security' ? 'security' : 'standard';
    // SES's own list would stop a password reset after any complaint. The ledger knows which complaints should.
    const configurationSet = new ConfigurationSet(this, 'ConfigurationSet', {
      suppressionReasons: isBulk(klass)
        ? SuppressionReasons.BOUNCES_AND_COMPLAINTS
        : SuppressionReasons.BOUNCES_ONLY,
    });
    configurationSet.addEventDestination('Receipts', {
      destination: EventDestination.snsTopic(receipts.tracks[track].topic),
      events: [SEND, DELIVERY, DELIVERY_DELAY, BOUNCE, COMPLAINT, REJECT],
    });
    const name = configurationSet.configurationSetName;
    const arn = Stack.of(this).formatArn({
      service: 'ses',
      resource: 'configuration-set',
      resourceName: name,
    });
    this.variable = `${klass.toUpperCase()}_LANE`;

    const { queue, worker } = new Hop(this, 'Deliver', {
      bundle: 'deliver',
      seconds: LEASE_SECONDS,
      catalog,
      deadLetters,
      track,
      staffing,
      name: `lane-${klass}`,
    });
    this.queue = queue;
    worker.addEnvironment('LANE', klass);
    portal.lendLinks(worker);
    ledger.open(worker, ['BatchGetItem', 'Query', 'PutItem', 'UpdateItem', 'DeleteItem']);
    dispatch.equip(worker, klass, { name, arn });
  }
}
