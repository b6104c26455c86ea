import { Due } from './due.ts';
import { Events } from './events.ts';
import { Lanes } from './lanes.ts';
import type { Listing, Paging } from './listing.ts';
import { Notifications, type Stored } from './notifications.ts';
import { Pace } from './pace.ts';
import { Profiles } from './profiles.ts';
import { type Filter, searchNotifications } from './search.ts';
import { Suppressions } from './suppressions.ts';
import { Table } from './table.ts';

export interface Ledger {
  /** The table's name, which tells this deployment's mail from another's in the same account. */
  deployment: string;
  notifications: Notifications;
  search(filter: Filter, paging: Paging): Promise<Listing<Stored>>;
  events: Events;
  profiles: Profiles;
  suppressions: Suppressions;
  due: Due;
  lanes: Lanes;
  pace: Pace;
}

export function openLedger(tableName: string): Ledger {
  const table = new Table(tableName);
  return {
    deployment: tableName,
    notifications: new Notifications(table),
    search: (filter, paging) => searchNotifications(table, filter, paging),
    events: new Events(table),
    profiles: new Profiles(table),
    suppressions: new Suppressions(table),
    due: new Due(table),
    lanes: new Lanes(table),
    pace: new Pace(table),
  };
}
