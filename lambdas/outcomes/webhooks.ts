import { chunks, together } from '../../base/async.ts';
import { iso } from '../../base/time.ts';
import { OUTCOME_TYPE } from '../../core/catalog/outcome-type.ts';
import { newNotification } from '../../core/notification/create.ts';
import { notificationId } from '../../core/notification/id.ts';
import { HOOK_PREFIX } from '../../core/notification/lanes.ts';
import type { Outcome } from '../../core/notification/outcomes.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { logFault } from '../runtime/log.ts';

/** The SDK has 50 connections, and its timeout counts the wait for one. */
const WRITES_AT_ONCE = 40;

/** One outcome, for the webhook of that name. */
interface Call {
  outcome: Outcome;
  hook: string;
}

/** Writes a notification for each outcome and webhook. Gives the outcomes for which that failed. */
export async function addWebhookCalls(
  ledger: Ledger,
  hooks: string[],
  outcomes: Outcome[],
): Promise<Outcome[]> {
  const now = Date.now();
  // A webhook is not told about the calls to webhooks, which would never end.
  const told = outcomes.filter(({ detail }) => detail.type !== OUTCOME_TYPE.name);
  const calls = told.flatMap((outcome) => hooks.map((hook) => ({ outcome, hook })));

  const failed: Outcome[] = [];
  for (const batch of chunks(calls, WRITES_AT_ONCE)) {
    const written = await together(batch.map((call) => tryToWrite(ledger, call, now)));
    const unwritten = batch.filter((_, index) => !written[index]);
    failed.push(...unwritten.map(({ outcome }) => outcome));
  }
  return failed;
}

async function tryToWrite(ledger: Ledger, { outcome, hook }: Call, now: number): Promise<boolean> {
  const { id: eventId, type: event, detail, happenedAt = now } = outcome;
  const origin = {
    id: notificationId(OUTCOME_TYPE.name, hook, eventId),
    event,
    eventId,
    // The notification belongs to the outcome's user, so that an erasure reaches it.
    userId: typeof detail.user_id === 'string' ? detail.user_id : undefined,
    happenedAt,
    device: HOOK_PREFIX + hook,
  };
  try {
    const notification = newNotification(OUTCOME_TYPE, 'webhook', origin, now, now);
    const content = { user: {}, data: { json: bodyOf(outcome, now) } };
    await ledger.notifications.admit(notification, content);
    return true;
  } catch (error) {
    logFault('An outcome could not be written for its webhook', error);
    return false;
  }
}

function bodyOf({ id, type, detail, messageId }: Outcome, now: number): string {
  return JSON.stringify({
    event_id: id,
    event_type: type,
    timestamp: iso(now),
    message_id: messageId ?? null,
    recipient: detail.address ?? null,
    metadata: detail,
  });
}
