import type { Type } from '../catalog/compiled.ts';
import { type Mail, renderMail } from '../catalog/render.ts';
import type { Content, Notification, Ruling } from '../contract/notification.ts';
import { blockingCause, type Suppression } from './suppression.ts';
import { givingUp } from './transitions.ts';
import { judgeUnknown, type Probe } from './unknown.ts';

export interface Facts {
  notification: Notification;
  type?: Type;
  /** With the profile's fields filled in. Absent once it has expired. */
  content?: Content;
  suppression?: Suppression;
  probe?: Probe;
  timeZone: string;
  now: number;
}

export type Verdict =
  | { kind: 'rule'; ruling: Ruling }
  | { kind: 'wait'; until: number }
  | { kind: 'send'; type: Type; to: string; mail: Mail; again?: Ruling };

type Rule = (facts: Facts & { type: Type }) => Ruling | undefined;

const subscribed: Rule = ({ type }) =>
  type.topic?.subscribedByDefault === false ? { verdict: 'skipped', reason: 'unsubscribed', detail: type.topic.name } : undefined;

const notSuppressed: Rule = ({ notification, suppression }) => {
  const cause = blockingCause(suppression, notification.class);
  return cause && { verdict: 'skipped', reason: 'suppressed', detail: cause };
};

const withinRetries: Rule = ({ notification, type }) =>
  notification.attempts.length > type.retries.length ? givingUp(notification, 'retries_exhausted') : undefined;

/** The first rule that objects decides. */
const RULES: Rule[] = [notSuppressed, subscribed, withinRetries];

/** Decides the next step for an open notification that is due. */
export function decide(facts: Facts): Verdict {
  const { notification, type, content, probe, now } = facts;
  const rule = (ruling: Ruling): Verdict => ({ kind: 'rule', ruling });
  if (now >= notification.expiresAt || !content) return rule(givingUp(notification, 'expired'));
  if (!type) return rule({ verdict: 'failed', reason: 'type_removed' });

  let again: Ruling | undefined;
  const last = notification.attempts.at(-1);
  if (last?.outcome === 'unknown') {
    const step = type.retries[notification.attempts.length - 1] ?? 0;
    const verdict = judgeUnknown({ class: notification.class, attemptAt: last.at, step, probe, now });
    if (verdict.kind === 'wait') return verdict;
    if (verdict.kind === 'unconfirmed') return rule({ verdict: 'unconfirmed', detail: verdict.why });
    again = { verdict: 'send_again', detail: verdict.why };
  }

  const to = content.user.email;
  if (!to) return rule({ verdict: 'skipped', reason: 'no_address' });
  for (const check of RULES) {
    const objection = check({ ...facts, type });
    if (objection) return rule(objection);
  }

  const rendered = renderMail(type.email, content, facts.timeZone);
  if (rendered.fault)
    return rule({ verdict: 'failed', reason: 'render_error', detail: `The ${rendered.fault.part} ${rendered.fault.cause}` });
  return { kind: 'send', type, to, mail: rendered.mail, again };
}
