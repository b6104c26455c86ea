// A notification's evidence in words, step by step, for `postroom explain` and the console.

import { SECOND } from '../../base/time.ts';
import { counted, timeInWords } from '../../base/words.ts';
import { providerSpec } from '../../channels/specs.ts';
import type { Evidence } from '../api/replies.ts';
import { isBulk } from '../notification/classes.ts';
import { describeRemoval } from './operations.ts';
import { isErased, type ShownDecision, whyAllowed, whyDecided } from './reasons.ts';
import { mayHaveArrived } from './retry.ts';

export interface Step {
  at: string;
  kind: 'event' | 'decision' | 'attempt' | 'receipt' | 'suppression';
  text: string;
}

export interface Story {
  /** Where it stands, and why. */
  summary: string;
  steps: Step[];
}

type Attempt = Evidence['attempts'][number];
type Receipt = Evidence['receipts'][number];

function describeEvent(evidence: Evidence): string {
  const { source_event, source_event_id, type, channel, digest_items, preference_basis } = evidence;
  const event = isErased(evidence) ? source_event : `${source_event} (${source_event_id})`;
  const made = digest_items === null ? `made ${type}` : `opened the digest ${type}`;

  const where = evidence.tenant === null ? '' : ` in the tenant ${evidence.tenant}`;
  let text = `The event ${event}${where} ${made}: ${evidence.class}, by ${channel}.`;
  if (digest_items !== null) text += ` It now has ${counted(digest_items, 'item')}.`;
  if (evidence.list !== null) text += ` They were on the list ${evidence.list}.`;
  if (preference_basis.startsWith('required:')) text += ' It has no topic, so it needs no opt-in.';
  if (isErased(evidence)) text += ' Its user has been erased, and with them what each rule saw.';
  return text;
}

function describeDecision(decision: ShownDecision, evidence: Evidence): string {
  const { verdict, reason, until, inputs, detail } = decision;
  const because = `because ${whyDecided(decision, evidence)}`;
  const rulesSaw = whyAllowed(decision, evidence);
  const { by = 'An operator', provider } = inputs ?? {};
  const earlierAttempts = evidence.attempts.slice(0, decision.after_attempts);
  const wasSentBefore = earlierAttempts.some(({ outcome }) => outcome === 'accepted');
  const unsent = wasSentBefore
    ? 'It was sent and did not arrive. It was not sent again'
    : 'Not sent';
  const notSent = reason === 'digested' ? 'Not sent by itself' : unsent;
  const sentences: Record<string, string> = {
    allowed:
      rulesSaw.length > 0
        ? `The rules let it through: ${rulesSaw.join('; ')}.`
        : 'The rules let it through.',
    deferred: until ? `Put off until ${timeInWords(until)}, ${because}.` : `Put off, ${because}.`,
    held: `Held for a person to approve, ${because}.`,
    skipped: `${notSent}, ${because}.`,
    failed: `Failed, ${because}.`,
    unconfirmed: `It may have gone, and was not sent again, ${because}.`,
    send_again: `It may have gone, and is to go again, ${because}.`,
    approved: `${by} approved it.`,
    retried: `${by} asked for another try.`,
    failed_over: `${provider} could not take it (${detail}), so the next provider was asked.`,
  };

  // After an attempt that may have arrived, it must not be said that nothing was sent.
  const isInDoubt = mayHaveArrived(evidence, decision.after_attempts);
  const saysUnsent = verdict === 'skipped' || verdict === 'failed';
  return sentences[saysUnsent && isInDoubt ? 'unconfirmed' : verdict] ?? `Decided: ${verdict}.`;
}

function describeAttempt(
  { provider, outcome, error_code, outage }: Attempt,
  index: number,
): string {
  const codeIfAny = error_code ? ` (${error_code})` : '';
  const outcomes = {
    accepted: `${provider} accepted it`,
    retry: `${provider} could not take it for now (${error_code})`,
    rejected: `${provider} refused it for good (${error_code})`,
    unknown: `${provider} gave no clear answer${codeIfAny}, so it may have gone`,
  };
  const result = outcome ? outcomes[outcome] : `${provider} is being called`;
  const outageNote = outage ? ' It was failing for everyone, so this spent no retry.' : '';
  return `Attempt ${index + 1}: ${result}.${outageNote}`;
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

function describeReceipt({ kind, listed }: Receipt): string {
  if (listed) {
    return 'The provider sent nothing, because the address is on its own suppression list.';
  }
  return `${RECEIPTS[kind] ?? 'The provider made another report'}.`;
}

/** What `judgeDoubt` will do if no receipt comes, in words. */
function whatFollowsDoubt({ class: klass, provider, channel }: Evidence): string {
  const { idempotentFor, receipts } = providerSpec(provider ?? '');
  if (idempotentFor) {
    return 'This provider would know a repeat, so it is sent again at its next retry step.';
  }
  if (!receipts) {
    const next = isBulk(klass) ? 'ends unconfirmed' : 'is sent again at its next retry step';
    return `This provider gives none, so it ${next}.`;
  }
  if (klass === 'security') {
    return 'If none comes, it is sent again after 30 seconds, once the provider answers.';
  }
  if (channel !== 'email') {
    if (isBulk(klass)) return 'If none comes, it ends unconfirmed.';
    return 'If none comes, it is sent again after an hour.';
  }
  if (isBulk(klass)) {
    return (
      'It is sent again after an hour, if receipts for later mail have come. ' +
      'If they do not, it ends unconfirmed.'
    );
  }
  return 'It is sent again once receipts for later mail have come, or after an hour regardless.';
}

const RECURRING_WAITS = [
  'provider_paused',
  'throttled',
  'campaign_paused',
  'quiet_hours',
  'receipts_backlog',
];
const NOTICEABLE_GAP = 5 * SECOND;

/** A wait replaces the last of its kind in the ledger, which leaves a gap before it. */
function gapNote({ reason, at, after_attempts }: ShownDecision, evidence: Evidence): string {
  const retry = evidence.decisions.findLast((one) => one.verdict === 'retried' && one.at <= at);
  const earlier = [evidence.created_at, evidence.attempts[after_attempts - 1]?.at, retry?.at];
  const previous = Math.max(...earlier.map((time) => (time ? Date.parse(time) : 0)));
  const hasGap = Date.parse(at) - previous > NOTICEABLE_GAP;
  if (!hasGap || !RECURRING_WAITS.includes(reason ?? '')) return '';
  return ' This is the latest wait for that cause; any earlier ones are not kept.';
}

/** Tells of the decision or the receipt that gave the status. With neither, the calls gave it. */
function summaryOf(evidence: Evidence): string {
  const { status, reason, receipts, decisions } = evidence;
  if (status === 'unconfirmed') {
    const stop = decisions.findLast((one) => (one.reason ?? one.detail) === reason);
    if (stop) return describeDecision({ ...stop, verdict: status }, evidence);
    return `It may have gone by an earlier attempt, though ${evidence.provider} refused the last.`;
  }
  const decision = decisions.findLast((one) => one.verdict === status && one.reason === reason);
  if (decision) return describeDecision(decision, evidence) + failureNote(evidence);

  const receipt = receipts.findLast((one) => explainsStatus(one, evidence));
  return receipt ? describeReceipt(receipt) : summaryOfCalls(evidence);
}

/** What led to an expiry, or to the last retry. */
function failureNote(evidence: Evidence): string {
  const { status, reason, attempts, decisions } = evidence;
  if (status !== 'failed') return '';
  if (reason === 'expired') {
    const wait = decisions.findLast(({ verdict }) => verdict === 'deferred' || verdict === 'held');
    return wait ? ` It had been waiting because ${whyDecided(wait, evidence)}.` : '';
  }
  const code = attempts.at(-1)?.error_code;
  return reason === 'retries_exhausted' && code ? ` The last error was ${code}.` : '';
}

function explainsStatus({ kind }: Receipt, { status, reason }: Evidence): boolean {
  if (status === 'complained') return kind === 'complaint';
  if (status === 'failed') return kind === 'rejected' || kind === 'opted_out';
  // A bounce's reason is the kind of its receipt.
  return kind === reason;
}

function summaryOfCalls(evidence: Evidence): string {
  const { status, provider, attempts, due_at } = evidence;
  if (status === 'unknown') {
    const nextLook = due_at ? `at ${timeInWords(due_at)}` : 'when its campaign is resumed';
    return (
      `It may have gone: ${provider} gave no clear answer, and no receipt has come. ` +
      `${whatFollowsDoubt(evidence)} It is looked at again ${nextLook}.`
    );
  }
  if (status === 'sent' && !providerSpec(provider ?? '').receipts) {
    return `Sent: ${provider} accepted it. It never reports a delivery.`;
  }
  const sentences: Partial<Record<Evidence['status'], string>> = {
    ready: 'It is in its queue, and no rule has stopped it so far.',
    sending: `${provider} is being called now.`,
    sent: `Sent: ${provider} accepted it, and has not reported a delivery.`,
    delivered: `Delivered: ${provider} reports that the recipient's side accepted it.`,
  };
  const code = attempts.at(-1)?.error_code;
  return sentences[status] ?? `Failed, because ${provider} refused it for good (${code}).`;
}

/** For one that is to go again, after a retry. */
function repeatNote(evidence: Evidence): string {
  const isWaiting = ['ready', 'deferred', 'held'].includes(evidence.status);
  return isWaiting && mayHaveArrived(evidence) ? ' It may have gone once already.' : '';
}

/** A rule stops what waits only once it is due, so its status does not show this yet. */
function obstacleNote(evidence: Evidence): string {
  const { status, reason, obstacle } = evidence;
  if (!obstacle) return '';
  const because = `because ${whyDecided(obstacle, evidence)}`;
  if (reason === 'digested') return ` If that has yet to go, it will leave this out, ${because}.`;
  const isWaiting = ['ready', 'deferred', 'held', 'unknown'].includes(status);
  return isWaiting ? ` As things stand it will be stopped, ${because}.` : '';
}

/** Said of the oldest retry that is kept. */
function forgottenNote(decision: ShownDecision, evidence: Evidence): string {
  const { forgotten_retries: count, decisions } = evidence;
  const isOldest = decision === decisions.find(({ verdict }) => verdict === 'retried');
  if (!count || !isOldest) return '';
  return ` Only the latest retries are kept, and there had been ${count} before this.`;
}

function decisionsAfter(attempts: number, evidence: Evidence): Step[] {
  const decisions = evidence.decisions.filter(({ after_attempts }) => after_attempts === attempts);
  return decisions.map((decision) => ({
    at: decision.at,
    kind: 'decision',
    text:
      describeDecision(decision, evidence) +
      gapNote(decision, evidence) +
      forgottenNote(decision, evidence),
  }));
}

export function storyOf(evidence: Evidence): Story {
  const steps: Step[] = [{ at: evidence.created_at, kind: 'event', text: describeEvent(evidence) }];
  steps.push(...decisionsAfter(0, evidence));
  for (const [index, attempt] of evidence.attempts.entries()) {
    steps.push({ at: attempt.at, kind: 'attempt', text: describeAttempt(attempt, index) });
    steps.push(...decisionsAfter(index + 1, evidence));
  }
  for (const receipt of evidence.receipts) {
    steps.push({ at: receipt.at, kind: 'receipt', text: describeReceipt(receipt) });
  }
  // Some providers give whole seconds, which must not put a receipt before its attempt.
  const secondOf = ({ at }: Step): number => Math.floor(Date.parse(at) / SECOND);
  steps.sort((a, b) => secondOf(a) - secondOf(b));
  for (const removal of evidence.suppression_removals) {
    const next = steps.findIndex(({ at }) => at > removal.at);
    const step: Step = { at: removal.at, kind: 'suppression', text: describeRemoval(removal) };
    steps.splice(next < 0 ? steps.length : next, 0, step);
  }
  return { summary: summaryOf(evidence) + repeatNote(evidence) + obstacleNote(evidence), steps };
}
