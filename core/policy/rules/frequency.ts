// Puts a message in the digest that its user has chosen from the topic's `frequencies`.

import type { Channel } from '../../../channels/specs.ts';
import { channelsIn } from '../../catalog/entry-channels.ts';
import { mayHaveGone } from '../../notification/status.ts';
import { frequencyOf } from '../../people/subscription.ts';
import { defineRule, pass, skip } from '../rule.ts';

declare module '../../catalog/compiled.ts' {
  interface Type {
    /** Its topic's, each with the channels on which it collects this type. */
    frequencies?: (Frequency & { channels: Channel[] })[];
  }
}

export const frequency = defineRule({
  settings(entry, { topics, digests }) {
    const isGoverned = entry.class === 'digest' && !entry.when && entry.into === undefined;
    const names = isGoverned ? topics[entry.topic ?? '']?.frequencies : undefined;
    const frequencies = names?.map((name) => ({
      name,
      formerly: digests[name]?.formerly,
      channels: channelsIn(digests[name]).filter((channel) => entry.channels?.[channel]),
    }));
    return { frequencies };
  },
  describe: (type) => ({ frequencies: type.frequencies?.map(({ name }) => name).join(', ') }),

  check(facts) {
    const { type, notification, content } = facts;
    const { topic, frequencies = [] } = type;
    const isGoverned = frequencies.some(({ channels }) => channels.includes(notification.channel));
    if (!topic || !isGoverned) return undefined;
    // What has begun to go by itself finishes so. And a digest would drop the attachments.
    const hasBegun = Boolean(notification.device) || mayHaveGone(notification);
    if (hasBegun || content.attachments) return undefined;

    const chosen = frequencyOf(topic.name, frequencies, facts);
    const inputs = { frequency: chosen?.name };
    const collects = chosen?.channels.includes(notification.channel);
    return collects ? skip('digested', inputs, chosen?.name) : pass(inputs);
  },

  // The digest rule explains `digested`.
  explain: {},
  explainPass: (inputs) =>
    inputs.frequency ? `their frequency is ${inputs.frequency}` : undefined,
});
