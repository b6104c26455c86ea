import { chunks, together } from '../../base/async.ts';
import { isObject, parseJson } from '../../base/problem.ts';
import { DAY } from '../../base/time.ts';
import { type CompiledCatalog, typeNamed } from '../../core/catalog/compiled.ts';
import { type Envelope, isEnvelope } from '../../core/events/event.ts';
import {
  type Draft,
  type Interpretation,
  interpretEvent,
  isAccepted,
} from '../../core/events/interpret.ts';
import { laneMessage } from '../../core/notification/lanes.ts';
import type { Notification } from '../../core/notification/model.ts';
import { statusOf } from '../../core/notification/status.ts';
import { isErasedBy } from '../../core/people/erasure.ts';
import type { Cause } from '../../core/policy/rule.ts';
import type { ErasureTimes, Ledger } from '../ledger/ledger.ts';
import type { Queue } from '../queues/queue.ts';
import { log } from '../runtime/log.ts';
import { time } from '../runtime/metrics.ts';
import { createNotifications } from './notifications.ts';

interface IntakeNeeds {
  catalog: CompiledCatalog;
  ledger: Ledger;
  /** Only on the security track. */
  securityLane?: Queue;
  rejected: Queue;
}

/** For an event that was rejected, or only cancels. */
const EVENTS_KEPT = 30 * DAY;
const PROBLEMS_KEPT = 100;

/** Every step can be repeated, so a message that fails part-way is simply taken again. */
export async function takeEvent(needs: IntakeNeeds, body: string, queuedAt: number): Promise<void> {
  const { catalog, ledger, securityLane, rejected } = needs;
  const parsed = parseJson(Buffer.from(body));
  if (parsed.problem || !isEnvelope(parsed.value)) {
    log.warn('A message was not an EventBridge event');
    return rejected.sendText(body);
  }
  const envelope = parsed.value;
  const now = Date.now();
  const interpretation = interpretEvent(catalog, envelope, now);
  const { problems } = interpretation;
  const event = envelope['detail-type'];
  // With no event_id of its own, an event can be found under the id that PutEvents returned.
  const eventId = interpretation.eventId ?? String(envelope.id);
  // The bus's time is in whole seconds, and must not round an event's own time down.
  const arrivedAt = Date.parse(envelope.time);
  const happenedAt = Math.min(now, arrivedAt + 999, interpretation.event?.timestamp ?? arrivedAt);

  if (isAccepted(interpretation)) time('OutboxLag', now - happenedAt);

  await together(
    interpretation.cancellations.map(({ type, key }) =>
      ledger.cancellations.cancel(key, happenedAt, { type, event, eventId }),
    ),
  );
  const cause = await causeNamed(needs, interpretation.event?.causedBy);
  const [erasures, notifications] = await together([
    ledger.erasure.lookUp(interpretation.drafts.map(recipientIn)),
    createNotifications(ledger, interpretation.drafts, { event, happenedAt, queuedAt, cause, now }),
  ]);
  await ledger.erasure.applyTo(notifications, erasures);

  const notificationIds = notifications.map(({ id }) => id);
  const floor = problems.length > 0 || notifications.length === 0 ? now + EVENTS_KEPT : 0;
  const retainUntil = Math.max(floor, ...notifications.map((one) => one.retainUntil));
  const sighting = {
    event,
    at: now,
    accepted: isAccepted(interpretation),
    notificationIds,
    problems: problems.slice(0, PROBLEMS_KEPT),
  };
  await together([
    securityLane?.sendAll(
      notifications.filter(isUrgent).map(({ id }) => laneMessage('security', id)),
    ),
    ledger.events.record(eventId, sighting, retainUntil),
    noteAddresses(ledger, interpretation.drafts, happenedAt, erasures),
  ]);
  if (interpretation.failed !== 'all' && interpretation.failed.length === 0) return;
  await (interpretation.failed === 'all'
    ? rejected.sendText(body)
    : rejected.send(withOnly(interpretation.failed, envelope)));
  log.warn('An event was rejected, whole or in part', {
    bus_event_id: envelope.id,
    code: problems[0]?.code,
    accepted: notificationIds.length,
  });
}

async function causeNamed(
  { ledger, catalog }: IntakeNeeds,
  id: string | undefined,
): Promise<Cause | undefined> {
  if (id === undefined) return undefined;
  const { type, depth } = (await ledger.notifications.get(id)) ?? {};
  return { id, type: typeNamed(catalog, type)?.name ?? type, depth };
}

/** A number that no channel needed has not been read, and counts only if it was given in E.164. */
const addressesOf = ({ content: { user } }: Draft): string[] =>
  [user.email, user.phone?.match(/^\+\d+$/)?.[0]].filter((address) => address !== undefined);

const recipientIn = (draft: Draft): { userId?: string; addresses: string[] } => ({
  userId: draft.content.user.user_id,
  addresses: addressesOf(draft),
});

/** A user's opt-outs hold for mail that names only an address which has been seen with them, whichever came first. */
async function noteAddresses(
  ledger: Ledger,
  drafts: Draft[],
  happenedAt: number,
  erasures: ErasureTimes,
): Promise<void> {
  const byUser = Map.groupBy(drafts, ({ content }) => content.user.user_id);
  for (const some of chunks([...byUser], 20)) {
    await together(
      some.map(([userId, own]) => {
        const addresses = [...new Set(own.flatMap(addressesOf))];
        if (
          !userId ||
          addresses.length === 0 ||
          isErasedBy({ happenedAt }, erasures.ofUser(userId))
        )
          return undefined;
        return ledger.preferences.see(userId, addresses, happenedAt);
      }),
    );
  }
}

/** The rejected queue keeps nobody's data but those who failed. A user's other entries stay, so that a redrive sends to each address. */
function withOnly(failed: Exclude<Interpretation['failed'], 'all'>, envelope: Envelope): Envelope {
  const { detail } = envelope;
  if (!isObject(detail) || !Array.isArray(detail.to)) return envelope;
  const idOf = (recipient: unknown): string =>
    isObject(recipient) ? `${recipient.user_id ?? ''}` : '';
  const users = detail.to.filter((_, place) => failed.includes(place)).map(idOf);
  const to = detail.to.filter(
    (one, place) => failed.includes(place) || (idOf(one) !== '' && users.includes(idOf(one))),
  );
  return { ...envelope, detail: { ...detail, to } };
}

/** Security mail does not wait for the stream, where a campaign's records may stand before it. */
const isUrgent = (notification: Notification): boolean =>
  notification.class === 'security' &&
  (statusOf(notification).status === 'ready' ||
    (statusOf(notification).reason === 'standby' && !notification.parked));
