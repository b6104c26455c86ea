// What happens to an event, in order.

import { chunks, together } from '../../base/async.ts';
import { objectIn } from '../../base/problem.ts';
import type { Draft } from '../../core/events/draft.ts';
import { isEnvelope } from '../../core/events/event.ts';
import { isFanOutMessage } from '../../core/events/fan-out.ts';
import type { Interpretation } from '../../core/events/interpret.ts';
import { interpretEvent, isAccepted } from '../../core/events/interpret.ts';
import { refusedRecipients } from '../../core/events/refused.ts';
import { laneMessage } from '../../core/notification/lanes.ts';
import type { Notification } from '../../core/notification/model.ts';
import { statusOf } from '../../core/notification/status.ts';
import { isErasedBy } from '../../core/people/erasure.ts';
import type { ErasureTimes, Ledger } from '../ledger/ledger.ts';
import type { Queue } from '../queues/queue.ts';
import { log } from '../runtime/log.ts';
import { time } from '../runtime/metrics.ts';
import { type Arrival, arrivalOf, EVENTS_KEPT, type QueuedEnvelope } from './arrival.ts';
import type { IntakeNeeds } from './carry-out.ts';
import { addressesOf, carryOut } from './carry-out.ts';
import { beginFanOut, continueFanOut } from './fan-out.ts';
import { recordRejections, withOnlyFailed } from './rejected.ts';

const PROBLEMS_KEPT = 100;
const USERS_AT_ONCE = 20;

/** Every step can be repeated, so a message that fails part-way is simply taken again. */
export async function takeMessage(
  needs: IntakeNeeds,
  body: string,
  queuedAt: number,
): Promise<void> {
  const message = objectIn(body);
  if (isFanOutMessage(message)) return continueFanOut(needs, message.fanOut);
  if (isEnvelope(message)) return takeEvent(needs, { envelope: message, body, queuedAt });
  log.warn('A message was not an EventBridge event');
  await needs.rejected.sendText(body);
}

interface QueuedEvent {
  envelope: QueuedEnvelope;
  /** The same, as it came. */
  body: string;
  queuedAt: number;
}

async function takeEvent(
  needs: IntakeNeeds,
  { envelope, body, queuedAt }: QueuedEvent,
): Promise<void> {
  const { catalog, ledger, securityLane, rejected } = needs;

  // 1. Check the event against the catalog.
  const now = Date.now();
  const interpretation = interpretEvent(catalog, envelope, now);
  const { event, drafts, cancellations, failed, problems } = interpretation;
  const arrival = arrivalOf(envelope, interpretation, { queuedAt, now });
  if (isAccepted(interpretation)) time('OutboxLag', now - arrival.happenedAt);

  // 2. Cancel what it cancels, and write the notifications of those whom it names.
  const asked = { drafts, cancellations, causedBy: event?.causedBy };
  const { notifications, erasures } = await carryOut(needs, asked, arrival);

  // 3. Start security mail on its way, begin on its lists, record the event, and note whose
  // addresses these are.
  await together([
    securityLane && sendSecurityHints(securityLane, notifications),
    beginFanOut(needs, envelope, interpretation, arrival),
    recordEvent(ledger, arrival, interpretation, notifications),
    noteAddresses(ledger, drafts, arrival.happenedAt, erasures),
  ]);

  // 4. Note whom it failed for, and put that part on the rejected queue.
  const nothingFailed = failed !== 'all' && failed.length === 0;
  if (nothingFailed) return;
  await recordRejections(ledger, refusedRecipients(catalog, envelope, interpretation), arrival);
  if (failed === 'all') await rejected.sendText(body);
  else await rejected.send(withOnlyFailed(envelope, failed));
  log.warn('An event was rejected, whole or in part', {
    bus_event_id: envelope.id,
    code: problems[0]?.code,
    accepted: notifications.length,
  });
}

/** Security mail does not wait for `relay`: a campaign's records may be ahead on the stream. */
function sendSecurityHints(lane: Queue, notifications: Notification[]): Promise<void> {
  const hints = notifications.filter(needsSecurityHint).map((one) => laneMessage('security', one));
  return lane.sendAll(hints);
}

function needsSecurityHint(notification: Notification): boolean {
  if (notification.class !== 'security') return false;
  const { status, reason } = statusOf(notification);
  const isBriefStandby = reason === 'standby' && !notification.parked;
  return status === 'ready' || isBriefStandby;
}

/** What came of the event, so that the API can show it under the event's id. */
function recordEvent(
  ledger: Ledger,
  arrival: Arrival,
  interpretation: Interpretation,
  notifications: Notification[],
): Promise<void> {
  const { event, now } = arrival;
  const { problems, cancellations } = interpretation;
  const hasOwnRetention = problems.length > 0 || notifications.length === 0;
  const atLeastUntil = hasOwnRetention ? now + EVENTS_KEPT : 0;
  const retainUntil = Math.max(atLeastUntil, ...notifications.map((one) => one.retainUntil));
  const cancels = [...new Set(cancellations.map(({ type }) => type))];
  const result = {
    event,
    at: now,
    accepted: isAccepted(interpretation),
    notificationIds: notifications.map(({ id }) => id),
    problems: problems.slice(0, PROBLEMS_KEPT),
    cancels: cancels.length > 0 ? cancels : undefined,
  };
  return ledger.events.record(arrival, result, retainUntil);
}

/**
 * Notes which addresses came with which user. The user's opt-outs then hold for mail that names
 * only such an address, whether the opt-out or this event came first.
 */
async function noteAddresses(
  ledger: Ledger,
  drafts: Draft[],
  happenedAt: number,
  erasures: ErasureTimes,
): Promise<void> {
  const noteFor = (userId: string | undefined, theirDrafts: Draft[]): Promise<void> | undefined => {
    const addresses = [...new Set(theirDrafts.flatMap(addressesOf))];
    if (!userId || addresses.length === 0) return undefined;
    if (isErasedBy({ happenedAt }, erasures.of({ userId }))) return undefined;
    return ledger.preferences.noteAddresses(userId, addresses, happenedAt);
  };

  const byUser = Map.groupBy(drafts, ({ content }) => content.user.user_id);
  for (const batch of chunks([...byUser], USERS_AT_ONCE)) {
    await together(batch.map(([userId, theirDrafts]) => noteFor(userId, theirDrafts)));
  }
}
