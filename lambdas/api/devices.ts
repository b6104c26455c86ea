import { randomBytes } from 'node:crypto';
import { hash } from '../../base/hash.ts';
import { invalid } from '../../base/problem.ts';
import { iso } from '../../base/time.ts';
import type { Page, Device as Shown } from '../../core/api/replies.ts';
import { DeviceBody } from '../../core/api/requests.ts';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import type { Device, Target } from '../../core/people/device.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { conflict, json, notFound, type Reply, type Request, refuse } from '../runtime/http.ts';
import { readBody } from './body.ts';

/** For push, and again for webhooks. */
const MOST_DEVICES = 10;

const addressOf = (target: Target): string =>
  'token' in target ? target.token : 'endpoint' in target ? target.endpoint : target.url;

/** A token or a push endpoint lets its holder send, and a webhook's path may hold a key, so only a host is shown. */
export const showDevice = (device: Device): Shown => ({
  device_id: device.id,
  kind: device.kind,
  host: device.kind === 'fcm' ? null : new URL(addressOf(device)).host,
  registered_at: iso(device.at),
  blocked: device.blocked ?? null,
});

export async function listDevices(ledger: Ledger, userId: string): Promise<Reply> {
  return json(200, {
    items: (await ledger.devices.list(userId)).map(showDevice),
    next_cursor: null,
  } satisfies Page<Shown>);
}

/** Apps register at every start, so a dead token stays blocked. A webhook that is registered again has been mended. */
function withDevice(devices: Device[], added: Device, keepsSecret: boolean): Device[] {
  const old = devices.find(({ id }) => id === added.id);
  const others = devices.filter((device) => device !== old);
  const [hooks, phones] = [
    others.filter(({ kind }) => kind === 'webhook'),
    others.filter(({ kind }) => kind !== 'webhook'),
  ];
  if (added.kind === 'webhook') {
    const secret = keepsSecret && old?.kind === 'webhook' ? old.secret : added.secret;
    return hooks.length < MOST_DEVICES ? [{ ...added, secret }, ...others] : devices;
  }
  const kept = phones
    .toSorted((a, b) => Number(Boolean(a.blocked)) - Number(Boolean(b.blocked)))
    .slice(0, MOST_DEVICES - 1);
  return [{ ...added, blocked: old?.blocked }, ...kept, ...hooks];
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

  const target: Target =
    given.kind === 'webhook'
      ? { ...given, secret: given.secret ?? `whsec_${randomBytes(32).toString('base64')}` }
      : given.kind === 'webpush'
        ? { kind: given.kind, endpoint: given.endpoint, keys: given.keys }
        : given;
  const id = hash(addressOf(target));
  const add = (old: Device[]): Device[] =>
    withDevice(old, { ...target, id, at: Date.now() }, !('secret' in given && given.secret));
  const devices = await (target.kind === 'webhook'
    ? ledger.devices.change(userId, add)
    : ledger.devices.takeOver(userId, id, add));
  const device = devices.find((one) => one.id === id);
  if (!device) return conflict(`A user may have ${MOST_DEVICES} webhooks. Remove one first`);
  return json(200, {
    ...showDevice(device),
    secret: device.kind === 'webhook' ? device.secret : undefined,
  } satisfies Shown);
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
