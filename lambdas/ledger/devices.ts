import { passingFault } from '../../base/fault.ts';
import { usesEndpoints } from '../../channels/specs.ts';
import type { Device, NewDevice } from '../../core/people/device.ts';
import { channelOfDevice, deviceIdOf, withDevice } from '../../core/people/device.ts';
import { type Key, keys, owners } from './keys.ts';
import type { Companion, Row, Table } from './table.ts';

export type DevicesRow = Key & { devices: Device[] };
type HolderRow = Key & { owner: string };

const TRIES = 10;

/** A user's push devices and webhook endpoints, newest first, in one row. */
export class Devices {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  async list(userId: string): Promise<Device[]> {
    return (await this.#rowOf(owners.user(userId)))?.devices ?? [];
  }

  /** Gives the device as it is stored, or nothing if the user has too many already. */
  async register(userId: string, given: NewDevice): Promise<Device | undefined> {
    const id = deviceIdOf(given);
    const add = (devices: Device[]): Device[] => withDevice(devices, given, Date.now());
    const devices = usesEndpoints(channelOfDevice(given))
      ? await this.#change(userId, add)
      : await this.#takeOver(userId, id, add);
    return devices.find((device) => device.id === id);
  }

  async remove(userId: string, deviceId: string): Promise<void> {
    await this.#change(userId, (devices) => devices.filter(({ id }) => id !== deviceId));
  }

  async block(userId: string, deviceId: string, why: string): Promise<void> {
    await this.#change(userId, (devices) =>
      devices.map((device) => (device.id === deviceId ? { ...device, blocked: why } : device)),
    );
  }

  async #change(userId: string, change: (devices: Device[]) => Device[]): Promise<Device[]> {
    const owner = owners.user(userId);
    const row = await this.#table.edit<DevicesRow>(await this.#rowOf(owner), (old) => {
      const before = old?.devices ?? [];
      const devices = change(before);
      const isUnchanged = JSON.stringify(devices) === JSON.stringify(before);
      return isUnchanged ? undefined : { ...keys.devices(owner), devices };
    });
    return row?.devices ?? [];
  }

  /** A phone or browser has one user at a time, so it joins this one's list and leaves the last one's in one transaction. */
  async #takeOver(
    userId: string,
    deviceId: string,
    add: (devices: Device[]) => Device[],
  ): Promise<Device[]> {
    const owner = owners.user(userId);
    for (let tries = 0; tries < TRIES; tries++) {
      const holder = await this.#table.get<HolderRow & Row>(keys.holder(deviceId));
      const own = await this.#rowOf(owner);
      const former = holder && holder.owner !== owner ? await this.#rowOf(holder.owner) : undefined;
      const holding: HolderRow = { ...keys.holder(deviceId), owner };
      const companions: Companion[] = [{ replaces: holder ?? null, row: holding }];
      if (former) {
        const without: DevicesRow = {
          ...former,
          devices: former.devices.filter(({ id }) => id !== deviceId),
        };
        companions.push({ replaces: former, row: without });
      }
      const devices = add(own?.devices ?? []);
      if ((await this.#table.swap(own, { ...keys.devices(owner), devices }, companions)).written)
        return devices;
    }
    throw passingFault('RowTooContended');
  }

  /** For an erasure: forgets that this user has had their devices. */
  async release(owner: string): Promise<void> {
    const devices = (await this.#rowOf(owner))?.devices ?? [];
    const holders = await this.#table.getAll<HolderRow & Row>(
      devices.map(({ id }) => keys.holder(id)),
    );
    // The list goes first. A device with no holder could be registered again and be in two lists.
    await this.#table.delete(keys.devices(owner));
    for (const holder of holders)
      if (holder.owner === owner) await this.#table.deleteIfUnchanged(holder);
  }

  #rowOf(owner: string): Promise<(DevicesRow & Row) | undefined> {
    return this.#table.get(keys.devices(owner));
  }
}
