import { formatWindow } from '../../base/clock.ts';
import { hash } from '../../base/hash.ts';
import { countryOf } from '../../base/phone.ts';
import { iso, MINUTE } from '../../base/time.ts';
import { channelSpec, usesPhone } from '../../channels/specs.ts';
import { namesOf, type Type } from '../catalog/compiled.ts';
import { HOOK_PREFIX } from '../notification/lanes.ts';
import type { Decision, Inputs, SkipReason } from '../notification/model.ts';
import { spentAttempts } from '../notification/status.ts';
import { isAllowed, USER_PREFIX } from '../people/allowed.ts';
import { settingOf, subscriptionTo } from '../people/preferences.ts';
import { blockingCause } from '../people/suppression.ts';
import { doubtsOf } from '../sending/doubt.ts';
import type { Facts } from './facts.ts';
import { quietUntil } from './local-time.ts';
import { loopHold } from './loop-counts.ts';
import { notNeeded } from './rules/fallback.ts';
import { othersWithin, slotFor } from './slots.ts';

/** A rule objects, passes and says what it looked at, or has nothing to do with the notification. */
type Rule = (facts: Facts & { type: Type }) => Decision | undefined;

const skip = (reason: SkipReason, inputs?: Inputs, detail?: string): Decision => ({
  verdict: 'skipped',
  reason,
  inputs,
  detail,
});
const pass = (inputs: Inputs): Decision => ({ verdict: 'allowed', inputs });

const notCancelled: Rule = ({
  notification: { eventId, happenedAt },
  cancelledAt,
  newest,
  campaign,
}) => {
  if (campaign?.status === 'cancelled')
    return skip('cancelled', { cancelled_at: iso(campaign.changedAt) }, 'campaign');
  if (cancelledAt !== undefined && happenedAt <= cancelledAt)
    return skip(
      'cancelled',
      { happened_at: iso(happenedAt), cancelled_at: iso(cancelledAt) },
      'cancel_key',
    );
  return newest && newest.event !== hash(eventId) && newest.happenedAt >= happenedAt
    ? skip('cancelled', { replaced_by: newest.id }, 'replaced')
    : undefined;
};

/** Only an approval or a retry can bring a notification here before its time. What holds today must not skip it. */
const onTime: Rule = ({ notification: { notBefore = 0 }, now }) =>
  now < notBefore ? { verdict: 'deferred', reason: 'scheduled', until: notBefore } : undefined;

const needed: Rule = ({ others }) => others && notNeeded(others);

/** What cannot go on its own channel can still go in a digest on another. */
const hasOtherWay = ({ type, notification: { channel, device } }: Parameters<Rule>[0]): boolean =>
  !device && (type.digestChannels?.[channel]?.some((fed) => fed !== channel) ?? false);

const reachable: Rule = (facts) => {
  if (facts.to || hasOtherWay(facts)) return undefined;
  const isUnreadable = usesPhone(facts.notification.channel) && facts.content?.user.phone;
  return skip('no_address', undefined, isUnreadable ? 'unreadable_phone' : undefined);
};

const allowed: Rule = (facts) => {
  const { allowRecipients, smsCountries = [], notification, to } = facts;
  if (!to || notification.device?.startsWith(HOOK_PREFIX)) return undefined;
  if (allowRecipients) {
    const listed = notification.address
      ? isAllowed(allowRecipients, to)
      : allowRecipients.includes(USER_PREFIX + notification.userId);
    if (!listed) return skip('not_allowed');
  }
  if (!usesPhone(notification.channel)) return undefined;
  const country = countryOf(to) ?? 'unknown';
  return (channelSpec(notification.channel).countries ?? smsCountries).includes(country)
    ? undefined
    : skip('not_allowed', { country }, 'country');
};

function suppressionOf({ notification, suppression, device, now }: Facts): Decision | undefined {
  if (device?.blocked) return skip('suppressed', { code: device.blocked }, 'invalid_token');
  const cause = blockingCause(suppression, notification.class, now);
  return cause
    ? skip('suppressed', { suppressed_at: suppression && iso(suppression.createdAt) }, cause)
    : undefined;
}

const notSuppressed: Rule = (facts) => (hasOtherWay(facts) ? undefined : suppressionOf(facts));

const subscription: Rule = ({ type, notification, preferences }) => {
  if (!type.topic) return undefined;
  const { on, basis, chosenAt, isOfAddress } = subscriptionTo(
    type.topic,
    notification.channel,
    preferences,
  );
  const inputs = {
    preference: basis,
    chosen_at: chosenAt === undefined ? undefined : iso(chosenAt),
  };
  return on ? pass(inputs) : skip('unsubscribed', { ...inputs, at_address: isOfAddress });
};

const subscribed: Rule = (facts) => {
  const decision = subscription(facts);
  return decision?.reason && hasOtherWay(facts) ? undefined : decision;
};

const withinRetries: Rule = ({ notification, type }) =>
  spentAttempts(notification) > (type.channels[notification.channel]?.retries.length ?? 0)
    ? { verdict: 'failed', reason: 'retries_exhausted' }
    : undefined;

const campaignRunning: Rule = ({ campaign, notification, now }) => {
  if (
    campaign?.status !== 'paused' ||
    (notification.class === 'security' && campaign.reason !== 'operator')
  )
    return undefined;
  return {
    verdict: 'deferred',
    reason: 'campaign_paused',
    until: now,
    detail: campaign.reason,
    inputs: campaign.inputs,
  };
};

const underCap: Rule = ({ type: { cap, digestChannels }, slots, notification, now }) => {
  const into = digestChannels?.[notification.channel] && !notification.parent;
  if (!cap || (cap.onlyOverflows && !into)) return undefined;
  // A message that may have gone has its place in the count already.
  if (doubtsOf(notification).some(({ at }) => at > now - cap.per)) return undefined;
  const inputs = {
    cap: cap.limit,
    cap_seconds: cap.per / 1000,
    cap_used: othersWithin(slots, notification, cap.per, now).length,
  };
  return inputs.cap_used < cap.limit
    ? pass(inputs)
    : skip(into ? 'digested' : 'frequency_cap', inputs);
};

/** What is bound for a digest goes there at once, even at night. */
const notForDigest: Rule = (facts) => {
  const { type, notification, to } = facts;
  if (!type.channels[notification.channel]) return skip('digested');
  const instead =
    hasOtherWay(facts) &&
    (to ? (suppressionOf(facts) ?? subscription(facts))?.reason : 'no_address');
  if (instead) return skip('digested', { instead_of: instead });
  return type.digestChannels?.[notification.channel] && underCap(facts);
};

const SPREAD = 30 * MINUTE;

const awake: Rule = ({ type, preferences, timeZone, notification, now }) => {
  const usual = type.channels[notification.channel]?.quietHours;
  const hours = usual && (settingOf(preferences, 'quietHours') ?? usual);
  if (!hours || hours === 'own') return undefined;
  const inputs = { quiet_hours: formatWindow(hours), time_zone: timeZone };
  const endsAt = quietUntil(hours, timeZone, now);
  if (endsAt === undefined) return pass(inputs);
  // A zone's mail must not all be released at once. Nor may the spread reach the next quiet hours, or the expiry.
  const room = Math.min(
    SPREAD,
    (((hours.from - hours.to + 1440) % 1440) * MINUTE) / 2,
    Math.max(0, notification.expiresAt - endsAt) / 2,
  );
  const share = Number.parseInt(notification.id.slice(4, 8), 16) / 0x10000;
  return {
    verdict: 'deferred',
    reason: 'quiet_hours',
    until: endsAt + Math.floor(share * room),
    inputs,
  };
};

const notRepeated: Rule = ({ type, slots, notification, now }) => {
  if (!type.repeatWindow) return undefined;
  const { campaign, event } = slotFor(notification, '', now);
  const last = othersWithin(slots, notification, type.repeatWindow, now).findLast(
    (slot) =>
      namesOf(type).includes(slot.type) && slot.campaign === campaign && slot.event !== event,
  );
  const inputs = { repeat_seconds: type.repeatWindow / 1000, last_sent_at: last && iso(last.at) };
  return last ? skip('repeat_window', inputs) : pass(inputs);
};

const notLooping: Rule = (facts) => loopHold(facts.loops, facts, facts.now);

/** The first rule that objects decides. */
export const RULES: Rule[] = [
  notCancelled,
  onTime,
  needed,
  reachable,
  allowed,
  notSuppressed,
  subscribed,
  withinRetries,
  campaignRunning,
  notForDigest,
  awake,
  notRepeated,
  underCap,
  notLooping,
];
