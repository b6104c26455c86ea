// A user's phones, browsers and endpoints. The provider that a device's `kind` names sends to it.

import type * as v from 'valibot';
import { hash } from '../../base/hash.ts';
import type { DeviceSpec } from '../../channels/provider.ts';
import type { Channel, ListedProvider } from '../../channels/specs.ts';
import { PROVIDERS, providerSpec, usesEndpoints } from '../../channels/specs.ts';

/** What `POST /v1/users/{id}/devices` takes. */
export type NewDevice = v.InferInput<DeviceSchema>;

type DeviceSchema = Extract<ListedProvider, { device: object }>['device']['schema'];

export const DEVICE_SCHEMAS = PROVIDERS.flatMap(
  ({ device }) => device?.schema ?? [],
) as DeviceSchema[];

/** It also has the fields that its kind was registered with. */
export interface Device {
  kind: NewDevice['kind'];
  /** The hash of its address. */
  id: string;
  /** When it was last registered. */
  at: number;
  /** The provider's word for why nothing more may be sent to it. */
  blocked?: string;
  /** What a webhook's calls are signed with. */
  secret?: string;
}

/** For one user, on one channel. */
export const MOST_DEVICES = 10;

type AnyDevice = Device | NewDevice;

const specOf = ({ kind }: AnyDevice): DeviceSpec => providerSpec(kind).device as DeviceSpec;

export const channelOfDevice = ({ kind }: AnyDevice): Channel => providerSpec(kind).channel;

/** Its token or URL. Whoever has that can send to it. */
const addressOf = (device: AnyDevice): string => Reflect.get(device, specOf(device).address);

export const deviceIdOf = (device: NewDevice): string => hash(addressOf(device));

/** The one part of its address that may be shown. */
export function hostOf(device: Device): string | undefined {
  return specOf(device).address === 'token' ? undefined : new URL(addressOf(device)).host;
}

/** The user's list with `given` in it, newest first. It is unchanged if there is no room. */
export function withDevice(devices: Device[], given: NewDevice, now: number): Device[] {
  const id = deviceIdOf(given);
  const old = devices.find((device) => device.id === id);
  const fields = specOf(given).toStored?.(given as never, old as never) ?? given;
  const added: Device = { ...fields, kind: given.kind, id, at: now };

  const channel = channelOfDevice(given);
  const others = devices.filter((device) => device !== old);
  const onChannel = others.filter((device) => channelOfDevice(device) === channel);
  if (usesEndpoints(channel)) {
    // An endpoint that is registered again has been mended, so it is no longer blocked.
    return onChannel.length < MOST_DEVICES ? [added, ...others] : devices;
  }

  // The blocked devices make room first, and then the oldest.
  const working = onChannel.filter(({ blocked }) => !blocked);
  const dead = onChannel.filter(({ blocked }) => blocked);
  const kept = [...working, ...dead].slice(0, MOST_DEVICES - 1);
  const elsewhere = others.filter((device) => channelOfDevice(device) !== channel);
  // An app registers its token at every start, so a dead one stays blocked.
  return [{ ...added, blocked: old?.blocked }, ...kept, ...elsewhere];
}
