import { CfnOutput, Stack, Token } from 'aws-cdk-lib';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import type { IEventBus } from 'aws-cdk-lib/aws-events';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import type { IEmailIdentity } from 'aws-cdk-lib/aws-ses';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import { Construct } from 'constructs';
import { usesEndpoints } from '../channels/specs.ts';
import { CLASSES, type Class } from '../core/notification/classes.ts';
import { STATUSES, type Status } from '../core/notification/model.ts';
import { parseAllowed } from '../core/people/allowed.ts';
import { DEFAULT_OUTCOMES } from '../core/stack/outcomes.ts';
import { OUTPUTS } from '../core/stack/outputs.ts';
import type { Catalog } from './catalog.ts';
import type { Feed } from './feed.ts';
import { Grants } from './grants.ts';
import { Alarms } from './parts/alarms.ts';
import { Api } from './parts/api.ts';
import { addDashboard } from './parts/dashboard.ts';
import { DeadLetters } from './parts/dead-letters.ts';
import { Gateway } from './parts/gateway.ts';
import { Intake } from './parts/intake.ts';
import { Lane } from './parts/lane.ts';
import { Dispatch } from './parts/lane-providers.ts';
import { Ledger } from './parts/ledger.ts';
import { metricsOf } from './parts/metrics.ts';
import { Outbox, type OutboxProps } from './parts/outbox.ts';
import { type LinkDomain, Portal } from './parts/portal.ts';
import { Receipts } from './parts/receipts.ts';
import { Relay } from './parts/relay.ts';
import { Senders } from './parts/senders.ts';
import { Sweep } from './parts/sweep.ts';
import { Webhooks, type WebhooksProps } from './parts/webhook-lane.ts';
import type { Provider } from './provider.ts';
import { channelOfProvider, isSms, providersInUse } from './providers-in-use.ts';

export interface PostroomProps {
  readonly catalog: Catalog;
  /** The SES domain or address identity that covers every `from` in the catalog. */
  readonly emailIdentity: IEmailIdentity;
  /**
   * A bus that you already have, in the stack's account and region. Only the catalog's events are taken from it.
   * @default a bus of Postroom's own, from which every event is taken
   */
  readonly bus?: IEventBus;
  /**
   * How each channel is sent. Email providers are tried in this order.
   * @default SES, which is also added if none here sends email
   */
  readonly providers?: Provider[];
  /** Where the objects that events attach are. Whoever can publish an event can mail any of them. */
  readonly attachmentsBucket?: IBucket;
  /** Puts the links in mail on your own domain, instead of API Gateway's. */
  readonly domain?: LinkDomain;
  /**
   * Keeps a staging stack from reaching customers. Each entry is an address, `@domain`, a phone number or,
   * for push, the inbox and webhooks, `user:<id>`.
   * @default everyone
   */
  readonly allowRecipients?: string[];
  /** Statuses to put on the bus as `notification.<status>`, besides `bounced`, `complained`, `failed`, `unconfirmed` and `held`. */
  readonly outcomes?: Status[];
  /** Told when an alarm fires. */
  readonly alarmTopic?: ITopic;
  /**
   * The part of the account's SES rate that Postroom may use, for an account with other senders.
   * @default 1
   */
  readonly sesRateShare?: number;
  /**
   * The most workers on each queue of events or mail, other than security's. A worker sends ten mails at once.
   * @default 2, the least that Lambda allows, since a new account's total concurrency is only 10
   */
  readonly workers?: number;
  /**
   * Lambda concurrency to reserve for each of the three security functions.
   * @default none, because a reservation fails to deploy in a new account
   */
  readonly reservedSecurityWorkers?: number;
}

/** The notification pipeline. docs/architecture.md has the diagram that these parts follow. */
export class Postroom extends Construct {
  /** Where backends put events. */
  readonly bus: IEventBus;
  /** The HTTP API's address, with no trailing slash. */
  readonly apiUrl: string;
  /** Signs `POST /v1/events`. */
  readonly eventsSecret: ISecret;
  readonly table: ITable;
  readonly grants: Grants;
  /** With `domain`: the name to which its DNS record must point. */
  readonly domainTarget?: string;
  readonly #gateway: Gateway;
  readonly #outboxProps: OutboxProps;
  #outbox?: Outbox;
  readonly #webhooksProps: WebhooksProps;
  #webhooks?: Webhooks;

  constructor(scope: Construct, id: string, props: PostroomProps) {
    super(scope, id);
    const { sesRateShare = 1, workers = 2, reservedSecurityWorkers } = props;
    if (!(sesRateShare > 0 && sesRateShare <= 1))
      throw new Error(`sesRateShare must be above 0 and at most 1; got ${sesRateShare}`);
    for (const [name, count = 2] of Object.entries({ workers, reservedSecurityWorkers })) {
      if (Token.isUnresolved(count) || !Number.isInteger(count) || count < 2 || count > 1000)
        throw new Error(`${name} must be a whole number from 2 to 1000; got ${count}`);
    }

    const unknown = props.outcomes?.find((status) => !STATUSES.includes(status));
    if (unknown !== undefined)
      throw new Error(`outcomes lists "${unknown}", which is not one of ${STATUSES.join(', ')}`);
    const outcomes = [...new Set([...DEFAULT_OUTCOMES, ...(props.outcomes ?? [])])];

    for (const part of ['account', 'region'] as const) {
      const [theirs, ours] = [props.bus?.env[part], Stack.of(this)[part]];
      if (theirs && theirs !== ours && !Token.isUnresolved(theirs) && !Token.isUnresolved(ours))
        throw new Error(
          `bus is in the ${part} ${theirs}, and the stack in ${ours}. Leave bus out, and forward events to Postroom's own`,
        );
    }

    const providers = providersInUse(props.catalog.compiled, props.providers ?? []);
    const endpointProviders = providers.filter((one) => usesEndpoints(channelOfProvider(one)));
    const catalog = {
      ...props.catalog.compiled,
      allowRecipients: props.allowRecipients?.map(readAllowed),
      smsCountries: providers.find(isSms)?.allowedCountries ?? [],
      providers: providers.map(({ kind }) => kind),
      reservedSecurityWorkers,
      hasAttachments: props.attachmentsBucket !== undefined,
    };
    const senders = new Senders(catalog, props.emailIdentity);
    const ledger = new Ledger(this, 'Ledger', outcomes);
    const staffing = {
      security: { reserved: reservedSecurityWorkers },
      standard: { most: workers },
    };
    const deadLetters = new DeadLetters();
    const shared = { catalog, ledger, deadLetters, staffing };

    const api = new Api(this, 'Api', { ledger, catalog });
    const portal = new Portal(this, 'Portal', { catalog, ledger, api, domain: props.domain });
    const receipts = new Receipts(this, 'Receipts', shared);
    const dispatch = new Dispatch(this, 'Dispatch', {
      catalog,
      providers,
      senders,
      receipts,
      attachments: props.attachmentsBucket,
    });
    const lane = (klass: Class): [Class, Lane] => [
      klass,
      new Lane(this, `Lane-${klass}`, { ...shared, class: klass, dispatch, receipts, portal }),
    ];
    const lanes = Object.fromEntries(CLASSES.map(lane)) as Record<Class, Lane>;
    const intake = new Intake(this, 'Intake', {
      ...shared,
      securityLane: lanes.security,
      bus: props.bus,
    });
    const relay = new Relay(this, 'Relay', {
      ledger,
      deadLetters,
      lanes,
      bus: intake.bus,
      outcomes,
    });
    const beyondSes = CLASSES.filter((klass) => dispatch.goesBeyondSes(klass));
    const sweep = new Sweep(this, 'Sweep', {
      ledger,
      deadLetters,
      lanes,
      bus: intake.bus,
      rateShare: sesRateShare,
      beyondSes,
    });
    deadLetters.letMove(api.worker);
    this.#webhooksProps = { catalog, ledger, deadLetters, portal, relay, sweep, workers };
    if (endpointProviders.length > 0) this.#webhookLane();

    this.#gateway = new Gateway(this, 'Gateway', { catalog, ledger, api, intake, receipts });
    const metrics = metricsOf({ ledger, api, intake, relay, sweep });
    const alarms = new Alarms(this, 'Alarms', { topic: props.alarmTopic, metrics });
    addDashboard(this, 'Dashboard', { metrics, alarms, providers: catalog.providers });
    this.#outboxProps = { catalog, alarms, deadLetters, intake };

    this.bus = intake.bus;
    this.apiUrl = api.http.apiEndpoint;
    this.eventsSecret = this.#gateway.eventsSecret;
    this.table = ledger.table;
    this.domainTarget = portal.domainTarget;
    this.grants = new Grants(intake.bus, api.http);
    new CfnOutput(this, 'ApiUrl', { value: this.apiUrl, description: OUTPUTS.ApiUrl });
    new CfnOutput(this, 'BusName', { value: this.bus.eventBusName, description: OUTPUTS.BusName });
  }

  /** Serves `POST /v1/feeds/{name}`. Gives the feed's address and, if it has one, its signing secret. */
  addFeed(name: string, feed: Feed): { url: string; secret?: ISecret } {
    return { url: `${this.apiUrl}/v1/feeds/${name}`, secret: this.#gateway.addFeed(name, feed) };
  }

  /** Takes the events that `DynamoDbOutbox` writes to one of the app's tables. Its stream must carry new images. */
  addOutbox(table: ITable): void {
    this.#outbox ??= new Outbox(this, 'Outbox', this.#outboxProps);
    this.#outbox.read(table);
  }

  /** Posts every outcome to `url`, as a Standard Webhook. With no `secret`, one is generated. */
  addWebhook(
    name: string,
    { url, secret }: { url: string; secret?: ISecret },
  ): { secret: ISecret } {
    return { secret: this.#webhookLane().add(name, url, secret) };
  }

  #webhookLane(): Webhooks {
    this.#webhooks ??= new Webhooks(this, 'Lane-webhook', this.#webhooksProps);
    return this.#webhooks;
  }
}

function readAllowed(entry: string): string {
  const read = parseAllowed(entry);
  if (read) return read;
  throw new Error(
    `allowRecipients takes addresses and whole domains, such as "@example.com", phone numbers that begin with +, and "user:<id>"; got "${entry}"`,
  );
}
