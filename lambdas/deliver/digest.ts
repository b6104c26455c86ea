import type { Channel } from '../../channels/specs.ts';
import type { Type } from '../../core/catalog/compiled.ts';
import { digestsFor, typeNamed } from '../../core/catalog/compiled.ts';
import type { Origin } from '../../core/notification/create.ts';
import { newNotification } from '../../core/notification/create.ts';
import { notificationId } from '../../core/notification/id.ts';
import type { Inputs, Notification, Stoppable } from '../../core/notification/model.ts';
import { mayHaveGone } from '../../core/notification/status.ts';
import { withAddress, withDecision } from '../../core/notification/transitions.ts';
import { addressOn } from '../../core/people/recipient.ts';
import { nextOccurrence } from '../../core/policy/local-time.ts';
import { skip } from '../../core/policy/rule.ts';
import type { JudgedItems, Version } from '../ledger/ledger.ts';
import { log } from '../runtime/log.ts';
import type { DeliveryContext, StepResult } from './context.ts';
import { DONE, START_OVER } from './context.ts';
import { recordDecisions } from './decisions.ts';
import type { AllowedDelivery } from './read.ts';
import { checkTimeLeft } from './read.ts';

/**
 * Closes the notification, and makes it an item of the digest that is collecting, or of a new one.
 */
export async function addToDigest(
  context: DeliveryContext,
  delivery: AllowedDelivery,
  { into, inputs }: { into?: string; inputs?: Inputs },
): Promise<StepResult> {
  const { notification, type, content, timeZone, now } = delivery;
  const { catalog, ledger } = context;
  const digest = typeNamed(catalog, into);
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
      stoppable: stoppableOf(notification),
    },
    digestName: digest.name,
    formerNames: digest.formerly ?? [],
    channels:
      digestsFor(type, notification.channel).find(({ name }) => name === into)?.channels ?? [],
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
    tenant: item.tenant,
    addressHash: item.userId ? undefined : item.addressHash,
    happenedAt: item.happenedAt,
  };
}

function stoppableOf({
  id,
  campaign,
  cancelKey,
  lists,
  inboxId,
}: Notification): Stoppable | undefined {
  const canBeStopped = Boolean(campaign ?? cancelKey ?? lists ?? inboxId);
  return canBeStopped ? { id, campaign, cancelKey, lists, inboxId } : undefined;
}

/** What has been taken out stays out, so a digest with very many goes on in the next invocation. */
export async function takeOutItems(
  context: DeliveryContext,
  digest: Version,
  items: JudgedItems,
): Promise<StepResult> {
  checkTimeLeft(context);
  await context.ledger.digestItems.takeOut(digest, items);
  return START_OVER;
}
