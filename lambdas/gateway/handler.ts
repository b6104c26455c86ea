import { eventQueues } from '../queues/event-queues.ts';
import { Queue } from '../queues/queue.ts';
import { loadCatalog } from '../runtime/catalog.ts';
import { env } from '../runtime/environment.ts';
import { handle } from '../runtime/handle.ts';
import type { ByRoute, Reply, Request } from '../runtime/http.ts';
import { replies } from '../runtime/http.ts';
import { metered } from '../runtime/metrics.ts';
import { SigningSecret } from '../runtime/secret.ts';
import { acceptEvent } from './events.ts';
import { acceptReceipt, openFeeds } from './feeds.ts';

const events = {
  catalog: loadCatalog(),
  secret: new SigningSecret(env('EVENTS_SECRET')),
  queues: eventQueues(),
};
const feeds = openFeeds(JSON.parse(env('FEEDS')));
const receipts = new Queue(env('RECEIPTS_QUEUE'));

const ANSWERS: ByRoute<'webhook' | 'feed', (request: Request) => Promise<Reply>> = {
  'POST /v1/events': (request) => acceptEvent(events, request),
  'POST /v1/feeds/{name}': (request) => acceptReceipt(feeds, receipts, request),
};

const answer = (request: Request): Promise<Reply> =>
  ANSWERS[request.routeKey as keyof typeof ANSWERS](request);

export const handler = handle(metered(answer)).use(replies);
