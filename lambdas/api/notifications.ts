import { together } from '../../base/async.ts';
import type { FanOut, ListProgress } from '../../core/events/fan-out.ts';
import { MOST_NOTIFICATIONS_SHOWN } from '../../core/events/limits.ts';
import { notFound } from '../runtime/http.ts';
import type { ApiAnswer } from './answer.ts';
import { showAll, showEvidence } from './evidence.ts';
import { nextCursor } from './paging.ts';

export const getEvent: ApiAnswer<'getEvent'> = async (needs, { params, query }) => {
  const { ledger } = needs;
  const identity = { eventId: params.event_id, tenant: query.tenant };
  const [arrivals, fanOuts] = await together([
    ledger.events.arrivals(identity),
    ledger.fanOuts.ofEvent(identity),
  ]);
  if (arrivals.length === 0) {
    const hint = query.tenant === undefined ? '. One with a tenant needs ?tenant=' : '';
    return notFound(`event, or it has not been taken in yet${hint}`);
  }

  // Events of several types may share an id. Of each type, the latest arrival gives the problems.
  // A fan-out adds its own, unless it has begun again since and gone well.
  const hasFailures = fanOuts.some((fanOut) => fanOut.hasFailures);
  const telling = arrivals.filter(
    ({ isOfFanOut, problems }) => !isOfFanOut || (hasFailures && problems.length > 0),
  );
  const latestByType = new Map(telling.map((one) => [`${one.isOfFanOut} ${one.event}`, one]));
  const problems = [...latestByType.values()].flatMap((arrival) =>
    arrival.problems.map((problem) => ({ event_type: arrival.event, ...problem })),
  );
  const ids = [...new Set(arrivals.flatMap(({ notificationIds }) => notificationIds))];
  const notifications = await ledger.notifications.getWithSiblings(
    ids.slice(0, MOST_NOTIFICATIONS_SHOWN),
  );
  return {
    event_id: params.event_id,
    tenant: query.tenant ?? null,
    status: arrivals.some(({ accepted }) => accepted) ? 'accepted' : 'rejected',
    error: problems[0] ?? null,
    problems,
    lists: progressOf(fanOuts),
    cancels: [...new Set(arrivals.flatMap(({ cancels = [] }) => cancels))],
    notifications: await showAll(needs, notifications.slice(0, MOST_NOTIFICATIONS_SHOWN)),
  };
};

/** A list that is in several of an event's fan-outs is shown as it stands in the latest. */
function progressOf(fanOuts: FanOut[]): ListProgress[] {
  const oldestFirst = fanOuts.toSorted((a, b) => a.createdAt - b.createdAt);
  const all = oldestFirst.flatMap(({ lists }) => lists);
  return [...new Map(all.map((progress) => [progress.list, progress])).values()];
}

export const getNotification: ApiAnswer<'getNotification'> = async (needs, { params }) => {
  const notification = await needs.ledger.notifications.get(params.id);
  return notification ? showEvidence(needs, notification) : notFound('notification');
};

export const listNotifications: ApiAnswer<'listNotifications'> = async (needs, { query }) => {
  const { user_id: userId, limit, cursor, ...filter } = query;
  const sought = { userId, ...filter, throughProfiles: true };
  const listing = await needs.ledger.search(sought, { limit, cursor });
  return { items: await showAll(needs, listing.items), next_cursor: nextCursor(listing) };
};
