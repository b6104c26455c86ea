// Keeps to the stack's `allowRecipients`, and to the countries whose phones it may reach.

import { countryOf } from '../../../base/phone.ts';
import { channelSpec, usesPhone } from '../../../channels/specs.ts';
import { isOutcomeCall } from '../../notification/lanes.ts';
import type { Notification } from '../../notification/model.ts';
import { isAllowed, USER_PREFIX } from '../../people/allowed.ts';
import { defineRule, skip } from '../rule.ts';

export const allowedRecipients = defineRule({
  check({ notification, to, allowRecipients, smsCountries = [] }) {
    if (!to || isOutcomeCall(notification)) return undefined;
    if (allowRecipients && !isListed(allowRecipients, notification, to)) return skip('not_allowed');
    if (!usesPhone(notification.channel)) return undefined;

    const country = countryOf(to) ?? 'unknown';
    const countries = channelSpec(notification.channel).countries ?? smsCountries;
    return countries.includes(country) ? undefined : skip('not_allowed', { country }, 'country');
  },

  explain: {
    not_allowed({ detail, inputs }) {
      if (detail !== 'country') return "they are not in this stack's allowRecipients";
      return `the number's country, ${inputs.country}, is not one that this stack may send to`;
    },
  },
});

/** A channel with no address goes by the user's id. */
function isListed(allowed: string[], { address, userId }: Notification, to: string): boolean {
  return address ? isAllowed(allowed, to) : allowed.includes(USER_PREFIX + userId);
}
