import { channelsOf, type Type } from '../catalog/compiled.ts';
import type { Content, Decision, Inputs } from '../notification/model.ts';
import { awaitBacklog, doubtsOf, judgeDoubt, lastCalledAt, stepAfter } from '../sending/doubt.ts';
import { pinnedTo } from '../sending/route.ts';
import type { Facts } from './facts.ts';
import { RULES } from './rules.ts';

/** `decisions` are what let the mail through, for the evidence. */
export type Go = { type: Type; content: Content; to: string; decisions: Decision[] };

export type Verdict =
  | { kind: 'rule'; decision: Decision }
  | { kind: 'wait'; until: number }
  | ({ kind: 'send' | 'digest' } & Go);

/** Decides the next step for an open notification that is due. */
export function decide(facts: Facts): Verdict {
  const { notification, type, content, now } = facts;
  const rule = (decision: Decision): Verdict => ({ kind: 'rule', decision });
  if (now >= notification.expiresAt || !content)
    return rule({ verdict: 'failed', reason: 'expired' });
  if (!type || !channelsOf(type).includes(notification.channel))
    return rule({ verdict: 'failed', reason: 'type_removed' });

  const decisions: Decision[] = [];
  const doubt = doubtsOf(notification).at(-1);
  if (doubt) {
    const { canBeWitnessed = false, witness, backlog } = facts;
    const step = stepAfter(doubt, notification, type.channels[notification.channel]?.retries ?? []);
    const dropsRepeats = pinnedTo(notification, now) === doubt.provider;
    const at = dropsRepeats ? doubt.at : lastCalledAt(doubt);
    const verdict = judgeDoubt(
      { class: notification.class, at, step, dropsRepeats, canBeWitnessed, witness },
      now,
    );
    if (verdict.kind === 'wait') return verdict;
    const wait = backlog && !dropsRepeats ? awaitBacklog(notification, backlog, now) : undefined;
    if (wait) return rule(wait);
    if (verdict.kind === 'unconfirmed')
      return rule({ verdict: 'unconfirmed', detail: verdict.why });
    if (doubt === notification.attempts.at(-1))
      decisions.push({ verdict: 'send_again', detail: verdict.why });
  }

  // Only what is bound for a digest gets past the rules with no address.
  const { to = '' } = facts;
  const inputs: Inputs = {};
  for (const check of RULES) {
    const decision = check({ ...facts, type });
    if (decision?.reason === 'digested')
      return { kind: 'digest', type, content, to, decisions: [decision] };
    if (decision && decision.verdict !== 'allowed') return rule(decision);
    Object.assign(inputs, decision?.inputs);
  }
  if (Object.keys(inputs).length > 0) decisions.push({ verdict: 'allowed', inputs });
  return { kind: 'send', type, content, to, decisions };
}
