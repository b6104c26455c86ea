// Reads what the rules need to know around a notification, consistently and at send time.

import { addressHash } from '../../base/address.ts';
import { usesDevices } from '../../channels/specs.ts';
import type { Type } from '../../core/catalog/compiled.ts';
import { namesOf } from '../../core/catalog/compiled.ts';
import type { Notification } from '../../core/notification/model.ts';
import type { Device } from '../../core/people/device.ts';
import { channelOfDevice } from '../../core/people/device.ts';
import type { Preferences } from '../../core/people/preferences.ts';
import { bindingAt } from '../../core/people/preferences.ts';
import { addressOn } from '../../core/people/recipient.ts';
import type { Suppression } from '../../core/people/suppression.ts';
import { suppressionInForce } from '../../core/people/suppression.ts';
import type { Profile, User } from '../../core/people/user.ts';
import type { Campaign } from '../../core/policy/campaign.ts';
import type { Facts } from '../../core/policy/facts.ts';
import { poolOf } from '../../core/policy/slots.ts';
import type { CancelRow, NewestRow } from './cancellations.ts';
import { lastCancelledAt } from './cancellations.ts';
import type { DevicesRow } from './devices.ts';
import type { ErasureRow } from './erasure.ts';
import type { Key } from './keys.ts';
import { campaignKey, keys, ownerOf, owners } from './keys.ts';
import { toProfile } from './profiles.ts';
import type { SlotsRow } from './slots.ts';
import { loopsIn } from './slots.ts';
import type { Row, Table } from './table.ts';

export interface LedgerFacts
  extends Pick<
    Facts,
    'cancelledAt' | 'newest' | 'campaign' | 'suppression' | 'preferences' | 'slots' | 'loops'
  > {
  profile: Profile;
  /** The event's, or else the profile's. */
  address?: string;
  /** The user's, on the notification's channel. */
  devices: Device[];
  erasedAt?: number;
}

export interface FactsQuery {
  notification: Notification;
  type: Type | undefined;
  /** The recipient as the event gave them. */
  recipient: User;
  /** The catalog's, for reading a phone number. */
  country: string | undefined;
  now: number;
}

/** Rows that have been read, to be picked out by their keys. */
class RowSet {
  readonly #table: Table;
  readonly #rows: Row[] = [];

  constructor(table: Table) {
    this.#table = table;
  }

  async read(wanted: (Key | undefined)[]): Promise<void> {
    const found = await this.#table.getAll(wanted.filter((key) => key !== undefined));
    this.#rows.push(...found);
  }

  find<T>(key: Key | undefined): (T & Row) | undefined {
    return this.#rows.find(({ pk, sk }) => pk === key?.pk && sk === key.sk) as T & Row;
  }
}

type OwnKey = 'profile' | 'erasure' | 'preferences' | 'devices' | 'slots' | 'cancel' | 'campaign';

/** The keys that follow from the notification itself. */
function ownKeysOf(
  notification: Notification,
  type: Type | undefined,
): Record<OwnKey, Key | undefined> {
  const { userId, cancelKey, campaign, channel } = notification;
  const user = userId ? owners.user(userId) : undefined;
  const owner = ownerOf(notification);
  return {
    profile: user ? keys.profile(user) : undefined,
    erasure: owner ? keys.erasure(owner) : undefined,
    preferences: user ? keys.preferences(user) : undefined,
    devices: user && usesDevices(channel) ? keys.devices(user) : undefined,
    slots: owner && type ? keys.slots(owner, channel, poolOf(type)) : undefined,
    cancel: cancelKey ? keys.cancel(cancelKey) : undefined,
    campaign: campaign ? keys.campaign(campaignKey(campaign)) : undefined,
  };
}

function addressKeysOf(address: string | undefined): { suppression?: Key; preferences?: Key } {
  if (!address) return {};
  return {
    suppression: keys.suppression(addressHash(address)),
    preferences: keys.preferences(owners.at(address)),
  };
}

function newestKeysOf(notification: Notification, typeNames: string[]): Key[] {
  const { cancelKey } = notification;
  const owner = ownerOf(notification);
  return cancelKey && owner ? typeNames.map((name) => keys.newest(owner, name, cancelKey)) : [];
}

/** It takes one call, or two if the address comes from the profile. */
export async function readFacts(
  table: Table,
  { notification, type, recipient, country, now }: FactsQuery,
): Promise<{ facts: LedgerFacts; slotsRow?: SlotsRow & Row }> {
  const { channel, userId } = notification;
  const typeNames = type ? namesOf(type) : [notification.type];
  const own = ownKeysOf(notification, type);
  const newestKeys = newestKeysOf(notification, typeNames);
  const givenAddress = addressOn(channel, recipient, country);

  const rows = new RowSet(table);
  await rows.read([
    ...Object.values(own),
    ...Object.values(addressKeysOf(givenAddress)),
    ...newestKeys,
  ]);
  const profile = toProfile(rows.find(own.profile) ?? {});
  const address = givenAddress ?? addressOn(channel, profile, country);
  const atAddress = addressKeysOf(address);
  if (!givenAddress) await rows.read(Object.values(atAddress));

  const slotsRow = rows.find<SlotsRow>(own.slots);
  const devices = rows.find<DevicesRow>(own.devices)?.devices ?? [];
  const [newest] = newestKeys
    .flatMap((key) => rows.find<NewestRow>(key)?.newest ?? [])
    .sort((a, b) => b.happenedAt - a.happenedAt);
  const facts: LedgerFacts = {
    profile,
    address,
    devices: devices.filter((device) => channelOfDevice(device) === channel),
    erasedAt: rows.find<ErasureRow>(own.erasure)?.erasedAt,
    cancelledAt: lastCancelledAt(rows.find<CancelRow>(own.cancel), typeNames),
    newest,
    campaign: rows.find<Campaign>(own.campaign),
    suppression: suppressionInForce(rows.find<Suppression>(atAddress.suppression), now),
    preferences: [
      rows.find<Preferences>(own.preferences),
      bindingAt(rows.find<Preferences>(atAddress.preferences), userId !== undefined),
    ],
    slots: slotsRow?.slots ?? [],
    loops: loopsIn(slotsRow),
  };
  return { facts, slotsRow };
}
