// A notification's evidence, told in order. The console shows this too, so nothing here may need Node.

import { when } from '../../base/words.ts';
import { providerSpec } from '../../channels/specs.ts';
import type { Evidence } from '../api/replies.ts';
import { isBulk } from '../notification/classes.ts';
import { isErased, type ShownDecision, whyAllowed, whyDecided } from './reasons.ts';

export interface Step {
  at: string;
  kind: 'event' | 'decision' | 'attempt' | 'receipt';
  text: string;
}

export interface Story {
  /** Where it stands, and why. */
  summary: string;
  steps: Step[];
}

type Receipt = Evidence['receipts'][number];

function born(evidence: Evidence): string {
  const { source_event, source_event_id, type, channel, digest_items, preference_basis } = evidence;
  const event = `The event ${source_event}${isErased(evidence) ? '' : ` (${source_event_id})`}`;
  const made = digest_items
    ? `opened the digest ${type}, which has ${digest_items} in it`
    : `made ${type}`;
  const required = preference_basis.startsWith('required:')
    ? ' It has no topic, so it needs no opt-in.'
    : '';
  const erased = isErased(evidence)
    ? ' Its user has been erased, and with them what each rule saw.'
    : '';
  return `${event} ${made}: ${evidence.class}, by ${channel}.${required}${erased}`;
}

function decided(decision: ShownDecision, evidence: Evidence): string {
  const { verdict, until, inputs, detail } = decision;
  const because = `because ${whyDecided(decision, evidence)}`;
  const by = inputs?.by ?? 'An operator';
  const isInDoubt = evidence.attempts
    .slice(0, decision.after_attempts)
    .some(({ outcome }) => outcome === 'unknown');
  const isStop = verdict === 'skipped' || verdict === 'failed';
  const sentences: Record<string, string> = {
    allowed: `The rules let it through${whyAllowed(decision, evidence).length > 0 ? ': ' : ''}${whyAllowed(decision, evidence).join('; ')}.`,
    deferred: `Put off${until ? ` until ${when(until)}` : ''}, ${because}.`,
    held: `Held for a person to approve, ${because}.`,
    skipped: `Not sent${decision.reason === 'digested' ? ' by itself' : ''}, ${because}.`,
    failed: `Failed, ${because}.`,
    unconfirmed: `It may have gone, and was not sent again, ${because}.`,
    send_again: `It may have gone, and is to go again, ${because}.`,
    approved: `${by} approved it.`,
    retried: `${by} asked for another try.`,
    failed_over: `${inputs?.provider} could not take it (${detail}), so the next provider was asked.`,
  };
  return sentences[isStop && isInDoubt ? 'unconfirmed' : verdict] ?? `Decided: ${verdict}.`;
}

function attempted(
  { provider, outcome, error_code, outage }: Evidence['attempts'][number],
  index: number,
): string {
  const outcomes = {
    accepted: `${provider} accepted it`,
    retry: `${provider} could not take it for now (${error_code})`,
    rejected: `${provider} refused it for good (${error_code})`,
    unknown: `${provider} gave no clear answer${error_code ? ` (${error_code})` : ''}, so it may have gone`,
  };
  return `Attempt ${index + 1}: ${outcome ? outcomes[outcome] : `${provider} is being called`}.${outage ? ' It was failing for everyone, so this spent no retry.' : ''}`;
}

const RECEIPTS: Record<string, string> = {
  sent: 'The provider confirmed that it has the message',
  delayed: 'The provider is still trying to hand it over',
  delivered: "The recipient's side accepted it",
  soft_bounce:
    'It bounced for a passing cause, such as a full mailbox. One such bounce suppresses nothing',
  hard_bounce: 'It bounced for good, so the address was suppressed',
  complaint: 'They reported it as spam, so the address was suppressed',
  opted_out: 'The provider refused it, because they had replied STOP',
  rejected: 'The provider refused it after taking it',
  opened: 'It was opened',
  clicked: 'A link in it was followed',
};

const reported = ({ kind, listed }: Receipt): string =>
  listed
    ? 'The provider sent nothing, because the address is on its own suppression list.'
    : `${RECEIPTS[kind] ?? 'The provider made another report'}.`;

/** `judgeDoubt`, in words. */
function outlook({ class: klass, provider, channel }: Evidence): string {
  if (providerSpec(provider ?? '').idempotentFor)
    return 'This provider would know a repeat, so it is sent again at its next retry step.';
  if (klass === 'security')
    return 'If none comes, it is sent again after 30 seconds, once the provider answers.';
  if (channel !== 'email')
    return isBulk(klass)
      ? 'If none comes, it ends unconfirmed.'
      : 'If none comes, it is sent again after an hour.';
  return isBulk(klass)
    ? 'It is sent again after an hour, if receipts for later mail have come. If they do not, it ends unconfirmed.'
    : 'It is sent again once receipts for later mail have come, or after an hour regardless.';
}

const RECURRING = [
  'provider_paused',
  'throttled',
  'campaign_paused',
  'quiet_hours',
  'receipts_backlog',
];

/** A wait replaces the last of its kind in the ledger, which leaves a gap before it. */
function gapNote(
  { reason, at, after_attempts }: ShownDecision,
  { attempts, created_at }: Evidence,
): string {
  const gap = Date.parse(at) - Date.parse(attempts[after_attempts - 1]?.at ?? created_at);
  return RECURRING.includes(reason ?? '') && gap > 5000
    ? ' This is the latest wait for that cause; any earlier ones are not kept.'
    : '';
}

function summaryOf(evidence: Evidence): string {
  const { status, reason, provider, attempts, receipts, decisions, due_at } = evidence;
  const stop =
    status === 'unconfirmed' && decisions.findLast((one) => (one.reason ?? one.detail) === reason);
  if (stop) return decided({ ...stop, verdict: status }, evidence);
  const decision = decisions.findLast((one) => one.verdict === status && one.reason === reason);
  if (decision && status !== 'failed') return decided(decision, evidence);
  if (decision) {
    const wait =
      reason === 'expired' &&
      decisions.findLast(({ verdict }) => verdict === 'deferred' || verdict === 'held');
    const code = reason === 'retries_exhausted' && attempts.at(-1)?.error_code;
    const more = wait
      ? ` It had been waiting because ${whyDecided(wait, evidence)}.`
      : code
        ? ` The last error was ${code}.`
        : '';
    return decided(decision, evidence) + more;
  }
  const closing =
    status === 'complained'
      ? ['complaint']
      : status === 'failed'
        ? ['rejected', 'opted_out']
        : [reason];
  const receipt = receipts.findLast(({ kind }) => closing.includes(kind));
  if (receipt) return reported(receipt);
  const sentences: Partial<Record<Evidence['status'], string>> = {
    ready: 'It is in its queue, and no rule has stopped it so far.',
    sending: `${provider} is being called now.`,
    unknown: `It may have gone: ${provider} gave no clear answer, and no receipt has come. ${outlook(evidence)} It is looked at again at ${when(due_at)}.`,
    sent: `Sent: ${provider} accepted it, and has not reported a delivery.`,
    delivered: `Delivered: ${provider} reports that the recipient's side accepted it.`,
  };
  return (
    sentences[status] ??
    `Failed, because ${provider} refused it for good (${attempts.at(-1)?.error_code}).`
  );
}

export function storyOf(evidence: Evidence): Story {
  const after = (count: number): Step[] =>
    evidence.decisions
      .filter(({ after_attempts }) => after_attempts === count)
      .map((decision) => ({
        at: decision.at,
        kind: 'decision',
        text: decided(decision, evidence) + gapNote(decision, evidence),
      }));
  const steps: Step[] = [
    { at: evidence.created_at, kind: 'event', text: born(evidence) },
    ...after(0),
    ...evidence.attempts.flatMap((attempt, index): Step[] => [
      { at: attempt.at, kind: 'attempt', text: attempted(attempt, index) },
      ...after(index + 1),
    ]),
    ...evidence.receipts.map(
      (receipt): Step => ({ at: receipt.at, kind: 'receipt', text: reported(receipt) }),
    ),
  ];
  // Some providers give whole seconds, which must not put a receipt before its attempt.
  const second = ({ at }: Step): number => Math.floor(Date.parse(at) / 1000);
  return { summary: summaryOf(evidence), steps: steps.sort((a, b) => second(a) - second(b)) };
}
