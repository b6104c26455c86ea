// The console's search uses this too, so nothing here may need Node.

import type { Calls, RequestTo } from '../../../client/operations.ts';
import { itemsOf, unlessMissing } from '../../../client/replies.ts';
import type {
  EventReport,
  Evidence,
  Rejection,
  Suppression,
  SuppressionRemoval,
} from '../../../core/api/replies.ts';

/** What a piece of text turned out to name. Ids are the app's own, so it may be several things. */
export interface Found {
  matched: ('notification' | 'event' | 'user' | 'address')[];
  /** Why an event, or some of its recipients, were refused. */
  problems: EventReport['problems'];
  event_status: EventReport['status'] | null;
  /** How far the event has got through each of its lists. */
  lists: EventReport['lists'];
  event_tenant: string | null;
  /** The types whose waiting mail the event cancels. */
  cancels: string[];
  /** The earlier events that had already made some of this event's notifications. */
  duplicate_of: string[];
  /** They had made them all. */
  all_duplicate: boolean;
  suppression?: Suppression;
  suppression_removals: SuppressionRemoval[];
  /** The latest events that were refused for this person, and so made no notification. */
  rejections: Rejection[];
  /** Newest first. */
  notifications: Evidence[];
  /** There are more than the limit. */
  more: boolean;
}

type Filter = NonNullable<RequestTo<'GET /v1/notifications'>['query']>;

/** Of an address that many users share, such as a team's, only this many users are looked up. */
const MOST_USERS = 5;
const MOST_REJECTIONS = 10;
const LARGEST_PAGE = 100;

/** Text that the API refuses as one kind of id is simply not of that kind. */
const unlessRefused = <T>(lookup: Promise<T>): Promise<T | undefined> =>
  unlessMissing(lookup).catch((error) => {
    if (error.status !== 422) throw error;
    return undefined;
  });

/** Reads one more than `limit`, which shows whether there are more. */
async function readNewest(api: Calls, filter: Filter, limit: number): Promise<Evidence[]> {
  const pageSize = Math.min(LARGEST_PAGE, limit + 1);
  const found: Evidence[] = [];
  const all = itemsOf((cursor) =>
    api.call('GET /v1/notifications', { query: { ...filter, limit: pageSize, cursor } }),
  );
  for await (const one of all) {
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

async function aboutAddress(
  api: Calls,
  address: string | undefined,
): Promise<Pick<Found, 'suppression' | 'suppression_removals'>> {
  if (!address) return { suppression_removals: [] };
  const [suppression, removals] = await Promise.all([
    unlessRefused(api.call('GET /v1/suppressions/{address}', { address })),
    unlessRefused(api.call('GET /v1/suppressions/{address}/removals', { address })),
  ]);
  return { suppression, suppression_removals: removals?.items ?? [] };
}

async function rejectionsFor(api: Calls, query: Filter): Promise<Rejection[]> {
  const page = await unlessRefused(api.call('GET /v1/rejections', { query }));
  return page?.items ?? [];
}

/** The `tenant` of `narrowing` also says whose event is meant. */
export async function find(
  api: Calls,
  text: string,
  limit: number,
  narrowing: Pick<Filter, 'tenant' | 'status' | 'campaign'> = {},
): Promise<Found> {
  const { tenant, status, campaign } = narrowing;
  const query = text.trim();
  const newest = (filter: Filter): Promise<Evidence[]> =>
    readNewest(api, { ...filter, ...narrowing }, limit);
  // An attempt's id, which is in a mail's tags, begins with its notification's.
  const id = /^ntf_[0-9a-f]+/i.exec(query)?.[0].toLowerCase();
  const address = /@|^\+/.test(query) ? query.replace(/^mailto:/i, '') : undefined;
  const [notification, event, ofUser = [], atAddress = []] = await Promise.all([
    id ? unlessRefused(api.call('GET /v1/notifications/{id}', { id })) : undefined,
    unlessRefused(api.call('GET /v1/events/{event_id}', { event_id: query, query: { tenant } })),
    unlessRefused(newest({ user_id: query })),
    address ? unlessRefused(newest({ address })) : undefined,
  ]);
  const [ofAddress, refusedUser, refusedAddress] = await Promise.all([
    aboutAddress(api, address),
    rejectionsFor(api, { user_id: query, tenant, limit: MOST_REJECTIONS }),
    address ? rejectionsFor(api, { address, tenant, limit: MOST_REJECTIONS }) : [],
  ]);
  // Look up the address's users too, since push and the inbox have no address.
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
  const isWanted = (one: Evidence): boolean =>
    (!status || one.status === status) && (!campaign || one.campaign === campaign);
  const distinct = new Map(all.map((one) => [one.notification_id, one]));
  const notifications = [...distinct.values()].filter(isWanted);
  notifications.sort((a, b) => b.created_at.localeCompare(a.created_at));
  const { suppression, suppression_removals } = ofAddress;
  const kinds = {
    notification,
    event,
    user: ofUser[0] ?? refusedUser[0],
    address: atAddress[0] ?? refusedAddress[0] ?? suppression ?? suppression_removals[0],
  };
  const rejections = [...refusedUser, ...refusedAddress].map(
    (one) => [JSON.stringify(one), one] as const,
  );
  return {
    matched: (Object.keys(kinds) as Found['matched']).filter((kind) => kinds[kind]),
    problems: event?.problems ?? [],
    event_status: event?.status ?? null,
    lists: event?.lists ?? [],
    event_tenant: event?.tenant ?? null,
    cancels: event?.cancels ?? [],
    ...duplicatesIn(event),
    ...ofAddress,
    rejections: [...new Map(rejections).values()],
    notifications: notifications.slice(0, limit),
    more: notifications.length > limit,
  };
}
