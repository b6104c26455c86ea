// Whether someone gets a topic, and how often: by their own choice, or else by their tenant's
// default, or else by the catalog's.

import type { Channel } from '../../channels/specs.ts';
import type { Frequency, Topic, Type } from '../catalog/compiled.ts';
import { namesOf } from '../catalog/compiled.ts';
import type { MadeChoice, PreferenceSet } from './preferences.ts';
import { EVERY_TOPIC, latestChoice, sameSubject } from './preferences.ts';
import type { Tenant } from './tenant.ts';

/** All that has been chosen for one recipient. */
export interface Chosen {
  preferences: PreferenceSet;
  tenant?: Tenant;
}

interface Subscription {
  on: boolean;
  /** Why, as the evidence states it. */
  basis: string;
  /** Absent if a default holds. */
  choice?: ReturnType<typeof latestChoice>;
}

type TopicDefault = Pick<Topic, 'name' | 'subscribedByDefault' | 'isMarketing'>;

/** The topic as it applies to one type. A topic may have marketing and other mail. */
export const topicOfType = ({ topic, class: klass }: Type): TopicDefault | undefined =>
  topic && { ...topic, isMarketing: klass === 'marketing' };

export function subscriptionTo(
  topic: TopicDefault,
  channel: Channel,
  chosen: Chosen,
): Subscription {
  const aboutChannel = latestChoice(chosen.preferences, EVERY_TOPIC, channel);
  if (aboutChannel?.on === false) {
    return { on: false, basis: `channel_off:${channel}`, choice: aboutChannel };
  }
  return topicSwitch(topic, channel, chosen);
}

/** The same, leaving aside whether the whole channel is off. */
export function topicSwitch(
  topic: TopicDefault,
  channel: Channel,
  { preferences, tenant }: Chosen,
): Subscription {
  const because = (ground: string, on: boolean): Subscription => ({
    on,
    basis: `${ground}${on ? 'subscribed' : 'unsubscribed'}:${topic.name}`,
  });
  const choice = latestChoice(preferences, topic.name, channel);
  if (choice) return { ...because('', choice.on), choice };

  const ofTenant = tenant?.choices?.find((one) => sameSubject(one, { topic: topic.name, channel }));
  // Consent to marketing is the person's to give, and not their administrator's.
  const wouldOptIn = ofTenant?.on && topic.isMarketing;
  if (ofTenant && !wouldOptIn) return because('tenant_', ofTenant.on);
  return because('default_', topic.subscribedByDefault);
}

/** Whether the user chose this themselves, and not only someone at their address. */
export function isOwnChoice({ topic, channel, on }: MadeChoice, set: PreferenceSet): boolean {
  const own = set.filter((preferences) => !preferences?.atAddress);
  return latestChoice(own, topic, channel)?.on === on;
}

/** One of `offered`, whose first is the default. A choice no longer offered is passed over. */
export function frequencyOf<Offered extends Frequency>(
  topic: string,
  offered: Offered[],
  { preferences, tenant }: Chosen,
): Offered | undefined {
  for (const chooser of [...preferences, tenant]) {
    const name = chooser?.frequencies?.[topic];
    const found = offered.find((one) => name !== undefined && namesOf(one).includes(name));
    if (found) return found;
  }
  return offered[0];
}
