// What has a topic goes only to those who are subscribed to it, on that channel.

import { iso } from '../../../base/time.ts';
import { timeInWords } from '../../../base/words.ts';
import type { Evidence } from '../../api/replies.ts';
import type { Decision, Inputs } from '../../notification/model.ts';
import { isOwnChoice, subscriptionTo, topicOfType } from '../../people/subscription.ts';
import { hasDigestElsewhere } from '../digest-elsewhere.ts';
import type { RuleFacts } from '../facts.ts';
import { defineRule, pass, skip } from '../rule.ts';

export const subscription = defineRule({
  check(facts) {
    const decision = checkSubscription(facts);
    return decision?.verdict === 'skipped' && hasDigestElsewhere(facts) ? undefined : decision;
  },

  explain: { unsubscribed: ({ inputs, evidence }) => inWords(inputs, evidence) },

  explainPass: (inputs, evidence) => (inputs.preference ? inWords(inputs, evidence) : undefined),
});

export function checkSubscription(facts: RuleFacts): Decision | undefined {
  const { type, notification, preferences } = facts;
  const topic = topicOfType(type);
  if (!topic) return undefined;
  const { on, basis, choice } = subscriptionTo(topic, notification.channel, facts);
  const inputs = {
    preference: basis,
    // An imported choice with no date has the time 0.
    chosen_at: choice?.at ? iso(choice.at) : undefined,
    in_tenant: choice?.inTenant,
  };
  if (on) return pass(inputs);
  const isSomeoneElses = choice && !isOwnChoice(choice, preferences);
  return skip('unsubscribed', { ...inputs, at_address: isSomeoneElses || undefined });
}

function inWords(inputs: Inputs, { channel, tenant }: Evidence): string {
  const { preference, chosen_at, at_address, in_tenant } = inputs;
  const [kind = '', name] = String(preference).split(':');
  const where = in_tenant ? ` in ${tenant}` : '';
  const on = chosen_at ? `${where} on ${timeInWords(chosen_at)}` : where;
  const who = at_address ? 'someone at this address' : 'they';
  const words: Record<string, string> = {
    subscribed: `they subscribed to ${name} by ${channel}${on}`,
    unsubscribed: `${who} unsubscribed from ${name} by ${channel}${on}`,
    default_subscribed: `the topic ${name} is on by default, and they have not turned it off`,
    default_unsubscribed: `the topic ${name} needs an opt-in, and they have not given one`,
    tenant_subscribed: `the tenant ${tenant} has ${name} on, and they have not turned it off`,
    tenant_unsubscribed: `the tenant ${tenant} has ${name} off, and they have not turned it on`,
    channel_off: `${who} turned off all optional ${name}${on}`,
  };
  return words[kind] ?? String(preference);
}
