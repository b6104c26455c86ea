import { HISTORY_PREFIX } from '../contract/outcomes.ts';
import {
  changed,
  latestChoice,
  newsIn,
  type PreferenceChange,
  type PreferenceSet,
  type Preferences,
} from '../policy/preferences.ts';
import { fault } from '../runtime/log.ts';
import { type Key, keys } from './keys.ts';
import type { Listing, Paging } from './listing.ts';
import type { Row, Table } from './table.ts';

/** A user's row names the addresses that their choices were copied to, so that a later choice reaches those too. */
export type PreferencesRow = Key & Preferences & { linked?: string[]; edits?: number };

export interface Author {
  /** An IAM principal, or `user`. */
  by: string;
  via: 'api' | 'one_click' | 'unsubscribe_page' | 'preference_page';
  userId?: string;
  /** The mail whose link was followed. */
  mail?: { notificationId: string; isMarketing: boolean; campaignKey?: string; round?: number };
}

export type HistoryEntry = Author & { at: number; change: PreferenceChange; optedOut: boolean };

const MOST_LINKED = 20;
const TRIES = 10;

export class PreferenceBook {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  /** One entry for each owner, in their order. */
  async read(owners: string[]): Promise<((PreferencesRow & Row) | undefined)[]> {
    const rows = await this.#table.getAll<PreferencesRow & Row>(owners.map(keys.preferences));
    return owners.map((owner) => rows.find(({ pk }) => pk === owner));
  }

  /** The first owner, a user if there is one, keeps the settings and the history. Choices go to the addresses too, all in one transaction. */
  async change([owner = '', ...addresses]: string[], change: PreferenceChange, author: Author): Promise<PreferenceSet> {
    for (let tries = 0; tries < TRIES; tries++) {
      const [own] = await this.read([owner]);
      const linked = [...new Set([...addresses, ...(own?.linked ?? [])])].slice(0, MOST_LINKED);
      const others = await this.read(linked);
      const news = newsIn(change, [own, ...others]);
      if (news.choices.length === 0 && news.timeZone === undefined && news.quietHours === undefined) return [own, ...others];

      const at = Date.now();
      const optedOut = news.choices.some(
        ({ topic, channel, on }) => !on && latestChoice([own, ...others], topic, channel)?.on !== false,
      );
      const entry: HistoryEntry = { ...author, at, change: news, optedOut };
      const row = { ...keys.preferences(owner), ...changed(own, news, at), linked, edits: (own?.edits ?? 0) + 1 };
      const copies = linked.map((address, index) => ({
        replaces: others[index] ?? null,
        row: { ...keys.preferences(address), ...others[index], ...changed(others[index], { choices: news.choices }, at) },
      }));
      const write = await this.#table.swap(own, row, [{ row: { ...keys.history(owner, at, row.edits), ...entry } }, ...copies]);
      if (write.written) return [row, ...copies.map((copy) => copy.row)];
    }
    throw fault('PreferencesTooContended');
  }

  /** Newest first. */
  async history(owner: string, { limit, cursor }: Paging): Promise<Listing<HistoryEntry>> {
    const rows = await this.#table.query<Row & HistoryEntry>({
      KeyConditionExpression: 'pk = :owner AND sk BETWEEN :first AND :last',
      ExpressionAttributeValues: { ':owner': owner, ':first': HISTORY_PREFIX, ':last': HISTORY_PREFIX + (cursor ?? '~') },
      ScanIndexForward: false,
      Limit: limit + 1,
    });
    return { items: rows.slice(0, limit), cursor: rows[limit]?.sk.slice(HISTORY_PREFIX.length) };
  }
}
