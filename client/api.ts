import type { ImportKind, ImportResult } from '../core/api/imports.ts';
import type {
  Campaign,
  Cancellation,
  DeadLetter,
  DeadLetterQueue,
  Device,
  EventReport,
  Evidence,
  Health,
  HistoryEntry,
  Moved,
  Page,
  Preferences,
  Preview,
  Profile,
  Stats,
  Suppression,
  Token,
  UserExport,
} from '../core/api/replies.ts';
import type { CompiledCatalog } from '../core/catalog/compiled.ts';
import type { Status } from '../core/notification/model.ts';
import type { NewDevice } from '../core/people/device.ts';
import { ApiError, type ApiOptions, Connection } from './connection.ts';
import type { Recipient } from './event.ts';
import type { ApiRoute, ReplyFrom, RequestTo } from './operations.ts';
import { callRoute, checkProfileId } from './operations.ts';

export type {
  Campaign,
  Cancellation,
  DeadLetter,
  DeadLetterQueue,
  Device,
  EventReport,
  Evidence,
  Health,
  HistoryEntry,
  NewDevice,
  Preferences,
  Preview,
  Profile,
  Stats,
  Suppression,
  Token,
  UserExport,
};

type Id = string | number;

export interface ListOptions {
  /** How many to fetch in each call, from 1 to 100. It does not limit the whole list. */
  pageSize?: number;
}

export interface NotificationFilter extends ListOptions {
  user_id?: Id;
  address?: string;
  campaign?: Id;
  status?: Status;
}

/** The management API. A refusal is thrown as an `ApiError`. A `get` gives undefined for a 404. */
export class Api {
  readonly #connection: Connection;

  constructor(options: ApiOptions) {
    this.#connection = new Connection(options);
  }

  /** Calls any route, as the OpenAPI document writes it. The other methods are short cuts. */
  call<Route extends ApiRoute>(route: Route, request: RequestTo<Route>): Promise<ReplyFrom<Route>> {
    return callRoute(this.#connection, route, request);
  }

  /** Undefined until the event has been taken in. */
  getEvent(eventId: Id): Promise<EventReport | undefined> {
    return unlessMissing(this.call('GET /v1/events/{event_id}', { event_id: eventId }));
  }

  getNotification(id: string): Promise<Evidence | undefined> {
    return unlessMissing(this.call('GET /v1/notifications/{id}', { id }));
  }

  listNotifications({
    pageSize: limit,
    ...filter
  }: NotificationFilter = {}): AsyncGenerator<Evidence, void> {
    return itemsOf((cursor) =>
      this.call('GET /v1/notifications', { query: { ...filter, limit, cursor } }),
    );
  }

  approveNotification(id: string): Promise<Evidence> {
    return this.call('POST /v1/notifications/{id}/approve', { id });
  }

  cancelNotification(id: string): Promise<Evidence> {
    return this.call('POST /v1/notifications/{id}/cancel', { id });
  }

  retryNotification(id: string): Promise<Evidence> {
    return this.call('POST /v1/notifications/{id}/retry', { id });
  }

  previewNotification(id: string): Promise<Preview> {
    return this.call('GET /v1/notifications/{id}/preview', { id });
  }

  /** Cancels what waits with this rendered `cancelKey`. */
  cancelByKey(key: string): Promise<Cancellation> {
    return this.call('POST /v1/cancellations', { body: { key } });
  }

  async getUser(userId: Id): Promise<Profile | undefined> {
    checkProfileId(userId);
    return unlessMissing(this.call('GET /v1/users/{id}', { id: userId }));
  }

  /** Changes the fields named. Null clears one. */
  async patchUser(userId: Id, patch: Omit<Recipient, 'user_id'>): Promise<Profile> {
    checkProfileId(userId);
    return this.call('PATCH /v1/users/{id}', { id: userId, body: patch });
  }

  eraseUser(userId: Id): Promise<void> {
    return this.call('DELETE /v1/users/{id}', { id: userId });
  }

  /** For the user's browser, to reach their inbox. It lasts 15 minutes, or `expires_in` seconds. */
  createToken(userId: Id, options: { expires_in?: number } = {}): Promise<Token> {
    return this.call('POST /v1/users/{id}/tokens', { id: userId, body: options });
  }

  /** Every page of the export, as one. */
  async exportUser(
    userId: Id,
    { pageSize: limit }: ListOptions = {},
  ): Promise<Omit<UserExport, 'next_cursor'>> {
    const getPage = (cursor?: string): Promise<UserExport> =>
      this.call('GET /v1/users/{id}/export', { id: userId, query: { limit, cursor } });
    const pages: UserExport[] = [];
    for await (const page of pagesOf(getPage)) pages.push(page);
    const { next_cursor: _, ...first } = pages[0] as UserExport;
    // Each page has the suppressions of its own notifications' addresses, so they may repeat.
    const suppressions = pages.flatMap((page) => page.suppressions);
    const distinct = new Map(suppressions.map((one) => [JSON.stringify(one), one]));
    return {
      ...first,
      suppressions: [...distinct.values()],
      notifications: pages.flatMap((page) => page.notifications),
      inbox: pages.flatMap((page) => page.inbox),
    };
  }

  /** Every user has preferences: the catalog's defaults, until they choose. */
  getPreferences(userId: Id): Promise<Preferences> {
    return this.call('GET /v1/users/{id}/preferences', { id: userId });
  }

  patchPreferences(userId: Id, patch: Partial<Preferences>): Promise<Preferences> {
    return this.call('PATCH /v1/users/{id}/preferences', { id: userId, body: patch });
  }

  listPreferenceHistory(
    userId: Id,
    { pageSize: limit }: ListOptions = {},
  ): AsyncGenerator<HistoryEntry, void> {
    return itemsOf((cursor) =>
      this.call('GET /v1/users/{id}/preferences/history', { id: userId, query: { limit, cursor } }),
    );
  }

  listDevices(userId: Id): AsyncGenerator<Device, void> {
    return itemsOf(() => this.call('GET /v1/users/{id}/devices', { id: userId }));
  }

  /** Registering it again changes nothing that it does not name. */
  addDevice(userId: Id, device: NewDevice): Promise<Device> {
    return this.call('POST /v1/users/{id}/devices', { id: userId, body: device });
  }

  removeDevice(userId: Id, deviceId: string): Promise<void> {
    return this.call('DELETE /v1/users/{id}/devices/{device_id}', {
      id: userId,
      device_id: deviceId,
    });
  }

  listCampaigns({ pageSize: limit }: ListOptions = {}): AsyncGenerator<Campaign, void> {
    return itemsOf((cursor) => this.call('GET /v1/campaigns', { query: { limit, cursor } }));
  }

  getCampaign(id: Id): Promise<Campaign | undefined> {
    return unlessMissing(this.call('GET /v1/campaigns/{id}', { id }));
  }

  pauseCampaign(id: Id): Promise<Campaign> {
    return this.call('POST /v1/campaigns/{id}/pause', { id });
  }

  resumeCampaign(id: Id): Promise<Campaign> {
    return this.call('POST /v1/campaigns/{id}/resume', { id });
  }

  cancelCampaign(id: Id): Promise<Campaign> {
    return this.call('POST /v1/campaigns/{id}/cancel', { id });
  }

  listSuppressions({ pageSize: limit }: ListOptions = {}): AsyncGenerator<Suppression, void> {
    return itemsOf((cursor) => this.call('GET /v1/suppressions', { query: { limit, cursor } }));
  }

  getSuppression(address: string): Promise<Suppression | undefined> {
    return unlessMissing(this.call('GET /v1/suppressions/{address}', { address }));
  }

  putSuppression(address: string, reason?: Suppression['reason']): Promise<Suppression> {
    // The API itself refuses a reason that only a receipt can give.
    const body = { reason } as RequestTo<'PUT /v1/suppressions/{address}'>['body'];
    return this.call('PUT /v1/suppressions/{address}', { address, body });
  }

  deleteSuppression(address: string): Promise<void> {
    return this.call('DELETE /v1/suppressions/{address}', { address });
  }

  listDeadLetterQueues(): AsyncGenerator<DeadLetterQueue, void> {
    return itemsOf(() => this.call('GET /v1/dead-letters', {}));
  }

  /** Gives at most about 50 of the queue's messages. */
  listDeadLetters(queue: string): AsyncGenerator<DeadLetter, void> {
    return itemsOf(() => this.call('GET /v1/dead-letters/{queue}', { queue }));
  }

  /** Gives how many were moved. One that fails again comes back, and is not moved a second time. */
  redriveDeadLetters(queue: string): Promise<number> {
    return moveAll((before) =>
      this.call('POST /v1/dead-letters/{queue}/redrive', { queue, body: { before } }),
    );
  }

  purgeDeadLetters(queue: string): Promise<number> {
    return moveAll((before) =>
      this.call('POST /v1/dead-letters/{queue}/purge', { queue, body: { before } }),
    );
  }

  getCatalog(): Promise<CompiledCatalog> {
    return this.call('GET /v1/catalog', {});
  }

  getHealth(): Promise<Health> {
    return this.call('GET /v1/health', {});
  }

  /** The last `hours`, from 1 to 2160, as CloudWatch has them. */
  getStats({ hours = 24 }: { hours?: number } = {}): Promise<Stats> {
    return this.call('GET /v1/stats', { query: { hours } });
  }

  /** Up to 100 records, with a result for each. */
  async importRecords(
    kind: ImportKind,
    records: object[],
    { dryRun = false } = {},
  ): Promise<ImportResult[]> {
    const { results } = await this.call('POST /v1/imports', {
      body: { kind, records, dry_run: dryRun },
    });
    return results as ImportResult[];
  }
}

async function unlessMissing<Reply>(reply: Promise<Reply>): Promise<Reply | undefined> {
  try {
    return await reply;
  } catch (error) {
    if (error instanceof ApiError && error.code === 'not_found') return undefined;
    throw error;
  }
}

async function* pagesOf<Reply extends { next_cursor: string | null }>(
  getPage: (cursor?: string) => Promise<Reply>,
): AsyncGenerator<Reply, void> {
  let cursor: string | undefined;
  do {
    const page = await getPage(cursor);
    yield page;
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
}

async function* itemsOf<Item>(
  getPage: (cursor?: string) => Promise<Page<Item>>,
): AsyncGenerator<Item, void> {
  for await (const page of pagesOf(getPage)) yield* page.items;
}

/**
 * Each call moves some messages, and gives a time, `before`. Passing that to the next call keeps it
 * from moving a message that has come back to the queue since.
 */
async function moveAll(moveSome: (before?: string) => Promise<Moved>): Promise<number> {
  let total = 0;
  let last: Moved | undefined;
  do {
    last = await moveSome(last?.before);
    total += last.moved;
  } while (last.more);
  return total;
}
