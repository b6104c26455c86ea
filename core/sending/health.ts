// Whether a provider is failing for everyone, as one lane sees it.

import { MINUTE, SECOND } from '../../base/time.ts';
import type { CallResult } from '../../channels/adapter.ts';

export interface LaneHealth {
  /** Calls in a row, probes among them, that got no answer. */
  failures: number;
  /** When the provider last answered a probe, or ended a run of failures. */
  answeredAt?: number;
  /** When a trial call was last made. */
  trialAt?: number;
  /** A mail that SES accepted, whose receipt sweep will look for. */
  sample?: { id: string; at: number };
  /** When sweep last looked whether a mail had had a receipt, and what it found. */
  checked?: { at: number; heard: boolean };
}

/** A refusal, a throttle and a pause are answers: the provider is there. */
export const isUnanswered = (outcome: CallResult): outcome is CallResult & { code: string } =>
  outcome.kind === 'unknown' || (outcome.kind === 'retry' && !outcome.obstacle);

/** After five unanswered calls in a row, a lane is failing, and makes only trial calls. */
export const isFailing = (health: LaneHealth): boolean => health.failures >= 5;

export const hasAnsweredSince = ({ failures, answeredAt = 0 }: LaneHealth, time: number): boolean =>
  failures === 0 && answeredAt >= time;

/** With no mail waiting there are no trials, and after this long nothing is known any more. */
const TRIAL_STALE_AFTER = 10 * MINUTE;

export const isStillFailing = (health: LaneHealth, now: number): boolean =>
  isFailing(health) && now < Number(health.trialAt) + TRIAL_STALE_AFTER;

/** A mail that has had no receipt by then shows that the feed is broken. */
export const RECEIPT_DUE = 10 * MINUTE;

export const TRIAL_EVERY = 10 * SECOND;

/**
 * For a trial made with a bulk message, which is never repeated if the trial leaves it in doubt.
 * Sweep may add a minute, and a recovery is still found within five.
 */
export const COSTLY_TRIAL_EVERY = 3 * MINUTE;
