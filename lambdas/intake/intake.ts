// What happens to an event, in order.

import { chunks, together } from '../../base/async.ts';
import { parseJson } from '../../base/problem.ts';
import { DAY } from '../../base/time.ts';
import { type CompiledCatalog, typeNamed } from '../../core/catalog/compiled.ts';
import type { Draft } from '../../core/events/draft.ts';
import { isEnvelope } from '../../core/events/event.ts';
import type { Interpretation } from '../../core/events/interpret.ts';
import { interpretEvent, isAccepted } from '../../core/events/interpret.ts';
import { laneMessage } from '../../core/notification/lanes.ts';
import type { Notification } from '../../core/notification/model.ts';
import { statusOf } from '../../core/notification/status.ts';
import { isErasedBy } from '../../core/people/erasure.ts';
import type { Cause } from '../../core/policy/rule.ts';
import type { ErasureTimes, Ledger } from '../ledger/ledger.ts';
import type { Queue } from '../queues/queue.ts';
import { log } from '../runtime/log.ts';
import { time } from '../runtime/metrics.ts';
import { type Arrival, arrivalOf, type QueuedEnvelope } from './arrival.ts';
import { createNotifications } from './notifications.ts';
import { withOnlyFailed } from './rejected.ts';

interface IntakeNeeds {
  catalog: CompiledCatalog;
  ledger: Ledger;
  /** Only on the security track. */
  securityLane?: Queue;
  rejected: Queue;
}

/** The least time for which an event is on record, if it had problems or made no notification. */
const EVENTS_KEPT = 30 * DAY;
const PROBLEMS_KEPT = 100;
const USERS_AT_ONCE = 20;

/** Every step can be repeated, so a message that fails part-way is simply taken again. */
export async function takeEvent(needs: IntakeNeeds, body: string, queuedAt: number): Promise<void> {
  const { catalog, ledger, securityLane, rejected } = needs;

  // 1. Read the event, and check it against the catalog.
  const envelope = envelopeIn(body);
  if (!envelope) {
    log.warn('A message was not an EventBridge event');
    await rejected.sendText(body);
    return;
  }
  const now = Date.now();
  const interpretation = interpretEvent(catalog, envelope, now);
  const { drafts, failed, problems } = interpretation;
  const arrival = arrivalOf(envelope, interpretation, { queuedAt, now });
  if (isAccepted(interpretation)) time('OutboxLag', now - arrival.happenedAt);

  // 2. Cancel what the event cancels.
  await recordCancellations(ledger, interpretation, arrival);

  // 3. Write its notifications. Those that an erasure of their recipient covers are erased at once.
  const cause = await findCause(needs, interpretation.event?.causedBy);
  const [erasures, notifications] = await together([
    ledger.erasure.lookUp(drafts.map(recipientIn)),
    createNotifications(ledger, drafts, { ...arrival, cause }),
  ]);
  await ledger.erasure.applyTo(notifications, erasures);

  // 4. Start security mail on its way, record the event, and note whose addresses these are.
  await together([
    securityLane && sendSecurityHints(securityLane, notifications),
    recordEvent(ledger, arrival, interpretation, notifications),
    noteAddresses(ledger, drafts, arrival.happenedAt, erasures),
  ]);

  // 5. Put whatever failed on the rejected queue.
  const nothingFailed = failed !== 'all' && failed.length === 0;
  if (nothingFailed) return;
  if (failed === 'all') await rejected.sendText(body);
  else await rejected.send(withOnlyFailed(envelope, failed));
  log.warn('An event was rejected, whole or in part', {
    bus_event_id: envelope.id,
    code: problems[0]?.code,
    accepted: notifications.length,
  });
}

function envelopeIn(body: string): QueuedEnvelope | undefined {
  const parsed = parseJson(Buffer.from(body));
  if (parsed.problem) return undefined;
  return isEnvelope(parsed.value) ? parsed.value : undefined;
}

async function recordCancellations(
  ledger: Ledger,
  { cancellations }: Interpretation,
  { event, eventId, happenedAt }: Arrival,
): Promise<void> {
  const writes = cancellations.map(({ type, key }) =>
    ledger.cancellations.cancel(key, happenedAt, { type, event, eventId }),
  );
  await together(writes);
}

/** The notification that the event names as its cause, for the loop guard. */
async function findCause(
  { ledger, catalog }: IntakeNeeds,
  id: string | undefined,
): Promise<Cause | undefined> {
  if (id === undefined) return undefined;
  const { type, depth } = (await ledger.notifications.get(id)) ?? {};
  return { id, type: typeNamed(catalog, type)?.name ?? type, depth };
}

const recipientIn = (draft: Draft): { userId?: string; addresses: string[] } => ({
  userId: draft.content.user.user_id,
  addresses: addressesOf(draft),
});

function addressesOf(draft: Draft): string[] {
  const { email, phone } = draft.content.user;
  // A number that no channel needed is still as it was typed, so it counts only if that is E.164.
  const e164 = phone?.match(/^\+\d+$/)?.[0];
  return [email, e164].filter((address) => address !== undefined);
}

/** Security mail does not wait for `relay`: a campaign's records may be ahead on the stream. */
function sendSecurityHints(lane: Queue, notifications: Notification[]): Promise<void> {
  const hints = notifications
    .filter(needsSecurityHint)
    .map(({ id }) => laneMessage('security', id));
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
  { event, eventId, now }: Arrival,
  interpretation: Interpretation,
  notifications: Notification[],
): Promise<void> {
  const { problems } = interpretation;
  const hasOwnRetention = problems.length > 0 || notifications.length === 0;
  const atLeastUntil = hasOwnRetention ? now + EVENTS_KEPT : 0;
  const retainUntil = Math.max(atLeastUntil, ...notifications.map((one) => one.retainUntil));
  const result = {
    event,
    at: now,
    accepted: isAccepted(interpretation),
    notificationIds: notifications.map(({ id }) => id),
    problems: problems.slice(0, PROBLEMS_KEPT),
  };
  return ledger.events.record(eventId, result, retainUntil);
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
    if (isErasedBy({ happenedAt }, erasures.ofUser(userId))) return undefined;
    return ledger.preferences.noteAddresses(userId, addresses, happenedAt);
  };

  const byUser = Map.groupBy(drafts, ({ content }) => content.user.user_id);
  for (const batch of chunks([...byUser], USERS_AT_ONCE)) {
    await together(batch.map(([userId, theirDrafts]) => noteFor(userId, theirDrafts)));
  }
}
