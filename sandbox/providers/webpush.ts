// A push service, after RFC 8030, 8291 and 8292. Where Apple's is stricter, so is this, and the reasons are in Apple's words.
import { createECDH, createPublicKey } from 'node:crypto';
import { type HttpReply, type HttpRequest, jsonReply } from '../aws/protocol.ts';
import { claimsOf } from './jwt.ts';
import type { Host, StandIn } from './stand-in.ts';

const DAY = 86_400;
/** A salt, a record size, a key's length and the key. */
const HEADER_BYTES = 16 + 4 + 1 + 65;

const failure = (status: number, reason: string, headers = {}): HttpReply =>
  jsonReply(status, { reason }, headers);

function vapidFault(url: URL, authorization: string, host: Host): string | undefined {
  const [, jwt, k] = /^vapid t=([^,\s]+), ?k=([\w-]+)$/.exec(authorization) ?? [];
  if (!jwt || !k) return 'BadAuthorizationHeader';
  if (k !== JSON.parse(host.secret).publicKey) return 'VapidPkHashMismatch';
  const point = Buffer.from(k, 'base64url');
  const [x, y] = [point.toString('base64url', 1, 33), point.toString('base64url', 33)];
  const { aud, exp, sub } =
    claimsOf(
      jwt,
      'ES256',
      createPublicKey({ format: 'jwk', key: { kty: 'EC', crv: 'P-256', x, y } }),
    ) ?? {};
  const left = exp - host.now / 1000;
  return aud === url.origin && left > 0 && left <= DAY && /^(mailto:|https:\/\/)./.test(sub)
    ? undefined
    : 'BadJwtToken';
}

function messageFault({ method, headers, body }: HttpRequest): [number, string] | undefined {
  if (method !== 'POST') return [405, 'MethodNotAllowed'];
  if (!/^[1-9]\d*$/.test(headers.ttl ?? '')) return [400, 'BadTtl'];
  if (!/^(very-low|low|normal|high)$/.test(headers.urgency ?? 'normal')) return [400, 'BadUrgency'];
  if (headers.topic !== undefined && !/^[\w-]{1,32}$/.test(headers.topic))
    return [400, 'BadWebPushTopic'];
  if (body.length > 4096) return [413, 'PayloadTooLarge'];
  const oneRecord =
    body.length > HEADER_BYTES + 16 &&
    body[20] === 65 &&
    body.readUInt32BE(16) >= body.length - HEADER_BYTES;
  return headers['content-encoding'] === 'aes128gcm' && oneRecord
    ? undefined
    : [400, 'BadWebPushRequest'];
}

export const webpush: StandIn = {
  serves: ({ host, pathname }) =>
    host === 'fcm.googleapis.com'
      ? !pathname.startsWith('/v1/')
      : ['.push.services.mozilla.com', '.push.apple.com', '.notify.windows.com'].some((ending) =>
          host.endsWith(ending),
        ),

  answer(url, request, host) {
    const { authorization = '', ...headers } = request.headers;
    const denied = vapidFault(url, authorization, host);
    const [status, reason] = denied
      ? [authorization ? 403 : 401, denied]
      : (messageFault(request) ?? []);
    if (status && reason) return host.refuse(reason, failure(status, reason));
    if (url.href.includes('gone')) return failure(410, 'Unregistered');
    const id = host.random.uuid();
    host.accept({
      channel: 'push',
      to: url.href,
      headers: headers as Record<string, string>,
      tags: {},
      data: { encrypted: request.body.toString('base64') },
      message_id: id,
    });
    return {
      status: 201,
      headers: { location: `${url.origin}/m/${id}`, ttl: `${headers.ttl}` },
      body: '',
    };
  },

  faults: {
    throttle: failure(429, 'TooManyRequests', { 'retry-after': '10' }),
    paused: failure(403, 'BadJwtToken'),
    reject: failure(413, 'PayloadTooLarge'),
  },

  options: (domain) => ({ subject: `mailto:push@${domain}` }),

  newSecret(random) {
    const [pair, privateKey] = [createECDH('prime256v1'), random.bytes(32)];
    pair.setPrivateKey(privateKey);
    return JSON.stringify({
      publicKey: pair.getPublicKey('base64url'),
      privateKey: privateKey.toString('base64url'),
    });
  },
};
