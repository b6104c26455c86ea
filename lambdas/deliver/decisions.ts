// For a notification that makes no attempt now: writes why, and arranges for it to come back.

import type { Decision, Notification } from '../../core/notification/model.ts';
import { statusOf } from '../../core/notification/status.ts';
import { failedOver, withDecisions } from '../../core/notification/transitions.ts';
import { mayWaitInQueue, waitOut } from '../../core/sending/waits.ts';
import type { Found, Version } from '../ledger/ledger.ts';
import { log } from '../runtime/log.ts';
import { count } from '../runtime/metrics.ts';
import type { DeliveryContext, StepResult } from './context.ts';
import { START_OVER } from './context.ts';
import type { Turn } from './pace.ts';
import type { Delivery } from './read.ts';
import { moment, redeliveryOf, timeDelay, withWaker } from './waiting.ts';

/** Writes a notification if it is still as it was read. */
export async function save(
  context: DeliveryContext,
  version: Version,
  decided: Notification,
): Promise<StepResult> {
  const notification = withWaker(decided, context.canWaitInQueue);
  if (!(await context.ledger.deliveries.decide(version, notification))) return START_OVER;
  log.info('Decided', { notification_id: notification.id, ...statusOf(notification) });
  return redeliveryOf(notification);
}

/**
 * Decisions are dated after the reads, so that evidence never shows a decision before its cause.
 */
export function recordDecisions(
  context: DeliveryContext,
  { version, notification }: Delivery,
  decisions: Decision[],
): Promise<StepResult> {
  return save(context, version, withDecisions(notification, decisions, Date.now()));
}

export function recordRenderError(
  context: DeliveryContext,
  delivery: Delivery,
  detail: string,
): Promise<StepResult> {
  return recordDecisions(context, delivery, [
    { verdict: 'failed', reason: 'render_error', detail },
  ]);
}

/** A provider whose adapter could not build the request counts as paused. */
export async function recordProviderFault(
  context: DeliveryContext,
  delivery: Delivery,
  turn: Turn,
  fault: string,
): Promise<StepResult> {
  count('SendingPaused');
  if (turn.hasSpare) {
    const decisions = [...turn.passedOver, failedOver(turn.provider, fault)];
    await recordDecisions(context, delivery, decisions);
    return START_OVER;
  }
  timeDelay(delivery.notification);
  const wait = waitOut('provider_paused', fault, delivery.notification.class, moment());
  return recordDecisions(context, delivery, [...turn.passedOver, wait]);
}

/**
 * For one that is not due. Nothing is written, unless its wait must pass from the queue to sweep.
 */
export async function keepWaiting(
  context: DeliveryContext,
  { notification, version }: Found,
  now: number,
): Promise<StepResult> {
  const waitsInQueue = context.canWaitInQueue && mayWaitInQueue(notification.dueAt - now);
  if (notification.parked || waitsInQueue) return redeliveryOf(notification);
  return save(context, version, notification);
}
