// Skips what has no address, device or inbox to go to.

import type { ChannelSpec } from '../../../channels/channel.ts';
import { channelSpec, usesPhone } from '../../../channels/specs.ts';
import { hasDigestElsewhere } from '../digest-elsewhere.ts';
import { defineRule, skip } from '../rule.ts';

export const reachable = defineRule({
  check(facts) {
    if (facts.isReachable || hasDigestElsewhere(facts)) return undefined;
    const hasUnreadablePhone = usesPhone(facts.notification.channel) && facts.content.user.phone;
    return skip('no_address', undefined, hasUnreadablePhone ? 'unreadable_phone' : undefined);
  },

  explain: {
    no_address({ detail, evidence }) {
      if (detail === 'unreadable_phone') return 'their phone number could not be read';
      return LACKING[channelSpec(evidence.channel).reaches];
    },
  },
});

const LACKING: Record<ChannelSpec['reaches'], string> = {
  email: 'neither the event nor their profile has an email address',
  phone: 'neither the event nor their profile has a phone number',
  user: 'an inbox needs a user_id, and the event gave none',
  devices: 'they have no device registered',
  endpoints: 'they have no endpoint registered',
};
