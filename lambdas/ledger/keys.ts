// Stored rows depend on everything here. docs/ledger.md lists the keys, with those kept for later features.

import type { Class } from '../contract/classes.ts';
import { hash } from '../contract/hash.ts';

export interface Key {
  pk: string;
  sk: string;
}

export const NOTIFICATION = 'notification';

export const keys = {
  notification: (id: string): Key => ({ pk: id, sk: NOTIFICATION }),
  content: (id: string): Key => ({ pk: id, sk: 'content' }),
  event: (eventId: string, sighting = ''): Key => ({ pk: `event#${hash(eventId)}`, sk: sighting }),
  profile: (userId: string): Key => ({ pk: `user#${hash(userId)}`, sk: 'profile' }),
  suppression: (addressHash: string): Key => ({ pk: `address#${addressHash}`, sk: 'suppression' }),
  quota: (): Key => ({ pk: 'account#ses', sk: 'quota' }),
  pace: (shard: number): Key => ({ pk: `pace#ses#${shard}`, sk: 'pace' }),
  lane: (klass: Class): Key => ({ pk: `lane#${klass}`, sk: 'health#ses' }),
  probe: (klass: Class, sentAt: number): Key => ({ pk: `probe#${klass}`, sk: sortable(sentAt) }),
};

/** Readers go through every shard, so this can be raised later without touching stored rows. It cannot be lowered. */
const SHARDS = 16;

const sharded = (prefix: string, id: string): string => `${prefix}#${Number.parseInt(id.slice(-4), 16) % SHARDS}`;

export const everyShard = (prefix: string): string[] => Array.from({ length: SHARDS }, (_, shard) => `${prefix}#${shard}`);

const sortable = (time: number): string => time.toString(36).padStart(9, '0');

/** What stands before the shard in an index's partition key. */
export const prefixes = {
  campaign: (campaign: string): string => hash(campaign),
  status: (status: string): string => status,
  suppressed: (): string => 'suppressed',
  due: (klass: Class, parked: boolean): string => `${klass}#${parked ? 'parked' : 'queued'}`,
};

export const indexKeys = {
  user: (userId: string): string => hash(userId),
  sharded,
  /** Orders a listing by time, and is unique enough to serve as its cursor. */
  seq: (time: number, id: string): string => sortable(time) + id.slice(-8),
};

/** The same for every repeat of an event, which is all that deduplication is. */
export const notificationId = (...identity: string[]): string => `ntf_${hash(...identity)}`;

export const isNotificationId = (text: string): boolean => /^ntf_[0-9a-f]{32}$/.test(text);
