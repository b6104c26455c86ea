import type { Adapter, Attachment } from '../../channels/adapter.ts';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import type { Lane } from '../../core/notification/lanes.ts';
import type { Notification } from '../../core/notification/model.ts';
import { isOpen, statusOf } from '../../core/notification/status.ts';
import { type Moment, mayWaitInQueue } from '../../core/sending/waits.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Stored } from '../ledger/notifications.ts';
import type { Redelivery } from '../queues/source.ts';
import { log } from '../runtime/log.ts';
import type { SigningSecret } from '../runtime/secret.ts';
import type { ReadAttachments } from './attachments.ts';
import type { Batch } from './batch.ts';

/** One lane message, and all that is needed to work on it. */
export interface Work {
  catalog: CompiledCatalog;
  ledger: Ledger;
  lane: Lane;
  /** By name, in the order in which they are tried. */
  providers: Map<string, Adapter>;
  batch: Batch;
  /** The webhooks for outcomes, by name. */
  hooks: Record<string, { url: string; secret: string }>;
  readAttachments: ReadAttachments;
  links: { base: string; secret: SigningSecret };
  timeLeft(): number;
  /** Whether the lane message may sit out another wait. */
  canWaitInQueue: boolean;
  /** The provider at which this message has been given its turn. */
  admittedTo?: string;
  /** Kept, so that a second look does not read them again. */
  attachments?: Attachment[] | string;
}

/** Something changed first, or the reads grew old. */
export const LOOK_AGAIN = 'look again';
export type Step = Redelivery | typeof LOOK_AGAIN;

export const moment = (): Moment => ({ now: Date.now(), jitter: Math.random() });

/** Marks whether the lane message or sweep will bring the notification back. */
export function handedOver(notification: Notification, canWaitInQueue: boolean): Notification {
  const { verdict, reason } = notification.decisions.at(-1) ?? {};
  if (notification.parked === 'campaign') return notification;
  // These can hold a whole campaign, and a queue allows only so many messages in flight.
  const crowded =
    verdict === 'held' || (reason === 'provider_paused' && notification.class !== 'security');
  const parked =
    isOpen(notification) &&
    (crowded || !canWaitInQueue || !mayWaitInQueue(notification.dueAt - Date.now()));
  return { ...notification, parked: parked || undefined };
}

export const disposalOf = (notification: Notification): Redelivery =>
  isOpen(notification) && !notification.parked
    ? { comeBackIn: notification.dueAt - Date.now() }
    : undefined;

/** Writes a decision, if the notification is still as it was read. */
export async function settle(work: Work, stored: Stored, next: Notification): Promise<Step> {
  const write = await work.ledger.notifications.swap(stored, handedOver(next, work.canWaitInQueue));
  if (!write.written) return LOOK_AGAIN;
  log.info('Decided', { notification_id: stored.id, ...statusOf(write.row) });
  return disposalOf(write.row);
}
