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
import { RULES } from '../../../core/policy/rules.ts';
import type { Doubt } from './doubts.ts';
import { decisionOf, inputOf, recorded } from './evidence.ts';
import type { History } from './history.ts';

/** One notification, with its type in the deployed catalog and in the one being replayed. */
export interface Case {
  evidence: Evidence;
  old: Type;
  type: Type;
}

/** The notification as intake would have made it. */
export function born({ evidence, old, type }: Case): { notification: Notification; doubt?: Doubt } {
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
    happenedAt: Math.min(happenedAt, createdAt),
  };
  const fresh = newNotification(
    type,
    evidence.channel,
    origin,
    hasSendAt ? firstDue : happenedAt + (type.delay ?? 0),
    createdAt,
  );
  const id = inputOf(evidence, 'caused_by');
  const cause = id
    ? { id, type: inputOf(evidence, 'causing_type'), depth: Number(inputOf(evidence, 'depth')) - 1 }
    : undefined;
  const hold = holdAtIntake(type, cause);
  const notification = hold ? withDecision(fresh, hold, createdAt) : fresh;
  if (old.delay !== type.delay && createdAt - happenedAt > MINUTE)
    return { notification, doubt: 'send_at' };
  const mayFollowLess = old.mayFollow?.some((name) => !type.mayFollow?.includes(name));
  return { notification, doubt: !cause && mayFollowLess ? 'cause' : undefined };
}

/** Nothing if the evidence and today's preferences leave it open. */
function choicesOf(
  { evidence, type: { topic } }: Case,
  { deployed, users }: History,
  now: number,
): MadeChoice[] | undefined {
  if (!topic) return [];
  const { channel, preference_basis: basis, user_id } = evidence;
  const choice = (name: string, on: boolean): MadeChoice[] => [{ topic: name, channel, on, at: 0 }];
  const [kind = '', about] = basis.split(':');
  if (kind === 'channel_off' || about === topic.name) {
    if (Date.parse(inputOf(evidence, 'chosen_at') ?? '') > now) return undefined;
    if (kind === 'channel_off') return choice(EVERY_TOPIC, false);
    return kind.startsWith('default_') ? [] : choice(topic.name, kind === 'subscribed');
  }
  const today = users.get(user_id ?? '')?.preferences;
  if (!today) return undefined;
  if (kind === 'required' && today.channels[channel] === false) return choice(EVERY_TOPIC, false);
  const on = today.topics[topic.name]?.[channel];
  if (on === undefined) return [];
  // The API shows a default and a choice that agrees with it alike.
  const usual = deployed.topics.find(({ name }) => name === topic.name)?.subscribedByDefault;
  return on === usual && usual !== topic.subscribedByDefault ? undefined : choice(topic.name, on);
}

function zoneOf(
  { evidence }: Case,
  { deployed, users }: History,
  catalog: CompiledCatalog,
): string | undefined {
  const seen = inputOf(evidence, 'time_zone');
  const mayBeTheCatalogs = seen === deployed.timeZone && seen !== catalog.timeZone;
  return seen && !mayBeTheCatalogs ? seen : users.get(evidence.user_id ?? '')?.timeZone;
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

/** All but the slots. `unknown` names the facts that were filled in only so that the rules can run. */
export function factsOf(
  one: Case,
  notification: Notification,
  catalog: CompiledCatalog,
  history: History,
  now: number,
): { facts: Facts; unknown: Doubt[] } {
  const { evidence, old, type } = one;
  const { reason, channel } = evidence;
  const stop = reason === 'digested' ? inputOf(evidence, 'instead_of') : reason;
  const choices = choicesOf(one, history, now);
  const zone = zoneOf(one, history, catalog);

  const seenHours = inputOf(evidence, 'quiet_hours');
  const usual = old.quietHours?.[channel];
  const usualHours = typeof usual === 'object' && formatWindow(usual);
  const today = history.users.get(evidence.user_id ?? '')?.preferences.quiet_hours;
  const ownHours =
    seenHours && (seenHours !== usualHours || seenHours === today)
      ? seenHours
      : seenHours
        ? undefined
        : today;

  const cancel = decisionOf(evidence, 'cancelled');
  const cancelledAt = cancel && Date.parse(inputOf(evidence, 'cancelled_at') ?? cancel.at);
  const isCancelled = cancelledAt !== undefined && now >= cancelledAt;
  const mayBeCancelled =
    type.cancelKey && !isCancelled && (cancel || now > (recorded(evidence)?.at ?? now));

  const hours = type.quietHours?.[channel];
  const unknown: (Doubt | false | undefined | '')[] = [
    mayBeCancelled && 'cancel',
    type.class !== old.class &&
      stop !== 'suppressed' &&
      history.complainers.has(evidence.address ?? '') &&
      'complaint',
    !choices && 'choice',
    hours && (hours !== 'own' || ownHours) && !zone ? 'time_zone' : undefined,
  ];
  return {
    unknown: unknown.flatMap((doubt) => doubt || []),
    facts: {
      isReachable: stop !== 'no_address',
      suppression: stop === 'suppressed' ? suppressionIn(evidence) : undefined,
      notification,
      type: typeNamed(catalog, type.name),
      content: { user: {}, data: {} },
      cancelledAt: isCancelled ? now : undefined,
      preferences: [
        { choices: choices ?? [], quietHours: ownHours ? parseWindow(ownHours) : undefined },
      ],
      timeZone: zone ?? catalog.timeZone,
      slots: [],
      loops: countsFrom([]),

      now,
    },
  };
}
