import { parsePhone } from '../../base/phone.ts';
import type { Channel } from '../../channels/specs.ts';
import { channelSpec, usesPhone } from '../../channels/specs.ts';
import type { Content, DigestItem } from '../notification/model.ts';
import { type PreferenceSet, settingOf } from './preferences.ts';
import type { Profile, User } from './user.ts';

/**
 * What templates see as `user`. The event's fields beat the profile's, and a time zone that the
 * user chose beats both.
 */
export function recipientOf(
  inline: User | undefined,
  profile: Profile,
  preferences: PreferenceSet,
  defaultZone: string,
): User & { time_zone: string } {
  const user = { ...profile, ...inline };
  return {
    ...user,
    time_zone: settingOf(preferences, 'timeZone') ?? user.time_zone ?? defaultZone,
  };
}

/**
 * A digest takes its recipient from its newest item. All its items are for one address, but some
 * may have had it from the profile, which can change. So an item that names the address is heeded.
 */
export function digestContent(items: DigestItem[], channel: Channel): Content | undefined {
  const [newest] = items;
  const field = usesPhone(channel) ? 'phone' : 'email';
  const address = items.find(({ user }) => user[field])?.user[field];
  if (!newest || !address) return newest;
  return { ...newest, user: { ...newest.user, [field]: address } };
}

/** The email address or phone number to write to. Other channels have none. */
export function addressOn(channel: Channel, user: User, country?: string): string | undefined {
  const { reaches } = channelSpec(channel);
  if (reaches === 'phone') return user.phone && parsePhone(user.phone, country);
  return reaches === 'email' ? user.email : undefined;
}
