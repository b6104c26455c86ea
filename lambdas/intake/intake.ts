import type { CompiledCatalog } from '../catalog/compiled.ts';
import { planEvent } from '../catalog/plan.ts';
import { type Envelope, eventIdOf } from '../contract/event.ts';
import type { LaneMessage, Notification } from '../contract/notification.ts';
import { isObject, parseJson } from '../contract/problem.ts';
import { DAY } from '../contract/time.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { standingOf } from '../policy/status.ts';
import { together } from '../runtime/async.ts';
import { log } from '../runtime/log.ts';
import type { Queue } from '../runtime/queue.ts';
import { createNotifications } from './notifications.ts';

export interface IntakeNeeds {
  catalog: CompiledCatalog;
  ledger: Ledger;
  /** Only on the security track. */
  securityLane?: Queue;
  rejected: Queue;
}

const REJECTIONS_KEPT = 30 * DAY;
const PROBLEMS_KEPT = 100;

const isEnvelope = (value: unknown): value is Envelope & { id?: string } =>
  isObject(value) && typeof value['detail-type'] === 'string' && !Number.isNaN(Date.parse(String(value.time)));

/** Every step can be repeated, so a message that fails part-way is simply taken again. */
export async function takeEvent({ catalog, ledger, securityLane, rejected }: IntakeNeeds, body: string): Promise<void> {
  const parsed = parseJson(Buffer.from(body));
  if (parsed.problem || !isEnvelope(parsed.value)) {
    log.warn('A message was not an EventBridge event');
    return rejected.sendText(body);
  }
  const envelope = parsed.value;
  const now = Date.now();
  const { drafts, problems } = planEvent(catalog, envelope, now);
  const event = envelope['detail-type'];
  const notifications = await createNotifications(ledger, drafts, {
    event,
    arrivedAt: Math.min(now, Date.parse(envelope.time)),
    now,
  });

  const notificationIds = notifications.map(({ id }) => id);
  const retainUntil = Math.max(problems.length > 0 ? now + REJECTIONS_KEPT : 0, ...notifications.map((one) => one.retainUntil));
  // With no event_id of its own, an event can be found under the id that PutEvents returned.
  const eventId = eventIdOf(envelope.detail) ?? String(envelope.id);
  await together([
    securityLane?.sendAll(notifications.filter(isUrgent).map(({ id }): LaneMessage => ({ v: 1, id }))),
    ledger.events.record(eventId, { event, at: now, notificationIds, problems: problems.slice(0, PROBLEMS_KEPT) }, retainUntil),
  ]);
  if (problems.length === 0) return;
  await rejected.sendText(body);
  log.warn('An event was rejected, whole or in part', {
    bus_event_id: envelope.id,
    code: problems[0]?.code,
    accepted: notificationIds.length,
  });
}

/** Security mail does not wait for the stream, where a campaign's records may stand before it. */
const isUrgent = (notification: Notification): boolean =>
  notification.class === 'security' && standingOf(notification).status === 'ready';
