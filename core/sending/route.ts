// Which provider is asked next.

import { HOUR, MINUTE } from '../../base/time.ts';
import type { CallResult } from '../../channels/adapter.ts';
import { providerSpec } from '../../channels/specs.ts';
import { type Class, isBulk } from '../notification/classes.ts';
import type { Attempt, Notification } from '../notification/model.ts';
import { sinceRetry } from '../notification/status.ts';
import { doubtsOf } from './doubt.ts';

/** The first attempt that may have gone, if its provider would still know a repeat of it. */
export const repeatable = (notification: Notification, now: number): Attempt | undefined =>
  doubtsOf(notification).find(
    ({ provider, at }) => now - at < (providerSpec(provider).idempotentFor ?? 0),
  );

/** Asking that provider again risks no duplicate, so no other is asked for as long as the class can wait. */
export function pinnedTo(notification: Notification, now: number): string | undefined {
  const doubt = repeatable(notification, now);
  const patience = notification.class === 'security' ? MINUTE : HOUR;
  return doubt && (isBulk(notification.class) || now < doubt.at + patience)
    ? doubt.provider
    : undefined;
}

/** Of `providers`, in their order, those still to try in this round. A wait or an attempt that counts begins a new round. */
export function routeFor(providers: string[], notification: Notification, now: number): string[] {
  const pinned = pinnedTo(notification, now);
  if (pinned && providers.includes(pinned)) return [pinned];

  const last = sinceRetry(notification).attempts.at(-1);
  const silent = (name: string): number =>
    Number(last?.outcome === 'unknown' && last.provider === name);
  const ordered = providers.toSorted((a, b) => silent(a) - silent(b));

  const recent = notification.decisions.filter(
    ({ after }) => after === notification.attempts.length,
  );
  const round = recent.slice(
    recent.findLastIndex(({ verdict }) => verdict === 'deferred' || verdict === 'retried') + 1,
  );
  const left = ordered.filter((name) => !round.some(({ provider }) => provider === name));
  return left.length > 0 ? left : ordered;
}

/** Only a definite failure moves on to the next provider. A throttle passes soon, so only security mail will not wait for it. */
export const mayFailOver = (outcome: CallResult, klass: Class): boolean =>
  outcome.kind === 'retry' && (outcome.obstacle !== 'throttled' || klass === 'security');
