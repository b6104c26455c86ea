import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import { Construct } from 'constructs';
import { routeKeysFor } from '../../core/api/routes.ts';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import type { FeedSettings } from '../../core/stack/providers.ts';
import type { Feed } from '../feed.ts';
import type { Api } from './api.ts';
import type { Intake } from './intake.ts';
import type { Ledger } from './ledger.ts';
import { checkNewName } from './name.ts';
import type { Receipts } from './receipts.ts';
import { generateSecret } from './secret.ts';
import { Worker } from './worker.ts';

interface GatewayProps {
  catalog: CompiledCatalog;
  ledger: Ledger;
  api: Api;
  intake: Intake;
  receipts: Receipts;
}

const WHY_NOT_ROTATED =
  'Senders hold a copy, so rotation is by hand. The previous value still verifies.';

/**
 * The routes that anyone can reach. Its function can read secrets and enqueue, and cannot touch the
 * ledger.
 */
export class Gateway extends Construct {
  readonly eventsSecret: ISecret;
  readonly #worker: Worker;
  readonly #api: Api;
  readonly #feeds: Record<string, FeedSettings> = {};

  constructor(
    scope: Construct,
    id: string,
    { catalog, ledger, api, intake, receipts }: GatewayProps,
  ) {
    super(scope, id);
    // SNS waits 15 seconds for an answer.
    this.#worker = new Worker(this, 'Worker', { bundle: 'gateway', timeoutSeconds: 14, catalog });
    intake.grantSendEvents(this.#worker);
    this.#worker.sendsTo('RECEIPTS_QUEUE', receipts.tracks.standard.queue);
    // Only to name the stack in its metrics.
    this.#worker.addEnvironment('TABLE', ledger.table.tableName);
    this.#api = api;
    this.#updateFeedSettings();

    this.eventsSecret = generateSecret(this, 'EventsSecret', {
      use: 'Signs POST /v1/events',
      whyNotRotated: WHY_NOT_ROTATED,
    });
    this.#worker.readsSecret('EVENTS_SECRET', this.eventsSecret);
    api.addOpenRoutes(
      routeKeysFor('webhook', 'feed'),
      this.#worker,
      'The function verifies a signature over the body, which an authorizer cannot see.',
    );
  }

  addFeed(name: string, feed: Feed): ISecret | undefined {
    checkNewName('feed', name, this.#feeds);
    if (feed.kind === 'ses') {
      this.#feeds[name] = feed;
      this.#updateFeedSettings();
      return undefined;
    }
    const secret = feed.secret ?? this.#generateFeedSecret(name);
    const secretId = this.#worker.grantSecret(secret);
    this.#feeds[name] = { kind: feed.kind, header: feed.header, secret: secretId };
    this.#updateFeedSettings();
    return secret;
  }

  #generateFeedSecret(name: string): ISecret {
    return generateSecret(this, `FeedSecret-${name}`, {
      use: `Signs POST /v1/feeds/${name}`,
      whyNotRotated: WHY_NOT_ROTATED,
    });
  }

  #updateFeedSettings(): void {
    this.#worker.addSetting('FEEDS', this.#feeds);
    const kinds = Object.values(this.#feeds).map(({ kind }) => kind);
    this.#api.worker.addSetting('FEED_KINDS', kinds);
  }
}
