// Who brings back a notification that must wait: its lane message, or sweep if it is parked.

import { delayOf } from '../../core/notification/delay.ts';
import type { Notification } from '../../core/notification/model.ts';
import { isOpen } from '../../core/notification/status.ts';
import type { Moment } from '../../core/sending/waits.ts';
import { mayWaitInQueue } from '../../core/sending/waits.ts';
import type { Redelivery } from '../queues/source.ts';
import { time } from '../runtime/metrics.ts';
import { DONE } from './context.ts';

export const moment = (): Moment => ({ now: Date.now(), jitter: Math.random() });

/** Parks the notification, unless its lane message can sit out the wait. */
export function withWaker(notification: Notification, canWaitInQueue: boolean): Notification {
  if (notification.parked === 'campaign') return notification;
  const { verdict, reason } = notification.decisions.at(-1) ?? {};
  // These can stop a whole campaign at once, and a queue allows only so many messages in flight.
  const mayCrowdQueue =
    verdict === 'held' || (reason === 'provider_paused' && notification.class !== 'security');
  const waitsInQueue =
    canWaitInQueue && !mayCrowdQueue && mayWaitInQueue(notification.dueAt - Date.now());
  return { ...notification, parked: isOpen(notification) && !waitsInQueue ? true : undefined };
}

export function redeliveryOf(notification: Notification): Redelivery {
  if (!isOpen(notification) || notification.parked) return DONE;
  return { comeBackIn: notification.dueAt - Date.now() };
}

/** A try that fails is timed too, so that mail which never leaves still misses its goal. */
export function timeDelay(notification: Notification): void {
  const delay = delayOf(notification, Date.now());
  if (delay !== undefined) time('Delay', delay, { class: notification.class });
}
