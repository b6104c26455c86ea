import type { Receipt } from '../../channels/receipt.ts';
import type { Type } from '../../core/catalog/compiled.ts';
import type { Notification, Status } from '../../core/notification/model.ts';
import type { User } from '../../core/people/user.ts';
import { env, setting } from '../runtime/environment.ts';
import { Campaigns } from './campaigns.ts';
import { Cancellations } from './cancellations.ts';
import { type Reading, readCircumstances } from './circumstances.ts';
import { Devices } from './devices.ts';
import { Digests } from './digests.ts';
import { Due } from './due.ts';
import { Erasure } from './erasure.ts';
import { Events } from './events.ts';
import { Inbox } from './inbox.ts';
import { Lanes } from './lanes.ts';
import type { Listing, Paging } from './listing.ts';
import { claimNonce } from './nonces.ts';
import { Notifications, type Stored } from './notifications.ts';
import { Outcomes } from './outcomes.ts';
import { Pace } from './pace.ts';
import { PreferenceBook } from './preferences.ts';
import { Profiles } from './profiles.ts';
import { Recounts } from './recounts.ts';
import { type Filter, searchNotifications } from './search.ts';
import { Slots } from './slots.ts';
import { Suppressions } from './suppressions.ts';
import { Table } from './table.ts';

export interface Ledger {
  /** The table's name, which tells this deployment's mail from another's in the same account. */
  deployment: string;
  notifications: Notifications;
  search(filter: Filter, paging: Paging): Promise<Listing<Stored>>;
  circumstances(
    notification: Notification,
    type: Type | undefined,
    inline: User,
    country?: string,
  ): Promise<Reading>;
  claimNonce(nonce: NonNullable<Receipt['nonce']>): Promise<boolean>;
  devices: Devices;
  slots: Slots;
  outcomes: Outcomes;
  recounts: Recounts;
  events: Events;
  preferences: PreferenceBook;
  cancellations: Cancellations;
  digests: Digests;
  inbox: Inbox;
  campaigns: Campaigns;
  erasure: Erasure;
  profiles: Profiles;
  suppressions: Suppressions;
  due: Due;
  lanes: Lanes;
  pace: Pace;
}

export function openLedger(): Ledger {
  const table = new Table(env('TABLE'));
  const recounts = new Recounts(table);
  const parts = {
    notifications: new Notifications(table, recounts, setting<Status[]>('OUTCOMES')),
    suppressions: new Suppressions(table),
    preferences: new PreferenceBook(table),
    devices: new Devices(table),
  };
  return {
    ...parts,
    deployment: table.name,
    recounts,
    search: (filter, paging) => searchNotifications(table, filter, paging),
    circumstances: (...about) => readCircumstances(table, ...about),
    claimNonce: (nonce) => claimNonce(table, nonce),
    slots: new Slots(table),
    outcomes: new Outcomes(table),
    events: new Events(table),
    cancellations: new Cancellations(table),
    digests: new Digests(table, parts.notifications),
    inbox: new Inbox(table),
    campaigns: new Campaigns(table),
    erasure: new Erasure(table, parts),
    profiles: new Profiles(table),
    due: new Due(table),
    lanes: new Lanes(table),
    pace: new Pace(table),
  };
}
