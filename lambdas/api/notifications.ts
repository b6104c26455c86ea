import { evidenceOf } from '../../core/notification/evidence.ts';
import { notFound } from '../runtime/http.ts';
import type { ApiAnswer } from './answer.ts';
import { toPage } from './paging.ts';

/** Keeps a reply under Lambda's 6 MB. */
const MOST_SHOWN = 2000;

export const getEvent: ApiAnswer<'getEvent'> = async ({ ledger }, { params }) => {
  const arrivals = await ledger.events.arrivals(params.event_id);
  if (arrivals.length === 0) return notFound('event, or it has not been taken in yet');
  // Events of several types may share an id. Of each type, the latest arrival gives the problems.
  const latestByType = new Map(arrivals.map((arrival) => [arrival.event, arrival]));
  const problems = [...latestByType.values()].flatMap((arrival) =>
    arrival.problems.map((problem) => ({ event_type: arrival.event, ...problem })),
  );
  const ids = [...new Set(arrivals.flatMap(({ notificationIds }) => notificationIds))];
  const notifications = await ledger.notifications.getWithSiblings(ids.slice(0, MOST_SHOWN));
  return {
    event_id: params.event_id,
    status: arrivals.some(({ accepted }) => accepted) ? 'accepted' : 'rejected',
    error: problems[0] ?? null,
    problems,
    notifications: notifications.slice(0, MOST_SHOWN).map(evidenceOf),
  };
};

export const getNotification: ApiAnswer<'getNotification'> = async ({ ledger }, { params }) => {
  const notification = await ledger.notifications.get(params.id);
  return notification ? evidenceOf(notification) : notFound('notification');
};

export const listNotifications: ApiAnswer<'listNotifications'> = async ({ ledger }, { query }) => {
  const { user_id: userId, limit, cursor, ...filter } = query;
  return toPage(await ledger.search({ userId, ...filter }, { limit, cursor }), evidenceOf);
};
