// Solapi's messages v4 API, for one AlimTalk message a request. It knows no templates, so it takes
// any id.
import { createHash, createHmac } from 'node:crypto';
import * as v from 'valibot';
import { iso, MINUTE, SECOND } from '../../base/time.ts';
import { type HttpReply, jsonReply } from '../aws/protocol.ts';
import type { Host, StandIn } from './stand-in.ts';

/** How far a request's date may be from the clock. Its signature is remembered for as long. */
const MOST_SKEW = 15 * MINUTE;
const REPORT_DELAY = 2 * SECOND;

const AUTHORIZATION = /^HMAC-SHA256 apiKey=(\S+), date=(\S+), salt=(\S{12,64}), signature=(\S+)$/;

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

type Message = v.InferOutput<typeof Message>;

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

/** Solapi's error code for a request that it does not let in. */
function authenticationFault(header: string, { secret, now, memory }: Host): string | undefined {
  const { apiKey, apiSecret } = JSON.parse(secret);
  const [, key, date = '', salt, signature = ''] = AUTHORIZATION.exec(header) ?? [];
  if (key !== apiKey) return 'InvalidAPIKey';
  const expected = createHmac('sha256', apiSecret).update(`${date}${salt}`).digest('hex');
  if (signature !== expected) return 'SignatureDoesNotMatch';
  const isTimely = Math.abs(Date.parse(date) - now) < MOST_SKEW;
  if (!isTimely) return 'RequestTimeTooSkewed';
  forgetSignaturesBefore(now - MOST_SKEW, memory);
  if (memory.has(signature)) return 'DuplicatedSignature';
  memory.set(signature, now);
  return undefined;
}

/** The memory holds when each signature was seen, oldest first. */
function forgetSignaturesBefore(time: number, memory: Host['memory']): void {
  for (const [signature, seenAt] of memory) {
    const isOld = Number(seenAt) < time;
    if (!isOld) break;
    memory.delete(signature);
  }
}

/** Solapi's status code for a message that it will not take. */
function statusFault({ from, kakaoOptions, customFields }: Message): string | undefined {
  const lacksSenderForSms = !from && !kakaoOptions.disableSms;
  if (lacksSenderForSms) return '1010';
  const characters = [...Object.values(kakaoOptions.variables).join('')];
  if (characters.length > 1000) return '1031';
  const fields = Object.entries(customFields);
  const hasLongField = fields.some(([name, value]) => name.length > 30 || value.length > 100);
  return hasLongField ? '1032' : undefined;
}

/** The status code in a message's report. Only 4000 is a delivery. */
function finalStatus(to: string): string {
  const isMobile = /^01\d{8,9}$/.test(to);
  if (!isMobile) return '3010';
  return to.endsWith('0000') ? '3104' : '4000';
}

function accept(
  { to, kakaoOptions, customFields }: Message,
  host: Host,
): { groupId: string; messageId: string } {
  const newId = (prefix: string): string =>
    prefix + host.random.bytes(14).toString('hex').toUpperCase();
  const groupId = newId('G4V');
  const messageId = newId('M4V');
  host.accept({
    channel: 'kakao',
    to: to.replace(/^0/, '+82'),
    headers: {},
    tags: customFields,
    data: kakaoOptions,
    message_id: messageId,
  });
  const statusCode = finalStatus(to);
  const dateReported = iso(host.now + REPORT_DELAY);
  const report = { messageId, groupId, type: 'ATA', to, statusCode, dateReported, customFields };
  host.report(REPORT_DELAY, () => ({
    body: JSON.stringify([report]),
    headers: {
      'content-type': 'application/json',
      'x-solapi-event-name': 'SINGLE-REPORT',
      'x-solapi-secret': createHash('sha1').update(host.signingKey).digest('hex'),
    },
  }));
  return { groupId, messageId };
}

export const solapi: StandIn = {
  serves: (url) => url.host === 'api.solapi.com',

  answer(url, { method, headers, body }, host) {
    if (`${method} ${url.pathname}` !== 'POST /messages/v4/send-many/detail') {
      return host.refuse('no such route', failure(404, 'NotFound'));
    }
    const denied = authenticationFault(headers.authorization ?? '', host);
    if (denied) return host.refuse(denied, failure(403, denied));
    const parsed = v.safeParse(Send, `${body}`);
    if (!parsed.success) {
      const field = v.getDotPath(parsed.issues[0]) ?? 'the body';
      return host.refuse(`${field} is not valid`, failure(400, 'ValidationError'));
    }
    const [message] = parsed.output.messages;
    const fault = statusFault(message);
    if (fault) return host.refuse(`status code ${fault}`, notTaken(fault));

    const { groupId, messageId } = accept(message, host);
    const listed = { messageId, statusCode: '2000', customFields: message.customFields };
    return jsonReply(200, {
      failedMessageList: [],
      groupInfo: { groupId, count: { total: 1, registeredSuccess: 1, registeredFailed: 0 } },
      messageList: parsed.output.showMessageList ? [listed] : undefined,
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
