import { invalid } from '../../base/problem.ts';
import { iso } from '../../base/time.ts';
import type { Page, Device as Shown } from '../../core/api/replies.ts';
import { DeviceBody } from '../../core/api/requests.ts';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import type { Device } from '../../core/people/device.ts';
import { hostOf, MOST_DEVICES } from '../../core/people/device.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { conflict, json, notFound, type Reply, type Request, refuse } from '../runtime/http.ts';
import { readBody } from './body.ts';

/** A token or a push endpoint lets its holder send, and a webhook's path may hold a key, so only a host is shown. */
export const showDevice = (device: Device): Shown => ({
  device_id: device.id,
  kind: device.kind,
  host: hostOf(device) ?? null,
  registered_at: iso(device.at),
  blocked: device.blocked ?? null,
});

export async function listDevices(ledger: Ledger, userId: string): Promise<Reply> {
  return json(200, {
    items: (await ledger.devices.list(userId)).map(showDevice),
    next_cursor: null,
  } satisfies Page<Shown>);
}

export async function addDevice(
  ledger: Ledger,
  catalog: CompiledCatalog,
  userId: string,
  request: Request,
): Promise<Reply> {
  const body = readBody(DeviceBody, request);
  if (body.problem) return refuse(body.problem);
  const given = body.value;
  if (!catalog.providers?.includes(given.kind))
    return refuse(
      invalid(
        'kind',
        `is ${given.kind}, and the stack sends nothing that way. It needs a type with that channel, and for push that provider`,
      ),
    );

  const device = await ledger.devices.register(userId, given);
  if (!device) return conflict(`A user may have ${MOST_DEVICES} webhooks. Remove one first`);
  return json(200, { ...showDevice(device), secret: device.secret } satisfies Shown);
}

export async function removeDevice(
  ledger: Ledger,
  userId: string,
  deviceId: string,
): Promise<Reply> {
  if (!/^[0-9a-f]{32}$/.test(deviceId))
    return notFound('device, nor a user whose id is this whole path');
  await ledger.devices.change(userId, (devices) => devices.filter(({ id }) => id !== deviceId));
  return { statusCode: 204 };
}
