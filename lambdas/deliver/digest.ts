import type { Channel } from '../../channels/specs.ts';
import type { Type } from '../../core/catalog/compiled.ts';
import { typeNamed } from '../../core/catalog/compiled.ts';
import type { Origin } from '../../core/notification/create.ts';
import { newNotification } from '../../core/notification/create.ts';
import { notificationId } from '../../core/notification/id.ts';
import type { Inputs, Notification } from '../../core/notification/model.ts';
import { mayHaveGone } from '../../core/notification/status.ts';
import { withAddress, withDecision } from '../../core/notification/transitions.ts';
import { addressOn } from '../../core/people/recipient.ts';
import { nextOccurrence } from '../../core/policy/local-time.ts';
import { skip } from '../../core/policy/rule.ts';
import { log } from '../runtime/log.ts';
import type { DeliveryContext, StepResult } from './context.ts';
import { DONE, START_OVER } from './context.ts';
import { recordDecisions } from './decisions.ts';
import type { AllowedDelivery } from './read.ts';

/**
 * Closes the notification, and makes it an item of the digest that is collecting, or of a new one.
 */
export async function addToDigest(
  context: DeliveryContext,
  delivery: AllowedDelivery,
  inputs: Inputs | undefined,
): Promise<StepResult> {
  const { notification, type, content, timeZone, now } = delivery;
  const { catalog, ledger } = context;
  const digest = typeNamed(catalog, type.into);
  if (digest?.when === undefined) {
    return recordDecisions(context, delivery, [{ verdict: 'failed', reason: 'type_removed' }]);
  }
  // It may have gone by itself already, and must not go a second time inside a digest.
  if (mayHaveGone(notification)) {
    return recordDecisions(context, delivery, [{ verdict: 'unconfirmed', detail: 'over_the_cap' }]);
  }

  // It is a length of time, or a schedule in the user's zone.
  const { when } = digest;
  const newDigest = (channel: Channel): Notification => {
    const dueAt = typeof when === 'number' ? now + when : nextOccurrence(when, timeZone, now);
    const origin = originOf(digest, channel, notification);
    const fresh = newNotification(digest, channel, origin, dueAt, now);
    return withAddress(fresh, addressOn(channel, content.user, catalog.country));
  };
  const isAdded = await ledger.digests.add({
    version: delivery.version,
    asDigested: (digestId) => withDecision(notification, skip('digested', inputs, digestId), now),
    item: {
      ...(delivery.givenContent ?? content),
      type: type.name,
      eventId: notification.eventId,
      at: notification.happenedAt,
    },
    digestName: digest.name,
    formerNames: digest.formerly ?? [],
    channels: type.digestChannels?.[notification.channel] ?? [],
    newDigest,
    erasedAt: delivery.erasedAt,
    now,
  });
  if (!isAdded) return START_OVER;
  log.info('Decided', { notification_id: notification.id, status: 'skipped', reason: 'digested' });
  return DONE;
}

/** A digest's notification is named after the item that opens it. */
function originOf(digest: Type, channel: Channel, item: Notification): Origin {
  return {
    id: notificationId(digest.name, item.id, `${item.createdAt}`, channel),
    dedupKey: `digest:${item.id}`,
    event: item.event,
    eventId: item.eventId,
    userId: item.userId,
    addressHash: item.userId ? undefined : item.addressHash,
    happenedAt: item.happenedAt,
  };
}
