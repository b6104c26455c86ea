import { together } from '../../base/async.ts';
import { passingFault } from '../../base/fault.ts';
import { MINUTE } from '../../base/time.ts';
import { laneOf } from '../../core/notification/lanes.ts';
import type { Content, Notification, Status } from '../../core/notification/model.ts';
import { notificationOutcome } from '../../core/notification/outcomes.ts';
import { isOpen, statusOf } from '../../core/notification/status.ts';
import { anonymous } from '../../core/people/erasure.ts';
import { type Arrival, becomingNewest } from './cancellations.ts';
import {
  campaignKey,
  indexKeys,
  isNotificationId,
  keys,
  NOTIFICATION,
  ownerOf,
  prefixes,
} from './keys.ts';
import { owing } from './outcomes.ts';
import type { Recounts } from './recounts.ts';
import { type Companion, isLive, type Row, type Table, toTtl, type Write } from './table.ts';
import { tally } from './tally.ts';

interface Indexed {
  /** A copy of the derived status, for the stream's filter. */
  status: Status;
  seq: string;
  userKey?: string;
  campaignKey?: string;
  statusKey?: string;
  dueKey?: string;
  wakeAt?: number;
}

export type Stored = Notification & Row & Indexed;
type ContentRow = Row & { content: string };
/** Content whose notification could not be written. */
export type StrayContent = ContentRow & { userKey: string; seq: string; happenedAt: number };

/** Nearly every notification passes through these, so indexing them would add most of a write bill again. */
export const UNINDEXED_STATUSES: Status[] = ['ready', 'sending', 'sent', 'delivered'];

/** How long after it is due a notification's lane message is presumed lost. */
export const PRESUMED_LOST_AFTER = 2 * MINUTE;

function toRow(given: Notification, old?: Stored): Omit<Stored, 'v'> {
  // A worker that was in flight during an erasure must not write back what it knew.
  const notification = given.erased ? anonymous(given) : given;
  const { id, userId, channel, campaign, dueAt, parked } = notification;
  const { status } = statusOf(notification);
  const waiting =
    parked === 'campaign'
      ? campaignKey(campaign ?? '')
      : parked
        ? channel === 'email'
          ? 'parked'
          : 'unpaced'
        : 'queued';
  const dueKey = isOpen(notification)
    ? indexKeys.sharded(prefixes.due(laneOf(notification), waiting), id)
    : undefined;
  // Moving an index entry costs two writes, so a claim leaves in place one that is late enough.
  const lateEnough =
    old && old.dueKey === dueKey && Number(old.wakeAt) > dueAt && status === 'sending';
  const wakeAt =
    parked === 'campaign'
      ? notification.expiresAt
      : parked
        ? dueAt
        : lateEnough
          ? old.wakeAt
          : dueAt + PRESUMED_LOST_AFTER;
  return {
    ...notification,
    ...keys.notification(id),
    ttl: toTtl(notification.retainUntil),
    status,
    seq: indexKeys.seq(notification.createdAt, id),
    userKey: userId && indexKeys.user(userId),
    campaignKey: campaign && indexKeys.sharded(prefixes.campaign(campaign), id),
    statusKey: UNINDEXED_STATUSES.includes(status)
      ? undefined
      : indexKeys.sharded(prefixes.status(status), id),
    dueKey,
    wakeAt: dueKey ? wakeAt : undefined,
  };
}

/** As text, the data is safe from DynamoDB's limits on nesting and numbers. */
const contentRow = ({ id, expiresAt }: Notification, content: Content): Omit<ContentRow, 'v'> => ({
  ...keys.content(id),
  content: JSON.stringify(content),
  ttl: toTtl(expiresAt),
});

/** When several events race for one `cancelKey`, each round has only one winner. */
const MOST_ROUNDS = 25;

export class Notifications {
  readonly #table: Table;
  readonly #recounts: Recounts;
  /** The statuses that make an outcome. */
  readonly #announced: Status[];

  constructor(table: Table, recounts: Recounts, announced: Status[]) {
    this.#table = table;
    this.#recounts = recounts;
    this.#announced = announced;
  }

  /**
   * Writes a notification unless it exists, under its id or one of `formerIds`, and gives whichever now stands.
   * A transaction costs double, so where nothing else must agree, the content goes first, by itself.
   */
  async create(
    notification: Notification,
    content: Content,
    { formerIds = [], ...arrival }: Arrival & { formerIds?: string[] } = {},
  ): Promise<Write<Stored>> {
    const [row, own] = [toRow(notification), contentRow(notification, content)];
    // For security mail, fewer calls matter more than cheaper ones.
    const isUrgent = notification.class === 'security';
    await this.#recounts.request(notification.campaign);
    for (let rounds = 0; rounds < MOST_ROUNDS; rounds++) {
      const [[standing], newest] = await together([
        this.getAll(isUrgent ? formerIds : [notification.id, ...formerIds]),
        becomingNewest(this.#table, notification, arrival),
      ]);
      if (standing) return { written: false, row: standing };
      const others = [...newest, ...this.#owedFor(undefined, row)];
      const wentFirst =
        !isUrgent && others.length === 0 && (await this.#writeContent(notification, own));
      const write = await this.#table.swap(
        undefined,
        row,
        wentFirst ? [] : [{ row: own }, ...others],
      );
      // A repeat made it, and its user was erased, all since the read above.
      if (wentFirst && write.row?.erased) await this.#table.delete(own);
      if (write.row) return write;
    }
    throw passingFault('RowTooContended');
  }

  /**
   * False if an earlier try left content and no notification. This try may fail too, and its event be dead-lettered,
   * so that content is first put in an index, where an erasure finds it.
   */
  async #writeContent(notification: Notification, own: Omit<ContentRow, 'v'>): Promise<boolean> {
    const { written, row: left } = await this.#table.swap(undefined, own);
    const owner = ownerOf(notification);
    if (written || !left || !owner || 'userKey' in left) return written;
    const { id, happenedAt } = notification;
    const stray: StrayContent = {
      ...left,
      userKey: indexKeys.strayContent(owner),
      seq: indexKeys.seq(happenedAt, id),
      happenedAt,
    };
    await this.#table.swap(left, stray);
    return false;
  }

  #owedFor(old: Stored | undefined, next: Notification): Companion[] {
    return owing(notificationOutcome(old, next, this.#announced));
  }

  /** For a notification that is written in another's transaction. */
  asCompanions(next: Notification, old?: Stored): Companion[] {
    const row = toRow(next, old);
    return [{ replaces: old ?? null, row }, ...this.#owedFor(old, row)];
  }

  async get(id: string): Promise<Stored | undefined> {
    return isNotificationId(id) ? this.#table.get<Stored>(keys.notification(id)) : undefined;
  }

  getAll(ids: string[]): Promise<Stored[]> {
    return this.#table.getAll<Stored>(ids.map(keys.notification));
  }

  /** Each is followed by those for its user's other devices. */
  async getWithSiblings(ids: string[]): Promise<Stored[]> {
    const named = await this.getAll(ids);
    const siblings = await this.getAll(named.flatMap((one) => one.siblings ?? []));
    return named.flatMap((one) => [one, ...siblings.filter(({ parent }) => parent === one.id)]);
  }

  /** Gives even a notification past its retention, so that one left open that long is still closed. */
  async getWithContent(id: string): Promise<{ notification?: Stored; content?: Content }> {
    const rows = await this.#table.getAll<Stored | ContentRow>(
      [keys.notification(id), keys.content(id)],
      { withExpired: true },
    );
    const content = rows.find(
      (row): row is ContentRow => row.sk === keys.content(id).sk && isLive(row),
    );
    const notification = rows.find((row): row is Stored => row.sk === NOTIFICATION);
    if (notification?.parent)
      return { notification, content: (await this.getWithContent(notification.parent)).content };
    return { notification, content: content && JSON.parse(content.content) };
  }

  /** For a decision, which holds only if nothing has changed since it was made. */
  async swap(
    old: Stored,
    next: Notification,
    companions: Companion[] = [],
  ): Promise<Write<Stored>> {
    await this.#recounts.request(old.campaign);
    const row = toRow(next, old);
    const write = await this.#table.swap(old, row, [...companions, ...this.#owedFor(old, row)]);
    if (write.written) tally(old, next);
    return write;
  }

  /** For a fact, which is recorded whatever else has changed. */
  async record(
    start: Stored,
    change: (notification: Notification) => Notification,
  ): Promise<Stored> {
    await this.#recounts.request(start.campaign);
    let before: Notification | undefined;
    const edit = (old: Stored | undefined): Omit<Stored, 'v'> | undefined => {
      before = old;
      const next = old && change(old);
      return next && next !== old ? toRow(next, old) : undefined;
    };
    const row = await this.#table.edit<Omit<Stored, 'v'>>(start, edit, (old, next) =>
      this.#owedFor(old, next),
    );
    if (before && row) tally(before, row);
    return row ?? start;
  }
}
