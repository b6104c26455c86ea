import type { Channel } from '../../channels/specs.ts';
import { typeNamed } from '../../core/catalog/compiled.ts';
import { newNotification } from '../../core/notification/create.ts';
import type { Notification } from '../../core/notification/model.ts';
import { mayHaveGone } from '../../core/notification/status.ts';
import { withAddress, withDecision } from '../../core/notification/transitions.ts';
import { addressOn } from '../../core/people/recipient.ts';
import type { Go } from '../../core/policy/decide.ts';
import { nextOccurrence } from '../../core/policy/local-time.ts';
import { notificationId } from '../ledger/keys.ts';
import { log } from '../runtime/log.ts';
import type { Known } from './facts.ts';
import { LOOK_AGAIN, type Step, settle, type Work } from './work.ts';

export async function addToDigest(
  work: Work,
  { facts, stored, inline }: Known,
  { type, content, decisions: [decision] }: Go,
): Promise<Step> {
  const { notification, timeZone, now } = facts;
  const digest = typeNamed(work.catalog, type.into);
  if (digest?.when === undefined)
    return settle(
      work,
      stored,
      withDecision(notification, { verdict: 'failed', reason: 'type_removed' }, now),
    );
  // It may have gone by itself already, and must not go a second time inside a digest.
  if (mayHaveGone(notification))
    return settle(
      work,
      stored,
      withDecision(notification, { verdict: 'unconfirmed', detail: 'over_the_cap' }, now),
    );

  const { when } = digest;
  const opening = (channel: Channel): Notification => {
    const { event, eventId, userId, happenedAt, addressHash } = notification;
    const id = notificationId(digest.name, notification.id, `${notification.createdAt}`, channel);
    const origin = {
      id,
      event,
      eventId,
      userId,
      happenedAt,
      dedupKey: `digest:${notification.id}`,
    };
    const dueAt = typeof when === 'number' ? now + when : nextOccurrence(when, timeZone, now);
    const fresh = newNotification(
      digest,
      channel,
      { ...origin, addressHash: userId ? undefined : addressHash },
      dueAt,
      now,
    );
    return withAddress(fresh, addressOn(channel, content.user, work.catalog.country));
  };
  const added = await work.ledger.digests.add({
    stored,
    closed: (id) =>
      withDecision(
        notification,
        { verdict: 'skipped', reason: 'digested', detail: id, inputs: decision?.inputs },
        now,
      ),
    item: {
      ...(inline ?? content),
      type: type.name,
      eventId: notification.eventId,
      at: notification.happenedAt,
    },
    digestName: digest.name,
    formerNames: digest.formerly ?? [],
    channels: type.digestChannels?.[notification.channel] ?? [],
    opening,
    erasedAt: facts.erasedAt,
    now,
  });
  if (added)
    log.info('Decided', { notification_id: stored.id, status: 'skipped', reason: 'digested' });
  return added ? undefined : LOOK_AGAIN;
}
