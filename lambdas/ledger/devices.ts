import { passingFault } from '../../base/fault.ts';
import { usesEndpoints } from '../../channels/specs.ts';
import type { Device, NewDevice } from '../../core/people/device.ts';
import { channelOfDevice, deviceIdOf, withDevice } from '../../core/people/device.ts';
import { type Key, keys, owners } from './keys.ts';
import type { Companion, Row, Table } from './table.ts';

export type DevicesRow = Key & { devices: Device[] };
/** Says which user last registered a push device. */
type HolderRow = Key & { owner: string };

const MOST_TRIES = 10;

/** A user's push devices and webhook endpoints, newest first, in one row. */
export class Devices {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  async list(userId: string): Promise<Device[]> {
    const row = await this.#rowOf(owners.user(userId));
    return row?.devices ?? [];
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

  /**
   * A phone or browser has one user at a time. So it joins this user's list and leaves the last
   * one's in one transaction. If two users register it at once, both must replace its holder row,
   * so one fails and tries again.
   */
  async #takeOver(
    userId: string,
    deviceId: string,
    add: (devices: Device[]) => Device[],
  ): Promise<Device[]> {
    const owner = owners.user(userId);
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const holder = await this.#table.get<HolderRow & Row>(keys.holder(deviceId));
      const own = await this.#rowOf(owner);
      const isAnothers = holder !== undefined && holder.owner !== owner;
      const former = isAnothers ? await this.#rowOf(holder.owner) : undefined;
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
      const next: DevicesRow = { ...keys.devices(owner), devices };
      const { written } = await this.#table.swap(own, next, companions);
      if (written) return devices;
    }
    throw passingFault('RowTooContended');
  }

  /** For an erasure: forgets that this user has had their devices. */
  async release(owner: string): Promise<void> {
    const devices = (await this.#rowOf(owner))?.devices ?? [];
    const holders = await this.#table.getAll<HolderRow & Row>(
      devices.map(({ id }) => keys.holder(id)),
    );
    // The list goes first. If a holder row went first, another user could register that device
    // without taking it from this list, and it would be in two.
    await this.#table.delete(keys.devices(owner));
    for (const holder of holders) {
      if (holder.owner === owner) await this.#table.deleteIfUnchanged(holder);
    }
  }

  #rowOf(owner: string): Promise<(DevicesRow & Row) | undefined> {
    return this.#table.get(keys.devices(owner));
  }
}
