import { Stack } from 'aws-cdk-lib';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import { CfnConfigurationSet } from 'aws-cdk-lib/aws-smsvoice';
import { Construct } from 'constructs';
import { PROVIDERS, type ProviderSettings, receiptTrackOf } from '../../channels/providers.ts';
import { type CompiledCatalog, usesChannel } from '../../core/catalog/compiled.ts';
import type { Class, Track } from '../../core/notification/classes.ts';
import { CHANNELS, type Channel } from '../../core/notification/model.ts';
import { Provider } from '../provider.ts';
import type { Receipts } from './receipts.ts';
import type { Senders } from './senders.ts';
import type { Worker } from './worker.ts';

const CURES: Partial<Record<Channel, string>> = {
  push: 'Provider.webPush or Provider.fcm',
  sms: 'Provider.sms',
  kakao: 'Provider.solapi',
};

const channelOf = ({ kind }: Provider): Channel => PROVIDERS[kind].channel;
const carries = (provider: Provider, klass: Class): boolean =>
  provider.classes?.includes(klass) ?? true;

/** The providers that the catalog has a use for. Email goes by SES unless another is named. */
export function providersFor(catalog: CompiledCatalog, given: Provider[]): Provider[] {
  const twice = given.find(
    ({ kind }, index) => given.findIndex((other) => other.kind === kind) < index,
  );
  if (twice) throw new Error(`providers lists ${twice.kind} twice`);
  const all = given.some((provider) => channelOf(provider) === 'email')
    ? given
    : [Provider.ses(), ...given];
  for (const { name, class: klass, channels } of catalog.types) {
    const lacking = CHANNELS.find(
      (channel) =>
        channels[channel] &&
        channel !== 'inbox' &&
        channel !== 'webhook' &&
        !all.some((one) => channelOf(one) === channel && carries(one, klass)),
    );
    if (lacking)
      throw new Error(
        `The type ${name} sends by ${lacking}, and nothing in providers does. Add ${CURES[lacking] ?? `one for the ${klass} class`}`,
      );
  }
  return all.filter(
    (provider) => provider.kind === 'ses' || usesChannel(catalog, channelOf(provider)),
  );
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
      (one) => channelOf(one) === 'email' && one.kind !== 'ses' && carries(one, klass),
    );
  }

  equip(worker: Worker, klass: Class, ses: { name: string; arn: string }): void {
    const { catalog, providers, senders, attachments } = this.#props;
    const sends = (channel: Channel): boolean =>
      catalog.types.some((type) => type.class === klass && type.channels[channel]);
    const bucket = sends('email') ? attachments : undefined;
    const settingsOf = (provider: Provider): ProviderSettings => {
      const { classes: _, ...own } = provider;
      if (own.kind === 'ses') {
        senders.grant(worker, ses.arn, bucket !== undefined);
        return { kind: own.kind, configurationSet: ses.name };
      }
      if (own.kind !== 'sms') return { ...own, secret: worker.mayRead(own.secret) };
      const set = this.#smsSet(klass === 'security' ? 'security' : 'standard');
      worker.allow(['sms-voice:SendTextMessage'], [own.originationIdentity, set.attrArn]);
      return {
        kind: own.kind,
        originationIdentity: own.originationIdentity,
        configurationSet: set.ref,
      };
    };
    const settings = [
      ...providers
        .filter((one) => carries(one, klass) && (one.kind === 'ses' || sends(channelOf(one))))
        .map(settingsOf),
      ...(['inbox', 'webhook'] as const).filter(sends).map((kind) => ({ kind })),
    ];
    worker.addSetting('PROVIDERS', settings);
    worker.addSetting('HOOKS', {});
    this.#showReceiptQueues(worker, klass, settings);
    worker.addSetting('ATTACHMENTS_BUCKET', bucket?.bucketName);
    if (!bucket) return;
    worker.allow(['s3:GetObject'], [bucket.arnForObjects('*')]);
    worker.excuseWildcard(
      bucket.arnForObjects('*'),
      'An event may name any object in the bucket that was granted for this.',
    );
    bucket.encryptionKey?.grantDecrypt(worker.function);
  }

  /** Nothing in doubt is repeated while its receipt may be waiting in one of these. */
  #showReceiptQueues(worker: Worker, klass: Class, settings: ProviderSettings[]): void {
    const tracks = new Set(
      settings
        .filter(({ kind }) => PROVIDERS[kind].receipts)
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
