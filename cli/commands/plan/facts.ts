// Rebuilds what the rules look at from a notification's evidence, and says where that runs out.

import { formatWindow, parseWindow } from '../../../base/clock.ts';
import { MINUTE } from '../../../base/time.ts';
import type { Evidence } from '../../../core/api/replies.ts';
import { type CompiledCatalog, type Type, typeNamed } from '../../../core/catalog/compiled.ts';
import { newNotification } from '../../../core/notification/create.ts';
import type { Notification } from '../../../core/notification/model.ts';
import { withDecision } from '../../../core/notification/transitions.ts';
import { EVERY_TOPIC, type MadeChoice } from '../../../core/people/preferences.ts';
import type { SuppressionInForce } from '../../../core/people/suppression.ts';
import { holdAtIntake } from '../../../core/policy/decide.ts';
import type { Facts } from '../../../core/policy/facts.ts';
import { countsFrom } from '../../../core/policy/loop-counts.ts';
import type { Rule } from '../../../core/policy/rule.ts';
import { skip } from '../../../core/policy/rule.ts';
import { allowedRecipients } from '../../../core/policy/rules/allowed-recipients.ts';
import { waitsToBeRead } from '../../../core/policy/rules/unless-read.ts';
import { RULES } from '../../../core/policy/rules.ts';
import { audienceFactsOf } from './audience.ts';
import type { Doubt } from './doubts.ts';
import { decisionOf, inputOf, recorded } from './evidence.ts';
import type { History } from './history.ts';
import { userKey } from './history.ts';

/** One notification, with its type in the deployed catalog and in the one being replayed. */
export interface Case {
  evidence: Evidence;
  old: Type;
  type: Type;
}

/** The notification as intake would have made it. */
export function asAtIntake({ evidence, old, type }: Case): {
  notification: Notification;
  doubt?: Doubt;
} {
  const createdAt = Date.parse(evidence.created_at);
  const firstDue = Date.parse(evidence.expires_at) - old.expiresAfter;
  const happenedAt = firstDue - (old.delay ?? 0);
  // No event happens after it arrives, so only send_at can have put it that late.
  const hasSendAt = happenedAt > createdAt;
  const origin = {
    id: evidence.notification_id,
    event: evidence.source_event,
    dedupKey: evidence.dedup_key ?? undefined,
    userId: evidence.user_id ?? undefined,
    campaign: evidence.campaign ?? undefined,
    inboxId: waitsToBeRead(type, evidence.channel) ? 'inbox' : undefined,
    happenedAt: Math.min(happenedAt, createdAt),
  };
  const newFirstDue = hasSendAt ? firstDue : happenedAt + (type.delay ?? 0);
  const fresh = newNotification(type, evidence.channel, origin, newFirstDue, createdAt);
  const cause = causeOf(evidence);
  const hold = holdAtIntake(type, cause);
  const notification = hold ? withDecision(fresh, hold, createdAt) : fresh;

  // An event that seems to have arrived late may instead have had an early send_at.
  const mayHaveSendAt = createdAt - happenedAt > MINUTE;
  if (old.delay !== type.delay && mayHaveSendAt) return { notification, doubt: 'send_at' };
  const mayFollowLess = old.mayFollow?.some((name) => !type.mayFollow?.includes(name));
  return { notification, doubt: !cause && mayFollowLess ? 'cause' : undefined };
}

/** The notification that caused its event, if a decision recorded one. */
function causeOf(evidence: Evidence): { id: string; type?: string; depth: number } | undefined {
  const id = inputOf(evidence, 'caused_by');
  if (!id) return undefined;
  const depth = Number(inputOf(evidence, 'depth')) - 1;
  return { id, type: inputOf(evidence, 'causing_type'), depth };
}

/** The user's choices by `now`, unless the evidence and today's preferences leave them open. */
function choicesOf(
  { evidence, type: { topic, class: klass } }: Case,
  { deployed, users }: History,
  now: number,
): MadeChoice[] | undefined {
  if (!topic) return [];
  const { channel, preference_basis: basis } = evidence;
  const choice = (name: string, on: boolean): MadeChoice[] => [{ topic: name, channel, on, at: 0 }];
  const [kind = '', basisTopic] = basis.split(':');
  const isInEvidence = kind === 'channel_off' || basisTopic === topic.name;
  if (isInEvidence) {
    const chosenAt = Date.parse(inputOf(evidence, 'chosen_at') ?? '');
    if (chosenAt > now) return undefined;
    if (kind === 'channel_off') return choice(EVERY_TOPIC, false);
    const isTenantsOptIn = kind === 'tenant_subscribed';
    if (kind.startsWith('default_') || (isTenantsOptIn && klass === 'marketing')) return [];
    return choice(topic.name, kind === 'subscribed' || isTenantsOptIn);
  }

  const today = users.get(userKey(evidence))?.preferences;
  if (!today) return undefined;
  if (kind === 'required' && today.channels[channel] === false) return choice(EVERY_TOPIC, false);
  const on = today.topics[topic.name]?.[channel];
  if (on === undefined) return [];
  // The API does not tell a default from a choice that agrees with it, which matters if the
  // default changes.
  const oldDefault = deployed.topics.find(({ name }) => name === topic.name)?.subscribedByDefault;
  if (on === oldDefault && oldDefault !== topic.subscribedByDefault) return undefined;
  return choice(topic.name, on);
}

function zoneOf(
  { evidence }: Case,
  { deployed, users }: History,
  catalog: CompiledCatalog,
): string | undefined {
  const seen = inputOf(evidence, 'time_zone');
  // The zone in the evidence may have been only the catalog's default, which has changed.
  const mayBeOldDefault = seen === deployed.timeZone && seen !== catalog.timeZone;
  if (seen && !mayBeOldDefault) return seen;
  return users.get(userKey(evidence))?.timeZone;
}

/** The quiet hours that the user had chosen, if any. */
function ownQuietHoursOf({ evidence, old }: Case, { users }: History): string | undefined {
  const today = users.get(userKey(evidence))?.preferences.quiet_hours ?? undefined;
  const seen = inputOf(evidence, 'quiet_hours');
  if (!seen) return today;
  const usual = old.quietHours?.[evidence.channel];
  const isUsual = typeof usual === 'object' && seen === formatWindow(usual);
  return isUsual && seen !== today ? undefined : seen;
}

/** Whether it had been cancelled by `now`. */
function cancellationOf({ evidence, type }: Case, now: number): 'yes' | 'no' | 'maybe' {
  const cancel = decisionOf(evidence, 'cancelled');
  if (cancel && now >= Date.parse(inputOf(evidence, 'cancelled_at') ?? cancel.at)) return 'yes';
  if (!type.cancelKey) return 'no';
  const isLaterThanEvidence = now > (recorded(evidence)?.at ?? now);
  return cancel || isLaterThanEvidence ? 'maybe' : 'no';
}

function suppressionIn(evidence: Evidence): SuppressionInForce {
  const detail = decisionOf(evidence, 'suppressed')?.detail ?? 'manual';
  // A dead device blocks every class, as a hard bounce does.
  const cause = detail === 'invalid_token' ? 'hard_bounce' : detail;
  return { cause: cause as SuppressionInForce['cause'], since: 0 };
}

/**
 * The product's own rules, but for the one that needs the address, which evidence masks. Whom a
 * stack may write to does not depend on its catalog, so that one's answer is taken as it was.
 */
export function rulesFor({ reason }: Evidence): Rule[] {
  const asRecorded: Rule = {
    ...allowedRecipients,
    check: () => (reason === 'not_allowed' ? skip('not_allowed') : undefined),
  };
  return RULES.map((rule) => (rule === allowedRecipients ? asRecorded : rule));
}

/**
 * All the facts but the slots. `unknown` names those that were filled in only so that the rules
 * can run.
 */
export function factsOf(
  one: Case,
  notification: Notification,
  { catalog, history, now }: { catalog: CompiledCatalog; history: History; now: number },
): { facts: Facts; unknown: Doubt[] } {
  const { evidence, old, type } = one;
  const { reason, channel } = evidence;
  const stoppedBy = reason === 'digested' ? inputOf(evidence, 'instead_of') : reason;
  const choices = choicesOf(one, history, now);
  const zone = zoneOf(one, history, catalog);
  const ownHours = ownQuietHoursOf(one, history);
  const cancellation = cancellationOf(one, now);

  const mayHaveComplained =
    stoppedBy !== 'suppressed' && history.complainers.has(evidence.address ?? '');
  const hours = type.quietHours?.[channel];
  const hasQuietHours = hours === 'own' ? ownHours : hours;
  const audience = audienceFactsOf(one, now);

  const unknown: Doubt[] = [];
  if (cancellation === 'maybe') unknown.push('cancel');
  unknown.push(...audience.unknown);
  if (type.class !== old.class && mayHaveComplained) unknown.push('complaint');
  if (!choices) unknown.push('choice');
  if (hasQuietHours && !zone) unknown.push('time_zone');

  const quietHours = ownHours ? parseWindow(ownHours) : undefined;
  const facts: Facts = {
    isReachable: stoppedBy !== 'no_address',
    suppression: stoppedBy === 'suppressed' ? suppressionIn(evidence) : undefined,
    notification,
    type: typeNamed(catalog, type.name),
    content: { user: {}, data: {} },
    cancelledAt: cancellation === 'yes' ? now : undefined,
    hasLeftLists: audience.hasLeftLists,
    readAt: audience.readAt,
    preferences: [{ choices: choices ?? [], frequencies: audience.frequencies, quietHours }],
    timeZone: zone ?? catalog.timeZone,
    slots: [],
    loops: countsFrom([]),
    now,
  };
  return { facts, unknown };
}
