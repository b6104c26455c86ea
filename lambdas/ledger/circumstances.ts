import { addressHash } from '../../base/address.ts';
import { providerSpec, usesDevices } from '../../channels/specs.ts';
import { namesOf, type Type } from '../../core/catalog/compiled.ts';
import type { Notification } from '../../core/notification/model.ts';
import { bindingAt, type Preferences } from '../../core/people/preferences.ts';
import { addressOn } from '../../core/people/recipient.ts';
import type { Suppression } from '../../core/people/suppression.ts';
import type { Profile, User } from '../../core/people/user.ts';
import type { Campaign } from '../../core/policy/campaign.ts';
import type { Circumstances } from '../../core/policy/facts.ts';
import { poolOf } from '../../core/policy/slots.ts';
import type { CancelRow, NewestRow } from './cancellations.ts';
import type { DevicesRow } from './devices.ts';
import type { ErasureRow } from './erasure.ts';
import { campaignKey, type Key, keys, ownerOf, owners } from './keys.ts';
import { toProfile } from './profiles.ts';
import { loopsIn, type SlotsRow } from './slots.ts';
import type { Row, Table } from './table.ts';

export interface Reading {
  circumstances: Circumstances;
  profile: Profile;
  address?: string;
  /** As read, so that a claim can be made on condition that it has not changed. */
  slots?: SlotsRow & Row;
}

/** Reads all that the rules need, consistently: in one call, or two if the address comes from the profile. */
export async function readCircumstances(
  table: Table,
  notification: Notification,
  type: Type | undefined,
  inline: User,
  country?: string,
): Promise<Reading> {
  const rows: Row[] = [];
  const read = async (wanted: (Key | undefined | '')[]): Promise<void> => {
    rows.push(...(await table.getAll(wanted.filter((key): key is Key => Boolean(key)))));
  };
  const find = <T>(key: Key | undefined | ''): (T & Row) | undefined =>
    key ? (rows.find(({ pk, sk }) => pk === key.pk && sk === key.sk) as T & Row) : undefined;

  const { userId, cancelKey, campaign, channel } = notification;
  const owner = ownerOf(notification);
  const names = type ? namesOf(type) : [notification.type];
  const newestKeys =
    cancelKey && owner ? names.map((name) => keys.newest(owner, name, cancelKey)) : [];
  const byUser = {
    profile: userId && keys.profile(owners.user(userId)),
    erasure: owner && keys.erasure(owner),
    preferences: userId && keys.preferences(owners.user(userId)),
    devices: userId && usesDevices(channel) ? keys.devices(owners.user(userId)) : undefined,
    slots: owner && type && keys.slots(owner, channel, poolOf(type)),
    cancel: cancelKey && keys.cancel(cancelKey),
    campaign: campaign && keys.campaign(campaignKey(campaign)),
  };
  const byAddress = (
    address: string | undefined,
  ): { suppression?: Key; addressPreferences?: Key } =>
    address
      ? {
          suppression: keys.suppression(addressHash(address)),
          addressPreferences: keys.preferences(owners.address(addressHash(address))),
        }
      : {};

  const given = addressOn(channel, inline, country);
  await read([...Object.values({ ...byUser, ...byAddress(given) }), ...newestKeys]);
  const profile = toProfile(find(byUser.profile) ?? {});
  const address = given ?? addressOn(channel, profile, country);
  const { suppression, addressPreferences } = byAddress(address);
  if (!given) await read([suppression, addressPreferences]);

  const cancel = find<CancelRow>(byUser.cancel);
  const slots = find<SlotsRow>(byUser.slots);
  const times = (cancel?.marks ?? [])
    .filter((mark) => mark.type === undefined || names.includes(mark.type))
    .map(({ at }) => at);
  const [newest] = newestKeys
    .flatMap((key) => find<NewestRow>(key)?.newest ?? [])
    .sort((a, b) => b.happenedAt - a.happenedAt);
  return {
    profile,
    address,
    slots,
    circumstances: {
      erasedAt: find<ErasureRow>(byUser.erasure)?.erasedAt,
      cancelledAt: times.length > 0 ? Math.max(...times) : undefined,
      newest,
      campaign: find<Campaign>(byUser.campaign),
      suppression: find<Suppression>(suppression),
      preferences: [
        find<Preferences>(byUser.preferences),
        bindingAt(find<Preferences>(addressPreferences), userId !== undefined),
      ],
      slots: slots?.slots ?? [],
      loops: loopsIn(slots),
      devices:
        find<DevicesRow>(byUser.devices)?.devices.filter(
          ({ kind }) => providerSpec(kind).channel === channel,
        ) ?? [],
    },
  };
}
