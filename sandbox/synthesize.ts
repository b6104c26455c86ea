import { App, CfnOutput, Stack } from 'aws-cdk-lib';
import { AttributeType, BillingMode, StreamViewType, Table } from 'aws-cdk-lib/aws-dynamodb';
import { CfnEventBus, EventBus, type IEventBus } from 'aws-cdk-lib/aws-events';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { type ISecret, Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { EmailIdentity, Identity } from 'aws-cdk-lib/aws-ses';
import { getCountries } from 'libphonenumber-js/min';
import { bareAddress } from '../base/address.ts';
import { type MailerName, PROVIDERS } from '../channels/providers.ts';
import { usesChannel } from '../core/catalog/compiled.ts';
import { SIGNED_FEEDS } from '../core/stack/feeds.ts';
import { type Catalog, Feed, Postroom, type PostroomProps, Provider } from '../lib/index.ts';
import type { Assembly } from './cloud.ts';
import { keyOutput, secretOutput } from './providers.ts';
import { ACCOUNT, arnOf, REGION } from './template.ts';

export type StackOptions = Pick<
  PostroomProps,
  'allowRecipients' | 'outcomes' | 'sesRateShare' | 'workers' | 'reservedSecurityWorkers'
> & {
  topicArns?: string[];
  /** The name of a bus to give the construct. */
  bus?: string;
  /** Adds an outbox table, named in the output `AppTableName`. Its keys are `pk` and `sk`, and its TTL is `expires_at`. */
  appTable?: boolean;
  /** The email providers, in their order. */
  mailers?: MailerName[];
  /** @default every country */
  smsCountries?: string[];
  /** Adds a webhook for outcomes, whose secret is named `webhook`. */
  webhook?: string;
  hasAttachments?: boolean;
};

export const FEED_TOPIC = arnOf('sns', 'sandbox-feed');

/** The L2 construct refuses the name `default`, which a stack cannot create but an account has. */
function sharedBus(stack: Stack, name: string): IEventBus {
  new CfnEventBus(stack, 'SharedBus', { name });
  return EventBus.fromEventBusName(stack, 'Bus', name);
}

/** The email providers that were asked for, and every provider of each other channel that the catalog uses. */
function providersIn(
  stack: Stack,
  { compiled }: Catalog,
  domain: string,
  mailers: MailerName[],
  allowedCountries: string[],
): Provider[] {
  const key = (name: string): { secret: ISecret } => {
    const secret = new Secret(stack, `${name}Key`);
    new CfnOutput(stack, keyOutput(name), { value: secret.secretArn });
    return { secret };
  };
  const makers = {
    ses: () => Provider.ses(),
    postmark: () => Provider.postmark(key('postmark')),
    resend: () => Provider.resend(key('resend')),
    sendgrid: () => Provider.sendgrid(key('sendgrid')),
    mailgun: () => Provider.mailgun({ ...key('mailgun'), domain }),
    webpush: () => Provider.webPush({ ...key('webpush'), subject: `mailto:push@${domain}` }),
    fcm: () => Provider.fcm(key('fcm')),
    sms: () =>
      Provider.sms({
        originationIdentity: arnOf('sms-voice', 'pool/pool-sandbox'),
        allowedCountries,
      }),
    solapi: () => Provider.solapi({ ...key('solapi'), pfId: 'KA01PF000000000000000000000sandbox' }),
  };
  const others = (['webpush', 'fcm', 'sms', 'solapi'] as const).filter((name) =>
    usesChannel(compiled, PROVIDERS[name].channel),
  );
  return [...mailers, ...others].map((name) => makers[name]());
}

function addAppTable(stack: Stack, postroom: Postroom): void {
  const table = new Table(stack, 'AppTable', {
    partitionKey: { name: 'pk', type: AttributeType.STRING },
    sortKey: { name: 'sk', type: AttributeType.STRING },
    billingMode: BillingMode.PAY_PER_REQUEST,
    stream: StreamViewType.NEW_IMAGE,
    timeToLiveAttribute: 'expires_at',
  });
  postroom.addOutbox(table);
  new CfnOutput(stack, 'AppTableName', { value: table.tableName });
}

/** The real construct, in a stack with one feed of each kind. */
export function synthesize(
  catalog: Catalog,
  directory: string,
  options: StackOptions = {},
): Assembly {
  const {
    topicArns = [],
    bus,
    appTable,
    mailers = ['ses'],
    smsCountries = getCountries(),
    webhook,
    hasAttachments,
    ...props
  } = options;
  // The CDK's own template validation takes most of a start, and `npm run synth` and the construct's tests run it.
  const app = new App({
    outdir: directory,
    builtinCloudFormationValidation: false,
    analyticsReporting: false,
    treeMetadata: false,
    stackTraces: false,
  });
  const stack = new Stack(app, 'Sandbox', { env: { account: ACCOUNT, region: REGION } });
  const domains = new Set(
    catalog.compiled.types.map(({ from }) => bareAddress(from)?.split('@')[1] ?? ''),
  );
  // The shortest is the one that can cover the rest.
  const [domain = ''] = [...domains].sort((a, b) => a.length - b.length);

  const postroom = new Postroom(stack, 'Postroom', {
    catalog,
    emailIdentity: new EmailIdentity(stack, 'Identity', { identity: Identity.domain(domain) }),
    bus: bus === undefined ? undefined : sharedBus(stack, bus),
    providers: providersIn(stack, catalog, domain, mailers, smsCountries),
    attachmentsBucket: hasAttachments ? new Bucket(stack, 'attachments') : undefined,
    ...props,
  });
  postroom.addFeed('ses', Feed.ses({ topicArns: [FEED_TOPIC, ...topicArns] }));
  const secrets = SIGNED_FEEDS.map((kind) => {
    const isTheirs = kind === 'resend' || kind === 'sendgrid' || kind === 'mailgun';
    return [
      kind,
      postroom.addFeed(
        kind,
        isTheirs ? Feed[kind]({ secret: new Secret(stack, `${kind}Feed`) }) : Feed[kind](),
      ).secret,
    ] as const;
  });
  const hook = webhook ? postroom.addWebhook('outcomes', { url: webhook }).secret : undefined;
  if (appTable) addAppTable(stack, postroom);

  for (const [name, secret] of [
    ['events', postroom.eventsSecret],
    ['webhook', hook],
    ...secrets,
  ] as const)
    if (secret) new CfnOutput(stack, secretOutput(name), { value: secret.secretArn });
  new CfnOutput(stack, 'ApiUrl', { value: postroom.apiUrl });
  new CfnOutput(stack, 'BusName', { value: postroom.bus.eventBusName });
  return { template: app.synth().getStackByName(stack.stackName).template, directory };
}
