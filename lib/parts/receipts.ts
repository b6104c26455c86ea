import { Duration, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Key } from 'aws-cdk-lib/aws-kms';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { SqsSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import type { Track } from '../../core/notification/classes.ts';
import type { DeadLetters } from './dead-letters.ts';
import type { Ledger } from './ledger.ts';
import { Hop, type Staffing } from './queue-worker.ts';

interface ReceiptsProps {
  ledger: Ledger;
  deadLetters: DeadLetters;
  staffing: Staffing;
}

/** From SES's events to `reconcile`, once for each track. */
export class Receipts extends Construct {
  readonly #key: Key;
  readonly #publishers = new Set<string>();
  readonly tracks: Record<Track, { topic: Topic; queue: IQueue }>;

  constructor(scope: Construct, id: string, props: ReceiptsProps) {
    super(scope, id);
    // SES cannot publish to a topic under SNS's own key. It documents this statement without conditions,
    // and a condition key that it did not send would silently end all receipts; the topic's policy pins the source.
    const key = new Key(this, 'Key', {
      description: 'Encrypts Postroom receipts in SNS',
      enableKeyRotation: true,
      // Each of the first two rotations adds $1 a month, and nothing stays under this key for more than moments.
      rotationPeriod: Duration.days(2560),
      removalPolicy: RemovalPolicy.DESTROY,
    });
    this.#key = key;
    this.#lendKey('ses.amazonaws.com');
    this.tracks = {
      security: this.#track('security', key, props),
      standard: this.#track('standard', key, props),
    };
  }

  /** Lets another service's resources in this account publish their events to a track. */
  admit(track: Track, service: string, sourceArn: string): Topic {
    const { topic } = this.tracks[track];
    this.#lendKey(service);
    topic.addToResourcePolicy(
      new PolicyStatement({
        principals: [new ServicePrincipal(service)],
        actions: ['sns:Publish'],
        resources: [topic.topicArn],
        conditions: {
          StringEquals: { 'aws:SourceAccount': Stack.of(this).account },
          ArnLike: { 'aws:SourceArn': sourceArn },
        },
      }),
    );
    return topic;
  }

  #lendKey(service: string): void {
    if (this.#publishers.has(service)) return;
    this.#publishers.add(service);
    this.#key.addToResourcePolicy(
      new PolicyStatement({
        principals: [new ServicePrincipal(service)],
        actions: ['kms:GenerateDataKey*', 'kms:Decrypt'],
        resources: ['*'],
      }),
    );
  }

  #track(
    track: Track,
    key: Key,
    { ledger, deadLetters, staffing }: ReceiptsProps,
  ): { topic: Topic; queue: IQueue } {
    const {
      queue,
      deadLetters: undelivered,
      worker,
    } = new Hop(this, track, {
      bundle: 'reconcile',
      seconds: 10,
      deadLetters,
      track,
      // Receipts come no faster than mail goes, and must not fall behind it. With no maximum, Lambda also polls less.
      staffing: { ...staffing, standard: {} },
      name: `receipts-${track}`,
    });
    ledger.open(worker, ['BatchGetItem', 'PutItem', 'UpdateItem']);
    // Only the standard track has receipts from feeds, which are matched by address.
    if (track === 'standard') ledger.openIndexes(worker, ['Query'], ['address']);

    const topic = new Topic(this, `${track}Topic`, { masterKey: key, enforceSSL: true });
    topic.addSubscription(
      new SqsSubscription(queue, { rawMessageDelivery: true, deadLetterQueue: undelivered }),
    );
    return { topic, queue };
  }
}
