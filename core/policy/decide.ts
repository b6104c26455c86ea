import { channelsOf, type Type } from '../catalog/compiled.ts';
import type { Content, Inputs, Ruling } from '../notification/model.ts';
import { awaitBacklog, doubtsOf, judgeDoubt, lastCalledAt, stepAfter } from '../sending/doubt.ts';
import { pinnedTo } from '../sending/route.ts';
import type { Facts } from './facts.ts';
import { RULES } from './rules.ts';

/** `rulings` are what let the mail through, for the evidence. */
export type Go = { type: Type; content: Content; to: string; rulings: Ruling[] };

export type Verdict =
  | { kind: 'rule'; ruling: Ruling }
  | { kind: 'wait'; until: number }
  | ({ kind: 'send' | 'digest' } & Go);

/** Decides the next step for an open notification that is due. */
export function decide(facts: Facts): Verdict {
  const { notification, type, content, now } = facts;
  const rule = (ruling: Ruling): Verdict => ({ kind: 'rule', ruling });
  if (now >= notification.expiresAt || !content)
    return rule({ verdict: 'failed', reason: 'expired' });
  if (!type || !channelsOf(type).includes(notification.channel))
    return rule({ verdict: 'failed', reason: 'type_removed' });

  const rulings: Ruling[] = [];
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
      rulings.push({ verdict: 'send_again', detail: verdict.why });
  }

  // Only what is bound for a digest gets past the rules with no address.
  const { to = '' } = facts;
  const inputs: Inputs = {};
  for (const check of RULES) {
    const ruling = check({ ...facts, type });
    if (ruling?.reason === 'digested')
      return { kind: 'digest', type, content, to, rulings: [ruling] };
    if (ruling && ruling.verdict !== 'allowed') return rule(ruling);
    Object.assign(inputs, ruling?.inputs);
  }
  if (Object.keys(inputs).length > 0) rulings.push({ verdict: 'allowed', inputs });
  return { kind: 'send', type, content, to, rulings };
}
