import type { GATEWAY_ROUTES } from '../../core/api/routes.ts';
import { eventQueues } from '../queues/event-queues.ts';
import { Queue } from '../queues/queue.ts';
import { loadCatalog } from '../runtime/catalog.ts';
import { env } from '../runtime/environment.ts';
import { handle } from '../runtime/handle.ts';
import { replies, route } from '../runtime/http.ts';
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

export const handler = handle(
  metered(
    route<(typeof GATEWAY_ROUTES)[number]>({
      'POST /v1/events': (request) => acceptEvent(events, request),
      'POST /v1/feeds/{name}': (request) => acceptReceipt(feeds, receipts, request),
    }),
  ),
).use(replies);
