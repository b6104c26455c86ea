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

const invalid = (field: string, cause: string): ApiError =>
  new ApiError({ status: 422, code: 'invalid_field', field, detail: `${field} ${cause}` });

/** Refuses what would reach the API as another id, or another route. */
function segment(field: string, id: Id): string {
  if (typeof id === 'string' ? id.trim() === '' || !id.isWellFormed() : !Number.isSafeInteger(id))
    throw invalid(field, 'must be text that is not empty, or a whole number below 2^53');
  if (/(^|\/)\.\.?(\/|$)/.test(`${id}`))
    throw invalid(field, 'cannot go in a path: a URL reads "." and ".." as steps');
  if (`${id}`.includes('?'))
    throw invalid(field, 'cannot go in a path: API Gateway may cut it at the "?"');
  return encodeURIComponent(id);
}

const notification = (id: string): string => `/v1/notifications/${segment('notification_id', id)}`;
const campaign = (id: Id): string => `/v1/campaigns/${segment('campaign', id)}`;
const suppression = (address: string): string => `/v1/suppressions/${segment('address', address)}`;
const deadLetters = (queue: string): string => `/v1/dead-letters/${segment('queue', queue)}`;
const user = (id: Id): string => `/v1/users/${segment('user_id', id)}`;

/** API Gateway decodes %2F, so the profile of "42/preferences" would be the preferences of 42. */
function profile(id: Id): string {
  const [ending] =
    /\/(preferences|preferences\/history|export|devices|devices\/[^/]*)$/.exec(`${id}`) ?? [];
  if (ending) throw invalid('user_id', `cannot end in ${ending}, which names another route`);
  return user(id);
}

/** The management API. A refusal is thrown as an `ApiError`; a `get` gives undefined for what does not exist. */
export class Api {
  readonly #connection: Connection;

  constructor(options: ApiOptions) {
    this.#connection = new Connection(options);
  }

  /** Undefined until the event has been taken in. */
  async getEvent(eventId: Id): Promise<EventReport | undefined> {
    return this.#find(`/v1/events/${segment('event_id', eventId)}`);
  }

  async getNotification(id: string): Promise<Evidence | undefined> {
    return this.#find(notification(id));
  }

  async *listNotifications(filter: NotificationFilter = {}): AsyncGenerator<Evidence, void> {
    yield* this.#list<Evidence>('/v1/notifications', filter);
  }

  async approveNotification(id: string): Promise<Evidence> {
    return this.#connection.request('POST', `${notification(id)}/approve`);
  }

  async cancelNotification(id: string): Promise<Evidence> {
    return this.#connection.request('POST', `${notification(id)}/cancel`);
  }

  async retryNotification(id: string): Promise<Evidence> {
    return this.#connection.request('POST', `${notification(id)}/retry`);
  }

  /** Cancels what waits with this rendered `cancelKey`. */
  async cancelByKey(key: string): Promise<Cancellation> {
    return this.#connection.request('POST', '/v1/cancellations', { key });
  }

  async getUser(userId: Id): Promise<Profile | undefined> {
    return this.#find(profile(userId));
  }

  /** Changes the fields named. Null clears one. */
  async patchUser(userId: Id, patch: Omit<Recipient, 'user_id'>): Promise<Profile> {
    return this.#connection.request('PATCH', profile(userId), patch);
  }

  async eraseUser(userId: Id): Promise<void> {
    await this.#connection.request('DELETE', user(userId));
  }

  /** For the user's browser, to reach their inbox. It lasts 15 minutes, or `expires_in` seconds. */
  async createToken(userId: Id, options: { expires_in?: number } = {}): Promise<Token> {
    return this.#connection.request('POST', `${user(userId)}/tokens`, options);
  }

  /** Every page of the export, as one. */
  async exportUser(
    userId: Id,
    options: ListOptions = {},
  ): Promise<Omit<UserExport, 'next_cursor'>> {
    const pages: UserExport[] = [];
    for await (const page of this.#pages<UserExport>(`${user(userId)}/export`, options))
      pages.push(page);
    const { next_cursor: _, ...first } = pages[0] as UserExport;
    // Each page has the suppressions of its own notifications' addresses.
    const suppressions = new Map(
      pages.flatMap((page) => page.suppressions).map((one) => [JSON.stringify(one), one]),
    );
    return {
      ...first,
      suppressions: [...suppressions.values()],
      notifications: pages.flatMap((page) => page.notifications),
      inbox: pages.flatMap((page) => page.inbox),
    };
  }

  /** Every user has preferences: the catalog's defaults, until they choose. */
  async getPreferences(userId: Id): Promise<Preferences> {
    return this.#connection.request('GET', `${user(userId)}/preferences`);
  }

  async patchPreferences(userId: Id, patch: Partial<Preferences>): Promise<Preferences> {
    return this.#connection.request('PATCH', `${user(userId)}/preferences`, patch);
  }

  async *listPreferenceHistory(
    userId: Id,
    options: ListOptions = {},
  ): AsyncGenerator<HistoryEntry, void> {
    yield* this.#list<HistoryEntry>(`${user(userId)}/preferences/history`, options);
  }

  async *listDevices(userId: Id): AsyncGenerator<Device, void> {
    yield* this.#list<Device>(`${user(userId)}/devices`, {});
  }

  /** Registering it again changes nothing that it does not name. */
  async addDevice(userId: Id, device: NewDevice): Promise<Device> {
    return this.#connection.request('POST', `${user(userId)}/devices`, device);
  }

  async removeDevice(userId: Id, deviceId: string): Promise<void> {
    await this.#connection.request(
      'DELETE',
      `${user(userId)}/devices/${segment('device_id', deviceId)}`,
    );
  }

  async *listCampaigns(options: ListOptions = {}): AsyncGenerator<Campaign, void> {
    yield* this.#list<Campaign>('/v1/campaigns', options);
  }

  async getCampaign(id: Id): Promise<Campaign | undefined> {
    return this.#find(campaign(id));
  }

  async pauseCampaign(id: Id): Promise<Campaign> {
    return this.#connection.request('POST', `${campaign(id)}/pause`);
  }

  async resumeCampaign(id: Id): Promise<Campaign> {
    return this.#connection.request('POST', `${campaign(id)}/resume`);
  }

  async cancelCampaign(id: Id): Promise<Campaign> {
    return this.#connection.request('POST', `${campaign(id)}/cancel`);
  }

  async *listSuppressions(options: ListOptions = {}): AsyncGenerator<Suppression, void> {
    yield* this.#list<Suppression>('/v1/suppressions', options);
  }

  async getSuppression(address: string): Promise<Suppression | undefined> {
    return this.#find(suppression(address));
  }

  async putSuppression(address: string, reason?: Suppression['reason']): Promise<Suppression> {
    return this.#connection.request('PUT', suppression(address), { reason });
  }

  async deleteSuppression(address: string): Promise<void> {
    await this.#connection.request('DELETE', suppression(address));
  }

  async previewNotification(id: string): Promise<Preview> {
    return this.#connection.request('GET', `${notification(id)}/preview`);
  }

  async *listDeadLetterQueues(): AsyncGenerator<DeadLetterQueue, void> {
    yield* this.#list<DeadLetterQueue>('/v1/dead-letters', {});
  }

  /** About 50 of them. */
  async *listDeadLetters(queue: string): AsyncGenerator<DeadLetter, void> {
    yield* this.#list<DeadLetter>(deadLetters(queue), {});
  }

  /** Gives how many were moved. One that fails again comes back, and is not moved a second time. */
  async redriveDeadLetters(queue: string): Promise<number> {
    return this.#move(`${deadLetters(queue)}/redrive`);
  }

  async purgeDeadLetters(queue: string): Promise<number> {
    return this.#move(`${deadLetters(queue)}/purge`);
  }

  async #move(path: string): Promise<number> {
    let [total, last] = [0, undefined as Moved | undefined];
    do {
      last = await this.#connection.request<Moved>('POST', path, { before: last?.before });
      total += last.moved;
    } while (last.more);
    return total;
  }

  async getCatalog(): Promise<CompiledCatalog> {
    return this.#connection.request('GET', '/v1/catalog');
  }

  async getHealth(): Promise<Health> {
    return this.#connection.request('GET', '/v1/health');
  }

  /** The last `hours`, from 1 to 2160, as CloudWatch has them. */
  async getStats({ hours = 24 }: { hours?: number } = {}): Promise<Stats> {
    return this.#connection.request('GET', `/v1/stats?hours=${encodeURIComponent(hours)}`);
  }

  /** Up to 100 records, with a result for each. */
  async importRecords(
    kind: ImportKind,
    records: object[],
    { dryRun = false } = {},
  ): Promise<ImportResult[]> {
    return (
      await this.#connection.request<{ results: ImportResult[] }>('POST', '/v1/imports', {
        kind,
        records,
        dry_run: dryRun,
      })
    ).results;
  }

  async #find<Reply>(path: string): Promise<Reply | undefined> {
    try {
      return await this.#connection.request('GET', path);
    } catch (error) {
      if (error instanceof ApiError && error.code === 'not_found') return undefined;
      throw error;
    }
  }

  async *#list<Item>(path: string, options: ListOptions): AsyncGenerator<Item, void> {
    for await (const page of this.#pages<Page<Item>>(path, options)) yield* page.items;
  }

  async *#pages<Reply extends { next_cursor: string | null }>(
    path: string,
    { pageSize, ...filter }: ListOptions,
  ): AsyncGenerator<Reply, void> {
    let cursor: string | undefined;
    do {
      // URLSearchParams would write a space as "+", which SigV4 forbids.
      const query = Object.entries<Id | undefined>({ ...filter, limit: pageSize, cursor })
        .flatMap(([name, value]) =>
          value === undefined ? [] : `${encodeURIComponent(name)}=${encodeURIComponent(value)}`,
        )
        .join('&');
      const page: Reply = await this.#connection.request('GET', query ? `${path}?${query}` : path);
      yield page;
      cursor = page.next_cursor ?? undefined;
    } while (cursor);
  }
}
