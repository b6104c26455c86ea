import { check } from '../../base/problem.ts';
import type { EventReport } from '../../core/api/replies.ts';
import { SearchQuery } from '../../core/api/requests.ts';
import { evidenceOf } from '../../core/notification/evidence.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { json, notFound, type Reply, type Request, refuse } from '../runtime/http.ts';
import { page } from './paging.ts';

/** Keeps a reply under Lambda's 6 MB. */
const MOST_SHOWN = 2000;

export async function getEvent(ledger: Ledger, request: Request): Promise<Reply> {
  const eventId = request.pathParameters?.event_id ?? '';
  const sightings = await ledger.events.sightings(eventId);
  if (sightings.length === 0) return notFound('event, or it has not been taken in yet');
  // Events of several types may share an id. Each has its own say, in its latest arrival.
  const latest = new Map(sightings.map((sighting) => [sighting.event, sighting]));
  const problems = [...latest.values()].flatMap(({ event, problems }) =>
    problems.map((problem) => ({ event_type: event, ...problem })),
  );
  const ids = [...new Set(sightings.flatMap(({ notificationIds }) => notificationIds))];
  return json(200, {
    event_id: eventId,
    status: sightings.some(({ accepted }) => accepted) ? 'accepted' : 'rejected',
    error: problems[0] ?? null,
    problems,
    notifications: (await ledger.notifications.getWithSiblings(ids.slice(0, MOST_SHOWN)))
      .slice(0, MOST_SHOWN)
      .map(evidenceOf),
  } satisfies EventReport);
}

export async function getNotification(ledger: Ledger, request: Request): Promise<Reply> {
  const notification = await ledger.notifications.get(request.pathParameters?.id ?? '');
  return notification ? json(200, evidenceOf(notification)) : notFound('notification');
}

export async function listNotifications(ledger: Ledger, request: Request): Promise<Reply> {
  const query = check(SearchQuery, request.queryStringParameters ?? {});
  if (query.problem) return refuse(query.problem);
  const { user_id: userId, limit, cursor, ...filter } = query.value;
  return page(await ledger.search({ userId, ...filter }, { limit, cursor }), evidenceOf);
}
