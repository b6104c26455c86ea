// Reads the ledger's writes as they happen, for the Mailbox and the Clock. It does not ask the API,
// since that would use up faults and move the clock. docs/internals/ledger.md lists the rows.

import { unmarshall } from '@aws-sdk/util-dynamodb';
import type { Problem } from '../base/problem.ts';
import type { Item as InboxItem } from '../core/api/inbox.ts';
import { type FanOut, listInHand } from '../core/events/fan-out.ts';
import { isOutcomeCall } from '../core/notification/lanes.ts';
import { type Notification, OPEN_STATUSES } from '../core/notification/model.ts';
import { FAN_OUT_PREFIX } from '../core/stack/table.ts';
import type { Item } from './aws/dynalite.ts';
import type { Table } from './aws/dynamodb-table.ts';

/** What intake made of one arrival of an event. */
export interface Arrival {
  /** It ends in the hash of the event's tenant and id. */
  pk: string;
  event: string;
  at: number;
  accepted: boolean;
  notificationIds: string[];
  problems: Problem[];
  cancels?: string[];
  isOfFanOut?: true;
}

export interface LedgerListener {
  arrived(arrival: Arrival, notifications: Notification[]): void;
  fannedOut(fanOut: FanOut): void;
  /** It has been skipped, held or put off, or has failed. */
  stopped(notification: Notification): void;
  inboxed(item: InboxItem, notification: Notification): void;
}

const STOPPED = ['skipped', 'held', 'deferred', 'failed', 'unconfirmed'];

const read = <Row>(item: Item): Row => unmarshall(item) as Row;
const isOpen = (item: Item): boolean => OPEN_STATUSES.some((open) => open === item.status?.S);

/** An inbox item's id ends as that of its notification does. */
const endOf = (id: string): string => id.slice(-8);

export class LedgerWatch {
  readonly #table: Table;
  readonly #listener: LedgerListener;
  /** By the notification's id. */
  readonly #open = new Map<string, Item>();
  /** The ids of those that are for the inbox, by their ends. */
  readonly #forInbox = new Map<string, string>();

  constructor(table: Table, listener: LedgerListener) {
    this.#table = table;
    this.#listener = listener;
    for (const item of table.items.values()) {
      if (item.sk?.S === 'notification') this.#track(item);
    }
    table.onWrite = (old, next): void => {
      if (next) this.#written(old, next);
      else if (old?.sk?.S === 'notification') this.#open.delete(old.pk?.S);
    };
  }

  /** The open notifications, by when each is next looked at. */
  waiting(start: number, limit: number): { items: Notification[]; total: number } {
    const dueAt = (item: Item): number =>
      Number((item.parked?.S === 'campaign' ? item.expiresAt : item.dueAt)?.N);
    const all = [...this.#open.values()].sort((a, b) => dueAt(a) - dueAt(b));
    return { items: all.slice(start, start + limit).map(read<Notification>), total: all.length };
  }

  #track(item: Item): void {
    const id: string = item.pk?.S;
    if (isOpen(item)) this.#open.set(id, item);
    else this.#open.delete(id);
    if (item.channel?.S !== 'inbox') return;
    if (isOpen(item)) this.#forInbox.set(endOf(id), id);
    else this.#forInbox.delete(endOf(id));
  }

  #written(old: Item | undefined, next: Item): void {
    const [pk, sk]: string[] = [next.pk?.S, next.sk?.S];
    if (sk === 'notification') {
      this.#notificationWritten(old, next);
    } else if (pk?.startsWith('event#')) {
      const arrival = read<Arrival>(next);
      const notifications = arrival.notificationIds.flatMap((id) => this.#notification(id) ?? []);
      this.#listener.arrived(arrival, notifications);
    } else if (sk?.startsWith(FAN_OUT_PREFIX)) {
      const isDone = (item?: Item): boolean => item !== undefined && !listInHand(read(item));
      if (isDone(next) && !isDone(old)) this.#listener.fannedOut(read(next));
    } else if (sk?.startsWith('inbox#') && !old) {
      const item = read<InboxItem>(next);
      const notification = this.#notification(this.#forInbox.get(endOf(item.id)) ?? '');
      if (notification) this.#listener.inboxed(item, notification);
    }
  }

  #notificationWritten(old: Item | undefined, next: Item): void {
    this.#track(next);
    const status = next.status?.S;
    if (status === old?.status?.S || !STOPPED.includes(status)) return;
    const notification = read<Notification>(next);
    if (!isOutcomeCall(notification)) this.#listener.stopped(notification);
  }

  #notification(id: string): Notification | undefined {
    const item = this.#table.get({ pk: { S: id }, sk: { S: 'notification' } });
    return item && read(item);
  }
}
