import type {
  Api,
  EventReport,
  Evidence,
  NotificationFilter,
  Suppression,
} from '../../../client/api.ts';

/** What a piece of text turned out to name. Ids are the app's own, so it may be several things. */
export interface Found {
  matched: ('notification' | 'event' | 'user' | 'address')[];
  /** Why an event, or some of its recipients, were refused. */
  problems: EventReport['problems'];
  event_status: EventReport['status'] | null;
  /** How far the event has got through each of its lists. */
  lists: EventReport['lists'];
  /** The earlier events that had already made some of this event's notifications. */
  duplicate_of: string[];
  /** They had made them all. */
  all_duplicate: boolean;
  suppression?: Suppression;
  /** Newest first. */
  notifications: Evidence[];
  /** There are more than the limit. */
  more: boolean;
}

type Finder = Pick<Api, 'getNotification' | 'getEvent' | 'getSuppression' | 'listNotifications'>;

/** Of an address that many users share, such as a team's, only this many users are looked up. */
const MOST_USERS = 5;
const LARGEST_PAGE = 100;

/** Text that the API refuses as one kind of id is simply not of that kind. */
const unlessRefused = <T>(lookup: Promise<T>): Promise<T | undefined> =>
  lookup.catch((error) => {
    if (error.status !== 422) throw error;
    return undefined;
  });

/** Reads one more than `limit`, which shows whether there are more. */
async function readNewest(
  api: Finder,
  filter: NotificationFilter,
  limit: number,
): Promise<Evidence[]> {
  const pageSize = Math.min(LARGEST_PAGE, limit + 1);
  const found: Evidence[] = [];
  for await (const one of api.listNotifications({ ...filter, pageSize })) {
    found.push(one);
    if (found.length > limit) break;
  }
  return found;
}

function duplicatesIn(event?: EventReport): Pick<Found, 'duplicate_of' | 'all_duplicate'> {
  const sources = (event?.notifications ?? []).map((one) => one.source_event_id);
  const earlier = sources.filter((id) => id !== null).filter((id) => id !== event?.event_id);
  return {
    duplicate_of: [...new Set(earlier)],
    all_duplicate: earlier.length > 0 && earlier.length === sources.length,
  };
}

/** `tenant` says whose event is meant, and narrows a person's mail. */
export async function find(
  api: Finder,
  text: string,
  limit: number,
  tenant?: string,
): Promise<Found> {
  const query = text.trim();
  const newest = (filter: NotificationFilter): Promise<Evidence[]> =>
    readNewest(api, { ...filter, tenant }, limit);
  // An attempt's id, which is in a mail's tags, begins with its notification's.
  const id = /^ntf_[0-9a-f]+/i.exec(query)?.[0].toLowerCase();
  const address = /@|^\+/.test(query) ? query.replace(/^mailto:/i, '') : undefined;
  const [notification, event, ofUser = [], atAddress = [], suppression] = await Promise.all([
    id ? api.getNotification(id) : undefined,
    unlessRefused(api.getEvent(query, { tenant })),
    unlessRefused(newest({ user_id: query })),
    address ? unlessRefused(newest({ address })) : undefined,
    address ? unlessRefused(api.getSuppression(address)) : undefined,
  ]);
  // Look up the address's users too: push has no address, and mail to a user id has none until it
  // is due.
  const userIds = new Set(atAddress.flatMap(({ user_id }) => user_id ?? []));
  const users = [...userIds].slice(0, MOST_USERS);
  const ofItsUsers = await Promise.all(users.map((user_id) => newest({ user_id })));

  const all = [
    notification ?? [],
    event?.notifications ?? [],
    ofUser,
    atAddress,
    ...ofItsUsers,
  ].flat();
  const notifications = [...new Map(all.map((one) => [one.notification_id, one])).values()];
  notifications.sort((a, b) => b.created_at.localeCompare(a.created_at));
  const kinds = { notification, event, user: ofUser[0], address: atAddress[0] ?? suppression };
  return {
    matched: (Object.keys(kinds) as Found['matched']).filter((kind) => kinds[kind]),
    problems: event?.problems ?? [],
    event_status: event?.status ?? null,
    lists: event?.lists ?? [],
    ...duplicatesIn(event),
    suppression,
    notifications: notifications.slice(0, limit),
    more: notifications.length > limit,
  };
}
