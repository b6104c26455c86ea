import { parsePhone } from '../../base/phone.ts';
import { type Channel, usesPhone } from '../notification/model.ts';
import type { User } from './user.ts';

/** A channel that goes to a device, or to the inbox, has none. */
export function addressOn(
  channel: Channel,
  { email, phone }: User,
  country?: string,
): string | undefined {
  if (usesPhone(channel)) return phone && parsePhone(phone, country);
  return channel === 'email' ? email : undefined;
}
