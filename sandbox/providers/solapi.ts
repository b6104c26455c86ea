// Solapi's messages v4 API, for one AlimTalk message a request. It knows no templates, so it takes any id.
import { createHash, createHmac } from 'node:crypto';
import * as v from 'valibot';
import { type HttpReply, jsonReply } from '../aws/protocol.ts';
import type { Host, StandIn } from './stand-in.ts';

const SKEW = 15 * 60_000;

const filled = v.pipe(v.string(), v.nonEmpty());

const Message = v.strictObject({
  type: v.optional(v.literal('ATA')),
  to: v.pipe(v.string(), v.digits()),
  from: v.optional(filled),
  kakaoOptions: v.strictObject({
    pfId: filled,
    templateId: filled,
    variables: v.optional(v.record(v.pipe(v.string(), v.regex(/^#\{[^.]+\}$/)), v.string()), {}),
    disableSms: v.optional(v.boolean()),
  }),
  customFields: v.optional(v.record(v.string(), v.string()), {}),
});

const Send = v.pipe(
  v.string(),
  v.parseJson(),
  v.strictObject({ messages: v.strictTuple([Message]), showMessageList: v.optional(v.boolean()) }),
);

const failure = (status: number, errorCode: string): HttpReply =>
  jsonReply(status, { errorCode, errorMessage: errorCode });

const notTaken = (statusCode: string): HttpReply =>
  jsonReply(200, {
    failedMessageList: [{ type: 'ATA', country: '82', statusCode }],
    groupInfo: { count: { total: 1, registeredSuccess: 0, registeredFailed: 1 } },
  });

function authenticationFault(header: string, { secret, now, memory }: Host): string | undefined {
  const { apiKey, apiSecret } = JSON.parse(secret);
  const [, key, date = '', salt, signature = ''] =
    /^HMAC-SHA256 apiKey=(\S+), date=(\S+), salt=(\S{12,64}), signature=(\S+)$/.exec(header) ?? [];
  if (key !== apiKey) return 'InvalidAPIKey';
  if (signature !== createHmac('sha256', apiSecret).update(`${date}${salt}`).digest('hex'))
    return 'SignatureDoesNotMatch';
  if (!(Math.abs(Date.parse(date) - now) < SKEW)) return 'RequestTimeTooSkewed';
  for (const [old, at] of memory) {
    if (!(Number(at) < now - SKEW)) break;
    memory.delete(old);
  }
  if (memory.has(signature)) return 'DuplicatedSignature';
  memory.set(signature, now);
  return undefined;
}

/** Solapi's status code for a message that it will not take. */
function statusFault({
  from,
  kakaoOptions,
  customFields,
}: v.InferOutput<typeof Message>): string | undefined {
  if (!from && !kakaoOptions.disableSms) return '1010';
  if ([...Object.values(kakaoOptions.variables).join('')].length > 1000) return '1031';
  return Object.entries(customFields).some(
    ([name, value]) => name.length > 30 || value.length > 100,
  )
    ? '1032'
    : undefined;
}

export const solapi: StandIn = {
  serves: (url) => url.host === 'api.solapi.com',

  answer(url, { method, headers, body }, host) {
    if (`${method} ${url.pathname}` !== 'POST /messages/v4/send-many/detail')
      return host.refuse('no such route', failure(404, 'NotFound'));
    const denied = authenticationFault(headers.authorization ?? '', host);
    if (denied) return host.refuse(denied, failure(403, denied));
    const parsed = v.safeParse(Send, `${body}`);
    if (!parsed.success)
      return host.refuse(
        `${v.getDotPath(parsed.issues[0]) ?? 'the body'} is not valid`,
        failure(400, 'ValidationError'),
      );
    const [message] = parsed.output.messages;
    const fault = statusFault(message);
    if (fault) return host.refuse(`status code ${fault}`, notTaken(fault));

    const { to, kakaoOptions, customFields } = message;
    const [groupId, messageId] = ['G4V', 'M4V'].map(
      (prefix) => prefix + host.random.bytes(14).toString('hex').toUpperCase(),
    );
    host.accept({
      channel: 'kakao',
      to: to.replace(/^0/, '+82'),
      headers: {},
      tags: customFields,
      data: kakaoOptions,
      message_id: `${messageId}`,
    });
    const statusCode = /^01\d{8,9}$/.test(to) ? (to.endsWith('0000') ? '3104' : '4000') : '3010';
    const dateReported = new Date(host.now + 2000).toISOString();
    host.report(2000, () => ({
      body: JSON.stringify([
        { messageId, groupId, type: 'ATA', to, statusCode, dateReported, customFields },
      ]),
      headers: {
        'content-type': 'application/json',
        'x-solapi-event-name': 'SINGLE-REPORT',
        'x-solapi-secret': createHash('sha1').update(host.signingKey).digest('hex'),
      },
    }));
    return jsonReply(200, {
      failedMessageList: [],
      groupInfo: { groupId, count: { total: 1, registeredSuccess: 1, registeredFailed: 0 } },
      messageList: parsed.output.showMessageList
        ? [{ messageId, statusCode: '2000', customFields }]
        : undefined,
    });
  },

  faults: {
    throttle: failure(429, 'TooManyRequests'),
    paused: notTaken('1030'),
    reject: notTaken('1043'),
  },

  options: () => ({ pfId: 'KA01PF000000000000000000000sandbox' }),

  newSecret: (random) =>
    JSON.stringify({
      apiKey: random.bytes(8).toString('hex').toUpperCase(),
      apiSecret: random.bytes(16).toString('hex'),
    }),

  newFeedKeys(random) {
    const secret = random.bytes(16).toString('hex');
    return { signingKey: secret, secret };
  },
};
