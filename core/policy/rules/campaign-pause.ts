// What belongs to a paused campaign waits until that is resumed.
import { counted } from '../../../base/words.ts';
import { defer, defineRule } from '../rule.ts';

const REACTIONS: Record<string, string> = {
  unsubscribe_rate: 'unsubscribe',
  bounce_rate: 'bounce',
  complaint_rate: 'complaint',
};

export const campaignPause = defineRule({
  check({ campaign, notification, now }) {
    if (campaign?.status !== 'paused') return undefined;
    // Only a person may stop security mail.
    if (notification.class === 'security' && campaign.reason !== 'operator') return undefined;
    // This wait has no end of its own. Sweep wakes the notification when the campaign changes.
    return defer('campaign_paused', now, campaign.inputs, campaign.reason);
  },

  explain: {
    campaign_paused({ detail, inputs, evidence: { campaign } }) {
      if (detail === 'operator') return `an operator paused the campaign ${campaign}`;
      const reactions = counted(inputs.seen, REACTIONS[detail] ?? detail);
      return `the campaign ${campaign} paused itself after ${reactions} in ${inputs.sent} sent`;
    },
  },
});
