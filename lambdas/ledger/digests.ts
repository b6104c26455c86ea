import { together } from '../../base/async.ts';
import type { Channel } from '../../channels/specs.ts';
import type { DigestItem, Notification } from '../../core/notification/model.ts';
import { isOpen } from '../../core/notification/status.ts';
import { isErasedBy } from '../../core/people/erasure.ts';
import type { Version } from './deliveries.ts';
import { type Key, keys, ownerOf, owners } from './keys.ts';
import type { Stored } from './notification-row.ts';
import type { Notifications } from './notifications.ts';
import { type Companion, type Row, type Table, toTtl } from './table.ts';

const ITEMS_SHOWN = 50;

type Pointer = Key & Row & { digest: string };

/** A pointer's row, and the digest that it names if that still takes items. */
interface Place {
  key: Key;
  pointer?: Pointer;
  collecting?: Stored;
}

interface Addition {
  /** Of the item's notification. */
  version: Version;
  /** That notification, as it stands once it is in the digest. */
  closed(digestId: string): Notification;
  item: DigestItem;
  digestName: string;
  /** A digest that began under one of these names goes on collecting. */
  formerNames: string[];
  /** The digest's channels that the item goes to. Each has a notification of its own. */
  channels: Channel[];
  /** The digest to begin if none is collecting. It has the address that the item is for. */
  opening(channel: Channel): Notification;
  erasedAt?: number;
  now: number;
}

/** A digest is a notification with items. It takes more until it is due. */
export class Digests {
  readonly #table: Table;
  readonly #notifications: Notifications;

  constructor(table: Table, notifications: Notifications) {
    this.#table = table;
    this.#notifications = notifications;
  }

  /**
   * Closes the item and puts it in a digest, in one transaction; false if anything had changed meanwhile.
   * It rewrites the digest's row, so a worker that has read the items cannot then claim the digest without this one.
   */
  async add(addition: Addition): Promise<boolean> {
    const { version, closed, channels } = addition;
    const joins = await together(channels.map((channel) => this.#join(addition, channel)));
    const next = closed(joins[0]?.id ?? '');
    const companions = joins.flatMap(({ rows }) => rows);
    const { written } = await this.#notifications.swap(version.row, next, companions);
    return written;
  }

  /** A user's items collect apart for each address, so that none is carried to a place that it was not meant for. */
  async #find(
    { version, item, erasedAt, now }: Addition,
    digestName: string,
    fresh: Notification,
  ): Promise<Place> {
    const owner = ownerOf(version.row) ?? owners.at(item.user.email ?? `${item.user.phone}`);
    const placeAt = async (key: Key): Promise<Place> => {
      const pointer = await this.#table.get<Pointer>(key);
      const latest = pointer && (await this.#notifications.get(pointer.digest));
      const takesMore =
        latest &&
        isOpen(latest) &&
        latest.attempts.length === 0 &&
        !latest.device &&
        now < latest.dueAt &&
        !isErasedBy(latest, erasedAt);
      return { key, pointer, collecting: takesMore ? latest : undefined };
    };
    // The first address has the plain key, and any other a key of its own.
    const [first, further] = await together([
      placeAt(keys.collecting(owner, digestName, fresh.channel, item.group)),
      placeAt(
        keys.collecting(owner, digestName, fresh.channel, item.group, fresh.addressHash ?? 'none'),
      ),
    ]);
    const isTaken = first.collecting && first.collecting.addressHash !== fresh.addressHash;
    return further.collecting || isTaken ? further : first;
  }

  async #join(addition: Addition, channel: Channel): Promise<{ id: string; rows: Companion[] }> {
    const { version, item } = addition;
    const fresh = addition.opening(channel);
    const find = (name: string): Promise<Place> => this.#find(addition, name, fresh);
    const [present, former] = await together([
      find(addition.digestName),
      together(addition.formerNames.map(find)),
    ]);
    const {
      key: pointerKey,
      pointer,
      collecting,
    } = [present, ...former].find((place) => place.collecting) ?? present;
    const before = collecting ?? fresh;
    const total = (before.total ?? 0) + 1;
    const digest = {
      ...before,
      total,
      depth: Math.max(before.depth ?? 0, version.row.depth ?? 0) || undefined,
    };
    const ttl = toTtl(digest.expiresAt);
    const itemRow = { ...keys.item(digest.id, item.at, total), item: JSON.stringify(item), ttl };
    const pointing = { replaces: pointer ?? null, row: { ...pointerKey, digest: digest.id, ttl } };
    const rows = [...this.#notifications.asCompanions(digest, collecting), { row: itemRow }];
    return { id: digest.id, rows: collecting ? rows : [...rows, pointing] };
  }

  /** Newest first. Read them after the digest's row, so that they include all that it counts. */
  async items(digestId: string): Promise<DigestItem[]> {
    const rows = await this.#table.partition<Row & { item: string }>(
      keys.item(digestId, 0, 0).pk,
      ITEMS_SHOWN,
      {
        newestFirst: true,
      },
    );
    return rows.map(({ item }) => JSON.parse(item));
  }
}
