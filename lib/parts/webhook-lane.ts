import { Token } from 'aws-cdk-lib';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import { Construct } from 'constructs';
import { isWebhookUrl } from '../../base/public-address.ts';
import { providerSpec, usesEndpoints } from '../../channels/specs.ts';
import { WEBHOOK_RULE } from '../../channels/webhook/webhook/spec.ts';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import { LEASE_SECONDS } from '../../core/notification/model.ts';
import type { DeadLetters } from './dead-letters.ts';
import type { Ledger } from './ledger.ts';
import type { Portal } from './portal.ts';
import { Hop } from './queue-worker.ts';
import type { Relay } from './relay.ts';
import { generateSecret } from './secret.ts';
import type { Sweep } from './sweep.ts';
import type { Worker } from './worker.ts';

export interface WebhooksProps {
  catalog: CompiledCatalog;
  ledger: Ledger;
  deadLetters: DeadLetters;
  portal: Portal;
  relay: Relay;
  sweep: Sweep;
  workers: number;
}

/** The lane for calls to webhooks. Its queue gives out one message for an endpoint at a time, so a slow one holds one worker. */
export class Webhooks extends Construct {
  readonly #worker: Worker;
  readonly #publishers: Worker[];
  readonly #hooks: Record<string, { url: string; secret: string }> = {};

  constructor(
    scope: Construct,
    id: string,
    { catalog, ledger, deadLetters, portal, relay, sweep, workers }: WebhooksProps,
  ) {
    super(scope, id);
    const { queue, worker } = new Hop(this, 'Deliver', {
      bundle: 'deliver',
      seconds: LEASE_SECONDS,
      catalog,
      deadLetters,
      track: 'standard',
      staffing: { security: {}, standard: { most: Math.min(4 * workers, 1000) } },
      byGroup: true,
      name: 'lane-webhook',
    });
    worker.addEnvironment('LANE', 'webhook');
    // Outcomes go by `webhook` even if no type in the catalog does.
    const kinds = new Set(['webhook', ...(catalog.providers ?? [])]);
    const served = [...kinds].filter((kind) => usesEndpoints(providerSpec(kind).channel));
    worker.addSetting(
      'PROVIDERS',
      served.map((kind) => ({ kind })),
    );
    worker.addSetting('HOOKS', {});
    worker.addSetting('RECEIPT_QUEUES', {});
    worker.addSetting('ATTACHMENTS_BUCKET', undefined);
    portal.lendLinks(worker);
    ledger.open(worker, ['BatchGetItem', 'Query', 'PutItem', 'UpdateItem', 'DeleteItem']);
    for (const sender of [relay.worker, sweep.worker]) {
      sender.addSetting('WEBHOOK_LANE_QUEUE', queue.queueUrl);
      sender.allow(['sqs:SendMessage'], [queue.queueArn]);
    }
    sweep.worker.allow(['sqs:GetQueueAttributes'], [queue.queueArn]);
    this.#worker = worker;
    this.#publishers = [relay.worker, sweep.worker];
  }

  add(name: string, url: string, given?: ISecret): ISecret {
    if (!/^[a-z0-9][a-z0-9_-]{0,39}$/.test(name))
      throw new Error(
        `A webhook's name is up to 40 lower-case letters, digits, "_" or "-"; got "${name}"`,
      );
    if (Object.hasOwn(this.#hooks, name))
      throw new Error(`There is already a webhook named "${name}"`);
    if (!Token.isUnresolved(url) && !isWebhookUrl(url))
      throw new Error(`The url of the webhook ${name} ${WEBHOOK_RULE}`);
    const secret =
      given ??
      generateSecret(
        this,
        `Secret-${name}`,
        `Signs the webhook ${name}`,
        'The receiver holds a copy, so rotation is by hand.',
      );
    this.#hooks[name] = { url, secret: this.#worker.mayRead(secret) };
    this.#worker.addSetting('HOOKS', { ...this.#hooks });
    for (const publisher of this.#publishers)
      publisher.addSetting('HOOKS', Object.keys(this.#hooks));
    return secret;
  }
}
