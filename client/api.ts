import type { ImportKind, ImportResult } from '../core/api/imports.ts';
import type { ReplyOf } from '../core/api/operations.ts';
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
import type { ApiOperationId, RequestOf } from './operations.ts';
import { callOperation } from './operations.ts';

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
  Preferences,
  Preview,
  Profile,
  Stats,
  Suppression,
  Token,
  UserExport,
};

type Id = string | number;

export type { NewDevice };

export interface ListOptions {
  /** How many to fetch in each call, from 1 to 100. The list goes on to its end whatever this is. */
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

  /** Calls any operation, by its `operationId` in the OpenAPI document. The rest are short cuts. */
  call<Operation extends ApiOperationId>(
    id: Operation,
    request: RequestOf<Operation>,
  ): Promise<ReplyOf<Operation>> {
    return callOperation(this.#connection, id, request);
  }

  /** Undefined until the event has been taken in. */
  getEvent(eventId: Id): Promise<EventReport | undefined> {
    return unlessMissing(this.call('getEvent', { event_id: eventId }));
  }

  getNotification(id: string): Promise<Evidence | undefined> {
    return unlessMissing(this.call('getNotification', { id }));
  }

  listNotifications({
    pageSize: limit,
    ...filter
  }: NotificationFilter = {}): AsyncGenerator<Evidence, void> {
    return itemsOf((cursor) =>
      this.call('listNotifications', { query: { ...filter, limit, cursor } }),
    );
  }

  approveNotification(id: string): Promise<Evidence> {
    return this.call('approveNotification', { id });
  }

  cancelNotification(id: string): Promise<Evidence> {
    return this.call('cancelNotification', { id });
  }

  retryNotification(id: string): Promise<Evidence> {
    return this.call('retryNotification', { id });
  }

  previewNotification(id: string): Promise<Preview> {
    return this.call('previewNotification', { id });
  }

  /** Cancels what waits with this rendered `cancelKey`. */
  cancelByKey(key: string): Promise<Cancellation> {
    return this.call('cancelByKey', { body: { key } });
  }

  getUser(userId: Id): Promise<Profile | undefined> {
    return unlessMissing(this.call('getUser', { id: userId }));
  }

  /** Changes the fields named. Null clears one. */
  patchUser(userId: Id, patch: Omit<Recipient, 'user_id'>): Promise<Profile> {
    return this.call('patchUser', { id: userId, body: patch });
  }

  eraseUser(userId: Id): Promise<void> {
    return this.call('eraseUser', { id: userId });
  }

  /** For the user's browser, to reach their inbox. It lasts 15 minutes, or `expires_in` seconds. */
  createToken(userId: Id, options: { expires_in?: number } = {}): Promise<Token> {
    return this.call('createToken', { id: userId, body: options });
  }

  /** Every page of the export, as one. */
  async exportUser(
    userId: Id,
    { pageSize: limit }: ListOptions = {},
  ): Promise<Omit<UserExport, 'next_cursor'>> {
    const getPage = (cursor?: string): Promise<UserExport> =>
      this.call('exportUser', { id: userId, query: { limit, cursor } });
    const pages: UserExport[] = [];
    for await (const page of pagesOf(getPage)) pages.push(page);
    const { next_cursor: _, ...first } = pages[0] as UserExport;
    // Each page has the suppressions of its own notifications' addresses, so they may repeat.
    const suppressions = pages.flatMap((page) => page.suppressions);
    return {
      ...first,
      suppressions: [...new Map(suppressions.map((one) => [JSON.stringify(one), one])).values()],
      notifications: pages.flatMap((page) => page.notifications),
      inbox: pages.flatMap((page) => page.inbox),
    };
  }

  /** Every user has preferences: the catalog's defaults, until they choose. */
  getPreferences(userId: Id): Promise<Preferences> {
    return this.call('getPreferences', { id: userId });
  }

  patchPreferences(userId: Id, patch: Partial<Preferences>): Promise<Preferences> {
    return this.call('patchPreferences', { id: userId, body: patch });
  }

  listPreferenceHistory(
    userId: Id,
    { pageSize: limit }: ListOptions = {},
  ): AsyncGenerator<HistoryEntry, void> {
    return itemsOf((cursor) =>
      this.call('listPreferenceHistory', { id: userId, query: { limit, cursor } }),
    );
  }

  listDevices(userId: Id): AsyncGenerator<Device, void> {
    return itemsOf(() => this.call('listDevices', { id: userId }));
  }

  /** Registering it again changes nothing that it does not name. */
  addDevice(userId: Id, device: NewDevice): Promise<Device> {
    return this.call('addDevice', { id: userId, body: device });
  }

  removeDevice(userId: Id, deviceId: string): Promise<void> {
    return this.call('removeDevice', { id: userId, device_id: deviceId });
  }

  listCampaigns({ pageSize: limit }: ListOptions = {}): AsyncGenerator<Campaign, void> {
    return itemsOf((cursor) => this.call('listCampaigns', { query: { limit, cursor } }));
  }

  getCampaign(id: Id): Promise<Campaign | undefined> {
    return unlessMissing(this.call('getCampaign', { id }));
  }

  pauseCampaign(id: Id): Promise<Campaign> {
    return this.call('pauseCampaign', { id });
  }

  resumeCampaign(id: Id): Promise<Campaign> {
    return this.call('resumeCampaign', { id });
  }

  cancelCampaign(id: Id): Promise<Campaign> {
    return this.call('cancelCampaign', { id });
  }

  listSuppressions({ pageSize: limit }: ListOptions = {}): AsyncGenerator<Suppression, void> {
    return itemsOf((cursor) => this.call('listSuppressions', { query: { limit, cursor } }));
  }

  getSuppression(address: string): Promise<Suppression | undefined> {
    return unlessMissing(this.call('getSuppression', { address }));
  }

  putSuppression(address: string, reason?: Suppression['reason']): Promise<Suppression> {
    // The API itself refuses a reason that only a receipt can give.
    const body = { reason } as RequestOf<'putSuppression'>['body'];
    return this.call('putSuppression', { address, body });
  }

  deleteSuppression(address: string): Promise<void> {
    return this.call('deleteSuppression', { address });
  }

  listDeadLetterQueues(): AsyncGenerator<DeadLetterQueue, void> {
    return itemsOf(() => this.call('listDeadLetterQueues', {}));
  }

  /** About 50 of them. */
  listDeadLetters(queue: string): AsyncGenerator<DeadLetter, void> {
    return itemsOf(() => this.call('listDeadLetters', { queue }));
  }

  /** Gives how many were moved. One that fails again comes back, and is not moved a second time. */
  redriveDeadLetters(queue: string): Promise<number> {
    return moveAll((before) => this.call('redriveDeadLetters', { queue, body: { before } }));
  }

  purgeDeadLetters(queue: string): Promise<number> {
    return moveAll((before) => this.call('purgeDeadLetters', { queue, body: { before } }));
  }

  getCatalog(): Promise<CompiledCatalog> {
    return this.call('getCatalog', {});
  }

  getHealth(): Promise<Health> {
    return this.call('getHealth', {});
  }

  /** The last `hours`, from 1 to 2160, as CloudWatch has them. */
  getStats({ hours = 24 }: { hours?: number } = {}): Promise<Stats> {
    return this.call('getStats', { query: { hours } });
  }

  /** Up to 100 records, with a result for each. */
  async importRecords(
    kind: ImportKind,
    records: object[],
    { dryRun = false } = {},
  ): Promise<ImportResult[]> {
    const { results } = await this.call('importRecords', {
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

/** Each call moves some, and gives the time that keeps later calls off what has come back since. */
async function moveAll(moveSome: (before?: string) => Promise<Moved>): Promise<number> {
  let total = 0;
  let last: Moved | undefined;
  do {
    last = await moveSome(last?.before);
    total += last.moved;
  } while (last.more);
  return total;
}
