// FCM's HTTP v1 API, and the part of Google's OAuth server that serves service accounts.
import { createPublicKey } from 'node:crypto';
import * as v from 'valibot';
import { SECOND } from '../../base/time.ts';
import { type HttpReply, type HttpRequest, jsonReply } from '../aws/protocol.ts';
import { rsaKeys } from '../rsa-keys.ts';
import type { Json } from '../template.ts';
import { claimsOf } from './jwt.ts';
import type { Host, StandIn } from './stand-in.ts';

const TOKEN_URL = 'https://oauth2.googleapis.com/token';
const SCOPES = ['firebase.messaging', 'cloud-platform'].map(
  (name) => `https://www.googleapis.com/auth/${name}`,
);

const TOKEN_LIFE_SECONDS = 3599;
const LONGEST_ASSERTION_SECONDS = 3600;
const LONGEST_TTL_SECONDS = 28 * 86_400;

const text = v.optional(v.string());
const matching = (pattern: RegExp): v.GenericSchema<string | undefined> =>
  v.optional(v.pipe(v.string(), v.regex(pattern)));
const part = <Entries extends v.ObjectEntries>(
  entries: Entries,
): v.OptionalSchema<v.StrictObjectSchema<Entries, undefined>, undefined> =>
  v.optional(v.strictObject(entries));

const isTtl = (ttl: string): boolean =>
  /^\d+(\.\d{1,9})?s$/.test(ttl) && Number.parseFloat(ttl) <= LONGEST_TTL_SECONDS;

/** FCM keeps some names for itself. */
const DataKey = v.pipe(v.string(), v.regex(/^(?!from$|message_type$|google|gcm)/));

const Send = v.pipe(
  v.string(),
  v.parseJson(),
  v.strictObject({
    message: v.strictObject({
      token: v.pipe(v.string(), v.nonEmpty()),
      notification: part({ title: text, body: text, image: text }),
      data: v.optional(v.record(DataKey, v.string())),
      android: part({
        collapse_key: text,
        priority: matching(/^(normal|high)$/i),
        ttl: v.optional(v.pipe(v.string(), v.check(isTtl))),
        notification: part({ tag: text }),
      }),
      apns: part({
        headers: part({
          'apns-collapse-id': matching(/^.{1,64}$/),
          'apns-expiration': matching(/^\d+$/),
          'apns-priority': matching(/^(1|5|10)$/),
        }),
      }),
      webpush: part({
        headers: part({
          Topic: matching(/^[\w-]{1,32}$/),
          TTL: matching(/^\d+$/),
          Urgency: matching(/^(very-low|low|normal|high)$/),
        }),
        fcm_options: part({ link: matching(/^https:\/\//) }),
      }),
    }),
  }),
);

const fcmError = (errorCode: string): object => ({
  '@type': 'type.googleapis.com/google.firebase.fcm.v1.FcmError',
  errorCode,
});

const failure = (code: number, status: string, message: string, ...details: object[]): HttpReply =>
  jsonReply(code, { error: { code, message, status, details } });

function badField(field: string): HttpReply {
  const message = 'Request contains an invalid argument.';
  const badRequest = {
    '@type': 'type.googleapis.com/google.rpc.BadRequest',
    fieldViolations: [{ field }],
  };
  return failure(400, 'INVALID_ARGUMENT', message, fcmError('INVALID_ARGUMENT'), badRequest);
}

const DENIED = failure(
  403,
  'PERMISSION_DENIED',
  "Permission 'cloudmessaging.messages.create' denied.",
);

/** `now` is in seconds, as a JWT's times are. */
function isValidAssertion({ iss, aud, iat, exp }: Json, account: Json, now: number): boolean {
  const isCurrent = iat <= now && now < exp;
  const isShortLived = exp - iat <= LONGEST_ASSERTION_SECONDS;
  return iss === account.client_email && aud === TOKEN_URL && isCurrent && isShortLived;
}

function grantToken({ headers, body }: HttpRequest, host: Host): HttpReply {
  const refuse = (why: string, error: string): HttpReply =>
    host.refuse(why, jsonReply(400, { error }));
  const account = JSON.parse(host.secret);
  const isForm = headers['content-type']?.startsWith('application/x-www-form-urlencoded');
  const form = new URLSearchParams(isForm ? `${body}` : '');
  if (form.get('grant_type') !== 'urn:ietf:params:oauth:grant-type:jwt-bearer') {
    return refuse('the grant type is not jwt-bearer', 'unsupported_grant_type');
  }

  const key = createPublicKey(account.private_key);
  const claims = claimsOf(form.get('assertion') ?? '', 'RS256', key) ?? {};
  if (!isValidAssertion(claims, account, host.now / SECOND)) {
    return refuse('the assertion is not valid', 'invalid_grant');
  }
  const coversFcm = `${claims.scope}`.split(' ').some((scope) => SCOPES.includes(scope));
  if (!coversFcm) return refuse('the scope does not cover FCM', 'invalid_scope');

  const token = `ya29.${host.random.bytes(24).toString('base64url')}`;
  host.memory.set(`Bearer ${token}`, host.now + TOKEN_LIFE_SECONDS * SECOND);
  return jsonReply(200, {
    access_token: token,
    expires_in: TOKEN_LIFE_SECONDS,
    token_type: 'Bearer',
  });
}

/** Both names and values count. */
function payloadBytes(notification: object, data: object): number {
  const entries = [...Object.entries(notification), ...Object.entries(data)];
  return Buffer.byteLength(entries.flat().join(''));
}

function send(url: URL, { method, headers, body }: HttpRequest, host: Host): HttpReply {
  const tokenExpiresAt = Number(host.memory.get(headers.authorization ?? ''));
  const hasLiveToken = tokenExpiresAt > host.now;
  if (!hasLiveToken) {
    const reply = failure(
      401,
      'UNAUTHENTICATED',
      'Request had invalid authentication credentials.',
    );
    return host.refuse('the access token is unknown or stale', reply);
  }
  const project = `projects/${JSON.parse(host.secret).project_id}`;
  if (`${method} ${url.pathname}` !== `POST /v1/${project}/messages:send`) {
    return host.refuse('the path is not this project’s', DENIED);
  }
  const parsed = v.safeParse(Send, `${body}`);
  if (!parsed.success) {
    const field = v.getDotPath(parsed.issues[0]) ?? 'message';
    return host.refuse(`${field} is not valid`, badField(field));
  }
  const { token, notification = {}, data = {}, ...platforms } = parsed.output.message;
  if (payloadBytes(notification, data) > 4096) {
    return host.refuse('the payload is over 4096 bytes', badField('message'));
  }
  if (token.includes('gone')) {
    return failure(404, 'NOT_FOUND', 'Requested entity was not found.', fcmError('UNREGISTERED'));
  }
  if (!/^[\w:-]+$/.test(token)) return badField('message.token');
  const name = `${project}/messages/${host.random.uuid()}`;
  host.accept({
    channel: 'push',
    to: token,
    subject: notification.title,
    text: notification.body,
    headers: {},
    tags: {},
    data: { ...data, ...platforms },
    message_id: name,
  });
  return jsonReply(200, { name });
}

export const fcm: StandIn = {
  serves: (url) =>
    url.href === TOKEN_URL ||
    (url.host === 'fcm.googleapis.com' && url.pathname.startsWith('/v1/')),
  isSend: (url) => url.href !== TOKEN_URL,
  answer: (url, request, host) =>
    url.href === TOKEN_URL ? grantToken(request, host) : send(url, request, host),
  faults: {
    throttle: failure(429, 'RESOURCE_EXHAUSTED', 'Quota exceeded.', fcmError('QUOTA_EXCEEDED')),
    paused: DENIED,
    reject: badField('message'),
  },
  newSecret: () =>
    JSON.stringify({
      type: 'service_account',
      project_id: 'sandbox',
      client_email: 'postroom@sandbox.iam.gserviceaccount.com',
      private_key: rsaKeys('fcm').privateKey.export({ type: 'pkcs8', format: 'pem' }),
      token_uri: TOKEN_URL,
    }),
};
