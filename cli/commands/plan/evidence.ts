// What one notification's evidence says happened.

import type { Evidence } from '../../../core/api/replies.ts';
import type { Doubt } from './doubts.ts';

type Decision = Evidence['decisions'][number];

/** What came of a notification, really or in a replay. */
export interface Result {
  /** `sent`, which means handed to a provider, or else a status and its reason. */
  fate: string;
  at: number;
  /** In a replay: the digest that it goes into. */
  into?: string;
  doubt?: Doubt;
}

/** The last decision that has `word` as its verdict or its reason. */
export const decisionOf = ({ decisions }: Evidence, word: string): Decision | undefined =>
  decisions.findLast(({ verdict, reason }) => verdict === word || reason === word);

/** The last value that any decision recorded for this input. */
export const inputOf = ({ decisions }: Evidence, name: string): string | undefined =>
  decisions.findLast(({ inputs }) => inputs?.[name] !== undefined)?.inputs?.[name]?.toString();

/** The attempt that settled it: the first that the provider did not put off. */
const attemptOf = ({ attempts }: Evidence): Evidence['attempts'][number] | undefined =>
  attempts.find(({ outcome }) => outcome !== 'retry') ?? attempts.at(-1);

/** A mail that a provider surely refused gives its slot back. */
export const keepsSlot = (evidence: Evidence): boolean =>
  !['retry', 'rejected'].includes(attemptOf(evidence)?.outcome ?? '');

/** What really came of it. Undefined while it is still waiting for its time. */
export function recorded(evidence: Evidence): Result | undefined {
  const { status, reason, decisions, created_at } = evidence;
  const attempt = attemptOf(evidence);
  if (attempt && (attempt.outcome !== 'retry' || reason === 'retries_exhausted')) {
    return { fate: 'sent', at: Date.parse(attempt.at) };
  }
  const hold = decisions.findLast(({ verdict }) => verdict === 'held' || verdict === 'approved');
  if (hold?.verdict === 'held') return { fate: `held: ${hold.reason}`, at: Date.parse(hold.at) };
  if (status === 'ready' || status === 'deferred') return undefined;
  return { fate: `${status}: ${reason}`, at: Date.parse(decisions.at(-1)?.at ?? created_at) };
}

const REASONS_AFTER_ADDRESS_CHECK = [
  'unsubscribed',
  'digested',
  'quiet_hours',
  'repeat_window',
  'frequency_cap',
  'campaign_paused',
];

/** Whether the rules ever found that it had somewhere to go. */
export const wasReachable = (evidence: Evidence): boolean =>
  evidence.attempts.length > 0 ||
  REASONS_AFTER_ADDRESS_CHECK.some((reason) => decisionOf(evidence, reason)) ||
  inputOf(evidence, 'loop_limit') !== undefined;

/**
 * When the rules run for a notification that falls due. If it really did fall due then, this is
 * when they really ran, so a backlog, a pause or a provider's trouble delays it as it did.
 */
export function whenRulesRun(evidence: Evidence, due: number): number {
  if (!realDueTimes(evidence).includes(due)) return due;
  const steps = [...evidence.decisions.filter(isFromRules), attemptOf(evidence)];
  const times = steps.map((step) => Date.parse(step?.at ?? '')).filter((time) => time >= due);
  return times.length > 0 ? Math.min(...times) : due;
}

function realDueTimes({ decisions, created_at }: Evidence): number[] {
  const times = decisions.map(({ verdict, at, until }) => (verdict === 'approved' ? at : until));
  if (!decisions.some(isWaitFromIntake)) times.push(created_at);
  return times.flatMap((time) => (time ? Date.parse(time) : []));
}

/** Of the holds, only that for the loop limit is made after intake. */
const isWaitFromIntake = ({ verdict, reason, detail }: Decision): boolean =>
  verdict === 'held' ? detail !== 'loop_limit' : reason === 'scheduled';

/** A decision that shows the rules to have run, and stopped it. */
const isFromRules = ({ verdict, reason, detail }: Decision): boolean =>
  verdict === 'skipped' ||
  reason === 'expired' ||
  reason === 'quiet_hours' ||
  detail === 'loop_limit';

/** An item as it stood once it was in its digest, since digests are not replayed. */
export function asWhenDigested(evidence: Evidence): Evidence {
  const place = evidence.decisions.findLastIndex(({ reason }) => reason === 'digested');
  const wasLeftOut = place >= 0 && evidence.decisions[place + 1]?.verdict === 'skipped';
  if (!wasLeftOut || evidence.decisions.length > place + 2) return evidence;
  return { ...evidence, reason: 'digested', decisions: evidence.decisions.slice(0, place + 1) };
}
