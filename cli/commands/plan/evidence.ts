// What one notification's evidence says happened.
import type { Evidence } from '../../../core/api/replies.ts';
import type { Doubt } from './doubts.ts';

export type Decision = Evidence['decisions'][number];

export interface Outcome {
  /** `sent`, which means handed to a provider, or else a status and its reason. */
  fate: string;
  at: number;
  doubt?: Doubt;
}

export const decisionOf = ({ decisions }: Evidence, word: string): Decision | undefined =>
  decisions.findLast(({ verdict, reason }) => verdict === word || reason === word);

export const inputOf = ({ decisions }: Evidence, name: string): string | undefined =>
  decisions.findLast(({ inputs }) => inputs?.[name] !== undefined)?.inputs?.[name]?.toString();

/** The attempt that settled it: the first that the provider did not put off. */
const attemptOf = ({ attempts }: Evidence): Evidence['attempts'][number] | undefined =>
  attempts.find(({ outcome }) => outcome !== 'retry') ?? attempts.at(-1);

/** A mail that a provider surely refused gives its slot back. */
export const keepsSlot = (evidence: Evidence): boolean =>
  !['retry', 'rejected'].includes(attemptOf(evidence)?.outcome ?? '');

/** Nothing while it is still waiting for its time. */
export function recorded(evidence: Evidence): Outcome | undefined {
  const { status, reason, decisions, created_at } = evidence;
  const attempt = attemptOf(evidence);
  if (attempt && (attempt.outcome !== 'retry' || reason === 'retries_exhausted'))
    return { fate: 'sent', at: Date.parse(attempt.at) };
  const hold = decisions.findLast(({ verdict }) => verdict === 'held' || verdict === 'approved');
  if (hold?.verdict === 'held') return { fate: `held: ${hold.reason}`, at: Date.parse(hold.at) };
  if (status === 'ready' || status === 'deferred') return undefined;
  return { fate: `${status}: ${reason}`, at: Date.parse(decisions.at(-1)?.at ?? created_at) };
}

/** Whether the rules ever found that it had somewhere to go. */
export const wasReachable = (evidence: Evidence): boolean =>
  evidence.attempts.length > 0 ||
  [
    'unsubscribed',
    'digested',
    'quiet_hours',
    'repeat_window',
    'frequency_cap',
    'campaign_paused',
  ].some((reason) => decisionOf(evidence, reason)) ||
  inputOf(evidence, 'loop_limit') !== undefined;

/**
 * When the rules look at a notification that falls due. If it really did fall due then, that is when they really looked,
 * so a backlog, a pause or a provider's trouble delays it as it did.
 */
export function lookAt(evidence: Evidence, due: number): number {
  const { decisions, created_at } = evidence;
  const waitedFromBirth = decisions.some(({ verdict, reason, detail }) =>
    verdict === 'held' ? detail !== 'loop_limit' : reason === 'scheduled',
  );
  const dues = [
    waitedFromBirth ? null : created_at,
    ...decisions.map(({ verdict, at, until }) => (verdict === 'approved' ? at : until)),
  ];
  if (!dues.some((time) => time && Date.parse(time) === due)) return due;
  const stops = decisions.filter(
    ({ verdict, reason, detail }) =>
      verdict === 'skipped' ||
      reason === 'expired' ||
      reason === 'quiet_hours' ||
      detail === 'loop_limit',
  );
  const looks = [...stops, attemptOf(evidence)]
    .map((step) => Date.parse(step?.at ?? ''))
    .filter((time) => time >= due);
  return looks.length > 0 ? Math.min(...looks) : due;
}
