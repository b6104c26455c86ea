import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import { Construct } from 'constructs';
import { routeKeysFor } from '../../core/api/routes.ts';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import type { FeedSettings } from '../../core/stack/providers.ts';
import type { Feed } from '../feed.ts';
import type { Api } from './api.ts';
import type { Intake } from './intake.ts';
import type { Ledger } from './ledger.ts';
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

const BY_HAND = 'Senders hold a copy, so rotation is by hand. The previous value still verifies.';

/** The routes that anyone can reach. Its function can read secrets and enqueue, and cannot touch the ledger. */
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
    this.#worker = new Worker(this, 'Worker', { bundle: 'gateway', seconds: 14, catalog });
    intake.hears(this.#worker);
    this.#worker.sendsTo('RECEIPTS_QUEUE', receipts.tracks.standard.queue);
    // Only to name the stack in its metrics.
    this.#worker.addEnvironment('TABLE', ledger.table.tableName);
    this.#api = api;
    this.#tell();

    this.eventsSecret = generateSecret(this, 'EventsSecret', 'Signs POST /v1/events', BY_HAND);
    this.#worker.readsSecret('EVENTS_SECRET', this.eventsSecret);
    api.addOpenRoutes(
      routeKeysFor('webhook', 'feed'),
      this.#worker,
      'The function verifies a signature over the body, which an authorizer cannot see.',
    );
  }

  addFeed(name: string, feed: Feed): ISecret | undefined {
    if (!/^[a-z0-9][a-z0-9_-]{0,39}$/.test(name))
      throw new Error(
        `A feed's name is up to 40 lower-case letters, digits, "_" or "-"; got "${name}"`,
      );
    if (Object.hasOwn(this.#feeds, name))
      throw new Error(`There is already a feed named "${name}"`);
    let secret: ISecret | undefined;
    if (feed.kind === 'ses') {
      this.#feeds[name] = feed;
    } else {
      secret =
        feed.secret ??
        generateSecret(this, `FeedSecret-${name}`, `Signs POST /v1/feeds/${name}`, BY_HAND);
      this.#feeds[name] = {
        kind: feed.kind,
        header: feed.header,
        secret: this.#worker.mayRead(secret),
      };
    }
    this.#tell();
    return secret;
  }

  #tell(): void {
    this.#worker.addSetting('FEEDS', this.#feeds);
    this.#api.worker.addSetting(
      'FEED_KINDS',
      Object.values(this.#feeds).map(({ kind }) => kind),
    );
  }
}
