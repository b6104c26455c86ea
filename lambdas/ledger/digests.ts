import { oneAtATime, together } from '../../base/async.ts';
import type { Channel } from '../../channels/specs.ts';
import type { DigestItem, Notification } from '../../core/notification/model.ts';
import { isOpen } from '../../core/notification/status.ts';
import { isErasedBy } from '../../core/people/erasure.ts';
import type { Version } from './deliveries.ts';
import { type Key, keys, ownerOf, owners } from './keys.ts';
import type { Stored } from './notification-row.ts';
import type { Notifications } from './notifications.ts';
import { type Companion, type Row, type Table, toTtl } from './table.ts';

/** Names the digest that an owner's items last went into. */
type Pointer = Key & Row & { digest: string };

/** A pointer's row, and the digest that it names if that still takes items. */
interface Lookup {
  key: Key;
  pointer?: Pointer;
  collecting?: Stored;
}

interface Addition {
  /** Of the item's notification. */
  version: Version;
  /** That notification, as it stands once it is in the digest. */
  asDigested(digestId: string): Notification;
  item: DigestItem;
  digestName: string;
  /** A digest that began under one of these names goes on collecting. */
  formerNames: string[];
  /** The digest's channels that the item goes to. Each has a notification of its own. */
  channels: Channel[];
  /** The digest to begin if none is collecting. It has the address that the item is for. */
  newDigest(channel: Channel): Notification;
  erasedAt?: number;
  now: number;
}

const ownerOfItem = ({ version, item }: Addition): string =>
  ownerOf(version.row) ?? owners.at(item.user.email ?? `${item.user.phone}`);

function takesItems(digest: Stored, { now, erasedAt }: Addition): boolean {
  const hasBegunToGo = digest.attempts.length > 0 || Boolean(digest.device);
  return isOpen(digest) && !hasBegunToGo && now < digest.dueAt && !isErasedBy(digest, erasedAt);
}

/** A digest is a notification with items. It takes more until it is due. */
export class Digests {
  readonly #table: Table;
  readonly #notifications: Notifications;
  /** Of items that race for one digest, all but one would fail, and a failed write is paid for. */
  readonly #inTurn = oneAtATime();

  constructor(table: Table, notifications: Notifications) {
    this.#table = table;
    this.#notifications = notifications;
  }

  /**
   * Closes the item and puts it in a digest, in one transaction. False if anything had changed
   * meanwhile.
   *
   * A worker may have just read the digest's items, and be about to send it without this one. So
   * the digest's own row is rewritten too, which makes that worker's claim fail.
   */
  add(addition: Addition): Promise<boolean> {
    const { digestName, item } = addition;
    const key = JSON.stringify([ownerOfItem(addition), digestName, item.group]);
    return this.#inTurn(key, () => this.#add(addition));
  }

  async #add(addition: Addition): Promise<boolean> {
    const { version, asDigested, channels } = addition;
    const joins = await together(channels.map((channel) => this.#join(addition, channel)));
    const next = asDigested(joins[0]?.id ?? '');
    const companions = joins.flatMap(({ rows }) => rows);
    const { written } = await this.#notifications.swap(version.row, next, companions);
    return written;
  }

  /**
   * Finds the digest that collects for the address of `fresh`. A user has one for each address, so
   * that no item is carried to a place that it was not meant for. The first address has the plain
   * key, and any other a key of its own.
   */
  async #find(addition: Addition, digestName: string, fresh: Notification): Promise<Lookup> {
    const { item } = addition;
    const { addressHash } = fresh;
    const owner = ownerOfItem(addition);
    const plainKey = keys.collecting(owner, digestName, fresh, item.group);
    const ownKey = keys.collecting(owner, digestName, fresh, item.group, addressHash ?? 'none');
    const [plain, own] = await together([
      this.#lookUp(plainKey, addition),
      this.#lookUp(ownKey, addition),
    ]);
    if (own.collecting) return own;
    const isPlainKeyTaken = plain.collecting && plain.collecting.addressHash !== addressHash;
    return isPlainKeyTaken ? own : plain;
  }

  async #lookUp(key: Key, addition: Addition): Promise<Lookup> {
    const pointer = await this.#table.get<Pointer>(key);
    const digest = pointer && (await this.#notifications.get(pointer.digest));
    const collecting = digest && takesItems(digest, addition) ? digest : undefined;
    return { key, pointer, collecting };
  }

  /** The digest that the item joins on one channel, and the rows that put it there. */
  async #join(addition: Addition, channel: Channel): Promise<{ id: string; rows: Companion[] }> {
    const { version, item } = addition;
    const fresh = addition.newDigest(channel);
    const find = (name: string): Promise<Lookup> => this.#find(addition, name, fresh);
    const [present, former] = await together([
      find(addition.digestName),
      together(addition.formerNames.map(find)),
    ]);
    const found = [present, ...former].find((lookup) => lookup.collecting) ?? present;

    const before = found.collecting ?? fresh;
    const total = (before.total ?? 0) + 1;
    const depth = Math.max(before.depth ?? 0, version.row.depth ?? 0) || undefined;
    const digest = { ...before, total, depth };
    const ttl = toTtl(digest.expiresAt);
    const itemRow = { ...keys.item(digest.id, item.at, total), item: JSON.stringify(item), ttl };
    const rows = [...this.#notifications.asCompanions(digest, found.collecting), { row: itemRow }];
    if (!found.collecting) {
      // If two items each begin a digest, only one can replace the pointer. The other starts over.
      const pointer = { ...found.key, digest: digest.id, ttl };
      rows.push({ replaces: found.pointer ?? null, row: pointer });
    }
    return { id: digest.id, rows };
  }
}
