// Stored rows depend on everything here. docs/ledger.md lists the keys.

import { addressHash } from '../../base/address.ts';
import { hash } from '../../base/hash.ts';
import type { Channel } from '../../channels/specs.ts';
import type { Lane } from '../../core/notification/lanes.ts';
import type { Notification } from '../../core/notification/model.ts';
import type { WatchedCall } from '../../core/sending/tags.ts';
import { CAMPAIGN_STATE, HISTORY_PREFIX, type IndexName } from '../../core/stack/table.ts';

export interface Key {
  pk: string;
  sk: string;
}

export const NOTIFICATION = 'notification';

/** Sorts after every cursor and id, so a listing that goes backwards from here misses nothing. */
export const AFTER_ALL = '~';

/** An owner is a user or an address, as the partition that holds what is known of them. */
export const owners = {
  user: (userId: string): string => `user#${hash(userId)}`,
  address: (addressHash: string): string => `address#${addressHash}`,
  /** The same, from the address itself. */
  at: (address: string): string => owners.address(addressHash(address)),
  isUser: (owner: string): boolean => owner.startsWith('user#'),
};

/** A notification belongs to its user or, if it has none, to its address. */
export function ownerOf({ userId, addressHash }: Notification): string | undefined {
  if (userId) return owners.user(userId);
  return addressHash && owners.address(addressHash);
}

export const campaignKey = (campaign: string): string => hash(campaign);

export const itemsPartition = (digestId: string): string => `items#${digestId}`;

export const keys = {
  notification: (id: string): Key => ({ pk: id, sk: NOTIFICATION }),
  content: (id: string): Key => ({ pk: id, sk: 'content' }),
  event: (eventId: string, result = ''): Key => ({ pk: `event#${hash(eventId)}`, sk: result }),
  profile: (owner: string): Key => ({ pk: owner, sk: 'profile' }),
  suppression: (addressHash: string): Key => ({
    pk: owners.address(addressHash),
    sk: 'suppression',
  }),
  preferences: (owner: string): Key => ({ pk: owner, sk: 'preferences' }),
  history: (owner: string, at: number, edit: number): Key => ({
    pk: owner,
    sk: HISTORY_PREFIX + ordered(at, edit),
  }),
  erasure: (owner: string): Key => ({ pk: owner, sk: 'erased' }),
  slots: (owner: string, channel: string, pool: string): Key => ({
    pk: owner,
    sk: `slots#${channel}#${pool}`,
  }),
  newest: (owner: string, type: string, cancelKey: string): Key => ({
    pk: owner,
    sk: `newest#${hash(type, cancelKey)}`,
  }),
  collecting: (
    owner: string,
    digest: string,
    channel: Channel,
    group = '',
    addressHash = '',
  ): Key => ({
    pk: owner,
    sk: `digest#${hash(digest, group, addressHash)}${channel === 'email' ? '' : `#${channel}`}`,
  }),
  devices: (owner: string): Key => ({ pk: owner, sk: 'devices' }),
  holder: (deviceId: string): Key => ({ pk: `device#${deviceId}`, sk: 'holder' }),
  nonce: (id: string): Key => ({ pk: `nonce#${hash(id)}`, sk: 'nonce' }),
  item: (digestId: string, at: number, count: number): Key => ({
    pk: itemsPartition(digestId),
    sk: ordered(at, count),
  }),
  inboxItem: (owner: string, id: string): Key => ({ pk: owner, sk: `inbox#${id}` }),
  unread: (owner: string, id: string): Key => ({ pk: owner, sk: `unread#${id}` }),
  inboxed: (owner: string, notificationId: string): Key => ({
    pk: owner,
    sk: `inboxed#${notificationId}`,
  }),
  inboxHead: (owner: string): Key => ({ pk: owner, sk: 'inbox' }),
  cancel: (cancelKey: string): Key => ({ pk: `cancel#${cancelKey}`, sk: 'cancel' }),
  campaign: (key: string): Key => ({ pk: `campaign#${key}`, sk: CAMPAIGN_STATE }),
  counter: (shard: string): Key => ({ pk: shard, sk: 'counts' }),
  quota: (): Key => ({ pk: 'account#ses', sk: 'quota' }),
  pace: (shard: number): Key => ({ pk: `pace#ses#${shard}`, sk: 'pace' }),
  lane: (lane: Lane, provider = 'ses'): Key => ({ pk: `lane#${lane}`, sk: `health#${provider}` }),
  watchedCall: ({ lane, provider, sentAt }: WatchedCall): Key => ({
    pk: provider === 'ses' ? `probe#${lane}` : `probe#${lane}#${provider}`,
    sk: sortable(sentAt),
  }),
  recount: (key: string): Key => ({ pk: `campaign#${key}`, sk: 'recount' }),
  outcome: (id: string): Key => ({ pk: id, sk: 'outcome' }),
};

/**
 * Readers go through every shard, so this can be raised later without touching stored rows. It
 * cannot be lowered.
 */
const SHARDS = 32;

const sharded = (prefix: string, id: string): string =>
  `${prefix}#${Number.parseInt(id.slice(-4), 16) % SHARDS}`;

export const everyShard = (prefix: string): string[] =>
  Array.from({ length: SHARDS }, (_, shard) => `${prefix}#${shard}`);

/** A time as text of a fixed width, so that it sorts as the number does. */
const sortable = (time: number): string => time.toString(36).padStart(9, '0');

export const timeIn = (sk: string): number => Number.parseInt(sk, 36);

/** Sorts by time, and then by count. */
const ordered = (time: number, count: number): string =>
  sortable(time) + count.toString(36).padStart(8, '0');

/** Partitions of the due index for sweep's work on erasures and campaigns. */
export const CHORES = {
  erasure: 'erasure',
  paused: 'campaign#paused',
  released: 'campaign#released',
  recount: 'campaign#recount',
} as const;

/** What stands before the shard in an index's partition key. */
export const prefixes = {
  campaign: campaignKey,
  status: (status: string): string => status,
  suppressed: (): string => 'suppressed',
  outcome: (): string => 'outcome',
  /** `waiting` is a `Waiting`, or the key of the paused campaign that it waits for. */
  due: (lane: Lane, waiting: string): string => `${lane}#${waiting}`,
};

/** The index that lists an owner's notifications. */
export const indexOfOwner = (owner: string): IndexName =>
  owners.isUser(owner) ? 'user' : 'address';

export const indexKeys = {
  user: (userId: string): string => hash(userId),
  /** The partition of the `user` or `address` index that lists an owner's notifications. */
  ownedBy: (owner: string): string => owner.slice(owner.indexOf('#') + 1),
  /** The partition of the `user` index that lists an owner's content which has no notification. */
  strayContent: (owner: string): string => `content#${owner}`,
  sharded,
  /** Orders a listing by time, and is unique enough to serve as its cursor. */
  seq: (time: number, id: string): string => sortable(time) + id.slice(-8),
};
