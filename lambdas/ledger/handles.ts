// A link or a token must lead back to a person without holding their id or address.

import type { Notification } from '../../core/notification/model.ts';
import type { List } from '../../core/people/list.ts';
import { campaignKeyOf, listKey, owners } from './keys.ts';

/** Stands for a user, an address, a campaign, a list or a fan-out. Only the ledger knows which. */
export type Handle = string;

export const handleOfUser = (userId: string): Handle => owners.user(userId);

export const isUserHandle = (handle: Handle): boolean => owners.isUser(handle);

export const handleOfCampaignOf = (notification: Notification): Handle | undefined =>
  campaignKeyOf(notification);

export const handleOfList = (list: List): Handle => listKey(list);

/** The user's, if it has one, and then the address's. */
export function handlesOfRecipient({ userId, addressHash }: Notification): Handle[] {
  const handles: Handle[] = [];
  if (userId) handles.push(owners.user(userId));
  if (addressHash) handles.push(owners.address(addressHash));
  return handles;
}
