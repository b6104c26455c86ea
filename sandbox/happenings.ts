// What the Mailbox has besides what providers accepted: inbox items, and why nothing came.

import { hashIn } from '../base/hash.ts';
import { isObject, objectIn } from '../base/problem.ts';
import { iso } from '../base/time.ts';
import type { Sent } from '../client/testing/sent.ts';
import type { Item } from '../core/api/inbox.ts';
import type { CompiledCatalog } from '../core/catalog/compiled.ts';
import { identityOf, isEnvelope, namesList } from '../core/events/event.ts';
import type { FanOut } from '../core/events/fan-out.ts';
import { inOwnShape } from '../core/events/interpret.ts';
import { isRefusal } from '../core/events/limits.ts';
import { cancelScope } from '../core/explain/operations.ts';
import { storyOf } from '../core/explain/story.ts';
import { evidenceOf } from '../core/notification/evidence.ts';
import type { Notification } from '../core/notification/model.ts';
import type { Shelf } from './journal.ts';
import type { Arrival, LedgerListener } from './ledger-watch.ts';

export type Inboxed = Omit<Sent, 'channel'> & { channel: 'inbox' };

/** Says why an event or a notification has led to no message, or to none yet. */
export interface Notice {
  channel?: undefined;
  at: string;
  subject: string;
  causes: string[];
  /** Its recipient, if it is about a notification. */
  to?: string;
  notification_id?: string;
  event_id?: string;
  tenant?: string;
}

/** What the ledger keeps only as a hash, or not at all. */
interface SeenEvent {
  eventId?: string;
  tenant?: string;
  hasList: boolean;
  queuedAt: number;
}

const MOST_EVENTS_REMEMBERED = 10_000;

/** These waits are short, and the pipeline's own affair. */
const UNREMARKABLE = ['throttled', 'standby'];

const named = (event: string, eventId?: string): string =>
  eventId === undefined ? `The event ${event}` : `The event ${event} (${eventId})`;

const recipientOf = ({ userId, address }: Notification): string =>
  userId === undefined ? (address ?? 'an erased user') : `user ${userId}`;

export class Happenings implements LedgerListener {
  readonly all: Shelf<Notice | Inboxed>;
  onNew?: (happening: Notice | Inboxed) => void;
  readonly #now: () => number;
  readonly #seen = new Map<string, SeenEvent>();

  constructor(shelf: Shelf<Notice | Inboxed>, now: () => number) {
    this.all = shelf;
    this.#now = now;
  }

  #add(happening: Omit<Notice, 'at'> | Omit<Inboxed, 'at'>): void {
    const dated = { ...happening, at: iso(this.#now()) };
    this.all.set(`${this.all.size}`, dated);
    this.onNew?.(dated);
  }

  /** Is given each message on its way to intake. `catalog` lets it read mapped events. */
  queued(body: string, catalog?: CompiledCatalog): void {
    const envelope = objectIn(body);
    if (!isEnvelope(envelope)) return;
    const { detail } = catalog ? inOwnShape(catalog, envelope) : envelope;
    const { eventId = String(envelope.id), tenant } = identityOf(detail);
    const hasList = isObject(detail) && [detail.to].flat().some(namesList);
    if (this.#seen.size >= MOST_EVENTS_REMEMBERED) this.#seen.clear();
    this.#seen.set(hashIn(tenant, eventId), { eventId, tenant, hasList, queuedAt: this.#now() });
  }

  unmatched(event: string): void {
    const cause =
      'No rule of the catalog matches its detail-type and source, so the bus dropped it.';
    this.#add({ subject: `${named(event)} reached nobody`, causes: [cause] });
  }

  refusedAtGateway(cause: string): void {
    this.#add({ subject: 'An event that was posted to /v1/events was refused', causes: [cause] });
  }

  arrived(arrival: Arrival, notifications: Notification[]): void {
    const { pk, event, at, accepted, notificationIds, problems, cancels, isOfFanOut } = arrival;
    const { eventId, tenant, hasList, queuedAt = at } = this.#seen.get(pk.replace(/.*#/, '')) ?? {};
    const tell = (what: string, causes: string[]): void =>
      this.#add({ subject: `${named(event, eventId)} ${what}`, causes, event_id: eventId, tenant });

    const isOlder = (one: Notification): boolean =>
      one.createdAt < queuedAt || (eventId !== undefined && one.eventId !== eventId);

    if (problems.length > 0) {
      const partly = problems.some(isRefusal) ? 'was partly refused' : 'had something left out';
      tell(
        accepted ? partly : 'was refused',
        problems.map(({ detail }) => detail),
      );
    } else if (isOfFanOut || hasList) {
      // The fan-out says whom it has reached, once it is done.
    } else if (notificationIds.length === 0) {
      if (cancels) tell('only cancels', [cancelScope(cancels, tenant)]);
      else tell('reached nobody', ['All whom it names are in its except.']);
    } else if (notifications.every(isOlder)) {
      const cause =
        'One with the same event_id or dedupKey came before. Change that to send again.';
      tell('was a duplicate', [cause]);
    }
  }

  fannedOut({ event, eventId, tenant, lists, notifications }: FanOut): void {
    if (notifications > 0) return;
    const where = tenant === undefined ? 'with no tenant' : `in the tenant ${tenant}`;
    const causes = lists.map(({ list, members }) =>
      members === 0
        ? `The list ${list}, ${where}, has no members.`
        : `The list ${list} has members, but none that it could be sent to.`,
    );
    const subject = `${named(event, eventId)} reached nobody on its lists`;
    this.#add({ subject, causes, event_id: eventId, tenant });
  }

  stopped(notification: Notification): void {
    const evidence = evidenceOf(notification, { now: this.#now() });
    const { type, channel, status, reason, notification_id } = evidence;
    if (UNREMARKABLE.includes(reason ?? '')) return;
    const to = recipientOf(notification);
    const subject = `${type} by ${channel} to ${to}: ${status}`;
    this.#add({ subject, causes: [storyOf(evidence).summary], to, notification_id });
  }

  inboxed({ id, title, body, url, tenant }: Item, notification: Notification): void {
    this.#add({
      channel: 'inbox',
      provider: 'inbox',
      to: recipientOf(notification),
      subject: title,
      text: body,
      headers: {},
      tags: {},
      data: { url, tenant, notification_id: notification.id },
      message_id: id,
    });
  }
}
