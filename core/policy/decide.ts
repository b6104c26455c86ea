import { providerSpec } from '../../channels/specs.ts';
import type { Type } from '../catalog/compiled.ts';
import { channelsOf } from '../catalog/compiled.ts';
import type { Decision, Inputs } from '../notification/model.ts';
import { itemsIn } from '../notification/model.ts';
import { awaitBacklog, doubtsOf, judgeDoubt, lastCalledAt, stepAfter } from '../sending/doubt.ts';
import { pinnedTo } from '../sending/route.ts';
import type { Facts, ItemFacts, RuleFacts } from './facts.ts';
import type { Cause, Rule } from './rule.ts';
import { skip } from './rule.ts';
import { retrySteps } from './rules/retries.ts';
import { RULES } from './rules.ts';

export type NextStep =
  /** It does not go now, and the decision says why. */
  | { kind: 'stop'; decision: Decision }
  /** An attempt is in doubt, and it is too soon to say what follows. */
  | { kind: 'wait'; until: number }
  /** It goes `into` that digest. `inputs` are what the rule looked at. */
  | { kind: 'digest'; into?: string; inputs?: Inputs }
  /** `decisions` are what let it through, for the evidence. */
  | { kind: 'send'; decisions: Decision[] };

const stop = (decision: Decision): NextStep => ({ kind: 'stop', decision });

/** Decides the next step for an open notification that is due. */
export function decide(facts: Facts, rules: readonly Rule[] = RULES): NextStep {
  const { notification, type, content, now } = facts;
  if (itemsIn(notification) === 0) return stop(skip('not_needed', undefined, 'no_items'));
  if (now >= notification.expiresAt || !content) {
    return stop({ verdict: 'failed', reason: 'expired' });
  }
  if (!type || !channelsOf(type).includes(notification.channel)) {
    return stop({ verdict: 'failed', reason: 'type_removed' });
  }
  const ruleFacts = { ...facts, type, content };

  const afterDoubt = decideDoubt(ruleFacts);
  if (afterDoubt.kind !== 'send') return afterDoubt;

  // The first rule that objects decides. What the others looked at is kept for the evidence.
  const inputs: Inputs = {};
  for (const rule of rules) {
    const decision = (rule.check ?? rule.checkEvenInDigest)?.(ruleFacts);
    if (!decision) continue;
    if (decision.reason === 'digested') {
      return { kind: 'digest', into: decision.detail ?? type.into, inputs: decision.inputs };
    }
    if (decision.verdict !== 'allowed') return stop(decision);
    Object.assign(inputs, decision.inputs);
  }
  if (Object.keys(inputs).length === 0) return afterDoubt;
  return { kind: 'send', decisions: [...afterDoubt.decisions, { verdict: 'allowed', inputs }] };
}

/** Whether an earlier attempt, which may have sent the message, allows another. */
function decideDoubt(facts: RuleFacts): NextStep {
  const { notification, type, canBeWitnessed = false, witness, backlog, now } = facts;
  const attempt = doubtsOf(notification).at(-1);
  if (!attempt) return { kind: 'send', decisions: [] };

  const dropsRepeats = pinnedTo(notification, now) === attempt.provider;
  const doubt = {
    class: notification.class,
    at: dropsRepeats ? attempt.at : lastCalledAt(attempt),
    step: stepAfter(attempt, notification, retrySteps(type, notification.channel)),
    dropsRepeats,
    givesReceipts: providerSpec(attempt.provider).receipts !== undefined,
    canBeWitnessed,
    witness,
  };
  const next = judgeDoubt(doubt, now);
  if (next.kind === 'wait') return next;

  // The receipt may be in our own queue. That matters only if a repeat could be a duplicate.
  if (backlog && !dropsRepeats) {
    const waitForBacklog = awaitBacklog(notification, backlog, now);
    if (waitForBacklog) return stop(waitForBacklog);
  }
  if (next.kind === 'unconfirmed') return stop({ verdict: 'unconfirmed', detail: next.why });
  // If another attempt has followed it, the evidence has this decision already.
  if (attempt !== notification.attempts.at(-1)) return { kind: 'send', decisions: [] };
  return { kind: 'send', decisions: [{ verdict: 'send_again', detail: next.why }] };
}

/** Whether a new notification must wait for a person. */
export function holdAtIntake(type: Type, cause: Cause | undefined): Decision | undefined {
  return RULES.map((rule) => rule.checkAtIntake?.(type, cause)).find(Boolean);
}

/** Why an item is to be left out of its digest, if it is. */
export function whyLeftOut(facts: ItemFacts): Decision | undefined {
  return RULES.map((rule) => rule.checkEvenInDigest?.(facts)).find(Boolean);
}
