// Which provider is asked next.

import { HOUR, MINUTE } from '../../base/time.ts';
import type { CallResult } from '../../channels/adapter.ts';
import { providerSpec } from '../../channels/specs.ts';
import { type Class, isBulk } from '../notification/classes.ts';
import type { Attempt, Decision, Notification } from '../notification/model.ts';
import { sinceRetry } from '../notification/status.ts';
import { doubtsOf } from './doubt.ts';

/** The first attempt that may have gone, if its provider would still know a repeat of it. */
export const repeatableAttempt = (notification: Notification, now: number): Attempt | undefined =>
  doubtsOf(notification).find(
    ({ provider, at }) => now - at < (providerSpec(provider).idempotentFor ?? 0),
  );

/**
 * The provider that would know a repeat. Asking it again risks no duplicate, so no other is asked
 * for as long as the class can wait.
 */
export function pinnedTo(notification: Notification, now: number): string | undefined {
  const doubt = repeatableAttempt(notification, now);
  if (!doubt) return undefined;
  if (isBulk(notification.class)) return doubt.provider;
  const patience = notification.class === 'security' ? MINUTE : HOUR;
  return now < doubt.at + patience ? doubt.provider : undefined;
}

/** Of `providers`, in their order, those still to try in this round. */
export function routeFor(providers: string[], notification: Notification, now: number): string[] {
  const pinned = pinnedTo(notification, now);
  if (pinned && providers.includes(pinned)) return [pinned];

  // A provider that has just left an attempt in doubt is asked last.
  const last = sinceRetry(notification).attempts.at(-1);
  const inDoubt = last?.outcome === 'unknown' ? last.provider : undefined;
  const ordered = providers.toSorted((a, b) => Number(a === inDoubt) - Number(b === inDoubt));

  const round = decisionsOfThisRound(notification);
  const untried = ordered.filter((name) => !round.some(({ provider }) => provider === name));
  return untried.length > 0 ? untried : ordered;
}

/** A wait, an operator's retry and an attempt that counts each begin a new round. */
function decisionsOfThisRound({ attempts, decisions }: Notification): Decision[] {
  const sinceLastAttempt = decisions.filter(({ after }) => after === attempts.length);
  const endOfLastRound = sinceLastAttempt.findLastIndex(
    ({ verdict }) => verdict === 'deferred' || verdict === 'retried',
  );
  return sinceLastAttempt.slice(endOfLastRound + 1);
}

/**
 * Only a definite failure moves on to the next provider. A throttle passes soon, so only security
 * mail will not wait for it.
 */
export const mayFailOver = (outcome: CallResult, klass: Class): boolean =>
  outcome.kind === 'retry' && (outcome.obstacle !== 'throttled' || klass === 'security');
