// Picks what goes into a digest, and not by itself.
// It comes before quiet hours, so that an item joins its digest at once, even at night.

import { hasDigestElsewhere } from '../digest-elsewhere.ts';
import type { RuleFacts } from '../facts.ts';
import { defineRule, skip } from '../rule.ts';
import { canOverflow, capInWords, checkCap } from './frequency-cap.ts';
import { checkSubscription } from './subscription.ts';
import { checkSuppression } from './suppression.ts';

export const digest = defineRule({
  check(facts) {
    const { type, notification } = facts;
    const hasOwnTemplates = type.channels[notification.channel] !== undefined;
    if (!hasOwnTemplates) return skip('digested');

    const obstacle = hasDigestElsewhere(facts) ? whyNotOnOwnChannel(facts) : undefined;
    if (obstacle) return skip('digested', { instead_of: obstacle });

    if (!type.digestChannels?.[notification.channel]) return undefined;
    const capped = checkCap(facts);
    const overflows = capped?.verdict === 'skipped' && canOverflow(facts);
    return overflows ? skip('digested', capped.inputs) : capped;
  },

  explain: {
    digested({ detail, inputs, evidence }) {
      const put = `it was put in the digest ${detail}`;
      if (inputs.frequency) return `${put}, since their frequency is ${inputs.frequency}`;
      if (inputs.instead_of) {
        const obstacle = OBSTACLES[String(inputs.instead_of)];
        return `${put}, since on ${evidence.channel} they ${obstacle}`;
      }
      return inputs.cap ? `${put}, since ${capInWords(inputs)}` : put;
    },
  },
});

function whyNotOnOwnChannel(facts: RuleFacts): string | undefined {
  if (!facts.isReachable) return 'no_address';
  return (checkSuppression(facts) ?? checkSubscription(facts))?.reason;
}

const OBSTACLES: Record<string, string> = {
  no_address: 'have no address',
  suppressed: 'are suppressed',
  unsubscribed: 'opted out',
};
