import { invalid } from '../../base/problem.ts';
import { iso } from '../../base/time.ts';
import type { Device as ShownDevice } from '../../core/api/replies.ts';
import type { Device } from '../../core/people/device.ts';
import { channelOfDevice, hostOf, MOST_DEVICES } from '../../core/people/device.ts';
import { conflict, notFound, Refusal } from '../runtime/http.ts';
import type { ApiAnswer } from './answer.ts';
import { erase } from './erase.ts';
import { onePage } from './paging.ts';

/**
 * Only a host is shown, since a token or a push endpoint lets its holder send, and a URL may hold a
 * key.
 */
export const showDevice = (device: Device): ShownDevice => ({
  device_id: device.id,
  kind: device.kind,
  host: hostOf(device) ?? null,
  registered_at: iso(device.at),
  blocked: device.blocked ?? null,
});

export const listDevices: ApiAnswer<'listDevices'> = async ({ ledger }, { params }) => {
  const devices = await ledger.devices.list(params.id);
  return onePage(devices.map(showDevice));
};

export const addDevice: ApiAnswer<'addDevice'> = async ({ ledger, catalog }, { params, body }) => {
  if (!catalog.providers?.includes(body.kind)) {
    const cause =
      `is ${body.kind}, and the stack sends nothing that way. ` +
      'It needs a type with that channel, and for push that provider';
    return new Refusal(invalid('kind', cause));
  }
  const device = await ledger.devices.register(params.id, body);
  if (!device) {
    const channel = channelOfDevice(body);
    return conflict(`A user may have ${MOST_DEVICES} ${channel} URLs. Remove one first`);
  }
  return { ...showDevice(device), secret: device.secret };
};

export const removeDevice: ApiAnswer<'removeDevice'> = async ({ ledger }, { params }) => {
  // A path such as `org/devices/7` may be a user's id. It is, if the ledger knows such a user.
  const wholePath = `${params.id}/devices/${params.device_id}`;
  if (await ledger.erasure.hasAnythingOf(wholePath)) return erase(ledger, wholePath);

  const isDeviceId = /^[0-9a-f]{32}$/.test(params.device_id);
  if (!isDeviceId) return notFound('device, nor a user whose id is this whole path');
  await ledger.devices.remove(params.id, params.device_id);
  return undefined;
};
