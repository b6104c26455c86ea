import { Stack } from 'aws-cdk-lib';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import { CfnConfigurationSet } from 'aws-cdk-lib/aws-smsvoice';
import { Construct } from 'constructs';
import type { SesSettings } from '../../channels/email/ses/spec.ts';
import type { SmsOptions, SmsSettings } from '../../channels/sms/sms/spec.ts';
import type { Channel } from '../../channels/specs.ts';
import { providerSpec } from '../../channels/specs.ts';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import type { Class, Track } from '../../core/notification/classes.ts';
import type { ProviderSettings } from '../../core/stack/providers.ts';
import { receiptTrackOf } from '../../core/stack/providers.ts';
import type { Provider } from '../provider.ts';
import { carries, channelOfProvider, isSms } from '../providers-in-use.ts';
import type { Receipts } from './receipts.ts';
import type { Senders } from './senders.ts';
import type { Worker } from './worker.ts';

/** A lane's SES configuration set. */
interface ConfigurationSet {
  name: string;
  arn: string;
}

interface DispatchProps {
  catalog: CompiledCatalog;
  providers: Provider[];
  senders: Senders;
  receipts: Receipts;
  attachments?: IBucket;
}

/** Gives each lane its providers, and the grants that those need and no more. */
export class Dispatch extends Construct {
  readonly #props: DispatchProps;
  readonly #smsSets = new Map<Track, CfnConfigurationSet>();

  constructor(scope: Construct, id: string, props: DispatchProps) {
    super(scope, id);
    this.#props = props;
  }

  /** Whether the class's mail has a way to go when SES has no room. */
  goesBeyondSes(klass: Class): boolean {
    return this.#props.providers.some(
      (one) => channelOfProvider(one) === 'email' && one.kind !== 'ses' && carries(one, klass),
    );
  }

  equip(worker: Worker, klass: Class, sesSet: ConfigurationSet): void {
    const { catalog, providers, attachments } = this.#props;
    const sends = (channel: Channel): boolean =>
      catalog.types.some((type) => type.class === klass && type.channels[channel]);
    const bucket = sends('email') ? attachments : undefined;
    const used = providers
      .filter((provider) => carries(provider, klass))
      .filter((provider) => provider.kind === 'ses' || sends(channelOfProvider(provider)));
    const settings = used.map((provider): ProviderSettings => {
      // The two that are AWS's own need resources and grants. Any other needs at most its secret.
      if (provider.kind === 'ses') return this.#connectSes(worker, sesSet, bucket !== undefined);
      if (isSms(provider)) return this.#connectSms(worker, klass, provider);
      const { classes: _classes, secret, ...own } = provider;
      return { ...own, secret: secret && worker.mayRead(secret) };
    });
    worker.addSetting('PROVIDERS', settings);
    worker.addSetting('HOOKS', {});
    this.#showReceiptQueues(worker, klass, settings);
    worker.addSetting('ATTACHMENTS_BUCKET', bucket?.bucketName);
    if (bucket) letReadAttachments(worker, bucket);
  }

  #connectSes(
    worker: Worker,
    set: ConfigurationSet,
    withAttachments: boolean,
  ): ProviderSettings & SesSettings {
    this.#props.senders.grant(worker, set.arn, withAttachments);
    return { kind: 'ses', configurationSet: set.name };
  }

  #connectSms(
    worker: Worker,
    klass: Class,
    { originationIdentity }: SmsOptions,
  ): ProviderSettings & SmsSettings {
    const set = this.#smsSet(receiptTrackOf('sms', klass));
    worker.allow(['sms-voice:SendTextMessage'], [originationIdentity, set.attrArn]);
    return { kind: 'sms', originationIdentity, configurationSet: set.ref };
  }

  /** Nothing in doubt is repeated while its receipt may be waiting in one of these. */
  #showReceiptQueues(worker: Worker, klass: Class, settings: ProviderSettings[]): void {
    const tracks = new Set(
      settings
        .filter(({ kind }) => providerSpec(kind).receipts)
        .map(({ kind }) => receiptTrackOf(kind, klass)),
    );
    const queues = [...tracks].map(
      (track) => [track, this.#props.receipts.tracks[track].queue] as const,
    );
    for (const [, queue] of queues) worker.allow(['sqs:GetQueueAttributes'], [queue.queueArn]);
    worker.addSetting(
      'RECEIPT_QUEUES',
      Object.fromEntries(queues.map(([track, queue]) => [track, queue.queueUrl])),
    );
  }

  #smsSet(track: Track): CfnConfigurationSet {
    const known = this.#smsSets.get(track);
    if (known) return known;
    // The set's own ARN would be a cycle: AWS may check the topic's policy as it creates the set.
    const anySet = Stack.of(this).formatArn({
      service: 'sms-voice',
      resource: 'configuration-set',
      resourceName: '*',
    });
    const topic = this.#props.receipts.admit(track, 'sms-voice.amazonaws.com', anySet);
    const set = new CfnConfigurationSet(this, `Sms-${track}`, {
      eventDestinations: [
        {
          eventDestinationName: 'receipts',
          enabled: true,
          matchingEventTypes: ['TEXT_ALL'],
          snsDestination: { topicArn: topic.topicArn },
        },
      ],
    });
    set.node.addDependency(topic);
    this.#smsSets.set(track, set);
    return set;
  }
}

function letReadAttachments(worker: Worker, bucket: IBucket): void {
  const everyObject = bucket.arnForObjects('*');
  worker.allow(['s3:GetObject'], [everyObject]);
  worker.excuseWildcard(
    everyObject,
    'An event may name any object in the bucket that was granted for this.',
  );
  bucket.encryptionKey?.grantDecrypt(worker.function);
}
