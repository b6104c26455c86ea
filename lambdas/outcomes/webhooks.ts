import { chunks, together } from '../../base/async.ts';
import { iso } from '../../base/time.ts';
import { OUTCOME_TYPE } from '../../core/catalog/outcome-type.ts';
import { newNotification } from '../../core/notification/create.ts';
import { notificationId } from '../../core/notification/id.ts';
import { HOOK_PREFIX } from '../../core/notification/lanes.ts';
import type { Outcome } from '../../core/notification/outcomes.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { logFault } from '../runtime/log.ts';

/** Writes a notification for each outcome and webhook. Gives the outcomes for which that failed. */
export async function addWebhookCalls(
  ledger: Ledger,
  hooks: string[],
  outcomes: Outcome[],
): Promise<Outcome[]> {
  const now = Date.now();
  // A webhook is not told about the calls to webhooks, which would never end.
  const told = outcomes.filter(({ detail }) => detail.type !== OUTCOME_TYPE.name);
  const writes = told.flatMap((outcome) => {
    const { id: eventId, type: event, detail, messageId = null, happenedAt = now } = outcome;
    const body = {
      event_id: eventId,
      event_type: event,
      timestamp: iso(now),
      message_id: messageId,
      recipient: detail.address ?? null,
      metadata: detail,
    };
    // It is the user's, so that an erasure reaches it.
    const userId = typeof detail.user_id === 'string' ? detail.user_id : undefined;
    return hooks.map((name) => async (): Promise<Outcome[]> => {
      const origin = {
        id: notificationId(OUTCOME_TYPE.name, name, eventId),
        event,
        eventId,
        userId,
        happenedAt,
        device: HOOK_PREFIX + name,
      };
      try {
        await ledger.notifications.admit(
          newNotification(OUTCOME_TYPE, 'webhook', origin, now, now),
          {
            user: {},
            data: { json: JSON.stringify(body) },
          },
        );
        return [];
      } catch (error) {
        logFault('An outcome could not be written for its webhook', error);
        return [outcome];
      }
    });
  });
  const failed: Outcome[] = [];
  // The SDK has 50 connections, and its timeout counts the wait for one.
  for (const some of chunks(writes, 40))
    failed.push(...(await together(some.map((write) => write()))).flat());
  return failed;
}
