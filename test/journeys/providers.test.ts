// One contract for every provider: the shipped adapter, in the real stack, against its stand-in.
import { CHAT_URLS } from '../chat-urls.ts';
import { newSubscriber } from '../push-subscriber.ts';
import { emailType, stackOf, start } from './room.ts';

const NASTY = `"}],"x":"<b>&\\ %recipient.name% 한글 😀`;
const TEXT = '{{ data.text }}';
const TEMPLATES = {
  email: { subject: 'Subject', text: TEXT },
  push: { title: 'Title', body: TEXT, url: '/orders/1' },
  sms: { text: TEXT },
  kakao: { templateId: 'KA01TP000000000000000000000example', variables: { 내용: TEXT } },
  webhook: { data: { text: TEXT } },
  chat: { text: TEXT },
};
const types = Object.fromEntries(
  Object.entries(TEMPLATES).map(([channel, templates]) => [
    channel,
    emailType(channel, 'transactional', {
      example: { text: 'Hello' },
      channels: { [channel]: templates },
      retries: ['1m', '1m'],
    }),
  ]),
);
const to = { user_id: 'ana', email: 'ana@example.com', phone: '+82 10-2345-6789' };
const subscriber = newSubscriber();

// A chat service has no key by which to drop a repeat, and its refusal is about one URL.
const chatAt = (url) => ({
  channel: 'chat',
  device: { url },
  repeatsBlindly: true,
  waits: { paused: undefined },
});

const PROVIDERS = {
  ses: { channel: 'email', receipts: true },
  postmark: { channel: 'email', receipts: true },
  resend: { channel: 'email', receipts: true, idempotent: true },
  sendgrid: { channel: 'email', receipts: true },
  mailgun: { channel: 'email', receipts: true },
  sms: { channel: 'sms', receipts: true },
  solapi: {
    channel: 'kakao',
    receipts: true,
    textIn: ({ data }) => Object.values(data.variables)[0],
  },
  fcm: { channel: 'push', device: { token: 'token-1' } },
  webpush: {
    channel: 'push',
    device: { endpoint: subscriber.endpoint, keys: subscriber.keys },
    textIn: ({ data }) => JSON.parse(subscriber.decrypt(data.encrypted)).body,
    // A 403 may be about one subscription, so it spends an attempt.
    waits: { paused: 'backoff' },
  },
  webhook: {
    channel: 'webhook',
    device: { url: 'https://example.com/hook' },
    textIn: ({ text }) => JSON.parse(text).data.text,
    waits: { paused: 'backoff', throttle: 'backoff' },
  },
  slack: chatAt(CHAT_URLS.slack),
  discord: chatAt(CHAT_URLS.discord),
  teams: chatAt(CHAT_URLS.teams),
};

const stacks = {};

describe.each(Object.entries(PROVIDERS))(
  '%s',
  (provider, {
    channel,
    receipts,
    idempotent,
    repeatsBlindly,
    device,
    textIn = ({ text }) => text,
    waits,
  }) => {
    const mailer = channel === 'email' ? provider : 'ses';
    const arrived = receipts ? 'delivered' : 'sent';

    async function open() {
      stacks[mailer] ??= stackOf(types, { mailers: [mailer] });
      const room = await start(stacks[mailer]);
      if (device) await room.ok('POST', '/v1/users/ana/devices', { kind: provider, ...device });
      const sent = async () =>
        (await room.sent()).filter((message) => !message.to.includes('simulator'));
      return { room, sent, send: () => room.emit(channel, to, { text: NASTY }) };
    }

    test("a message is sent once, with the user's text as it was, and the evidence names it", async () => {
      const { room, sent, send } = await open();
      const id = await send();
      await room.advance('10s');
      const [message, ...others] = await sent();
      expect({ others, message }).toMatchObject({ others: [], message: { provider, channel } });
      // Mailgun would fill in its placeholder, so an invisible character breaks it.
      expect(textIn(message)).toBe(provider === 'mailgun' ? NASTY.replace('%', '%\u2060') : NASTY);
      expect(await room.evidence(id)).toMatchObject({
        status: arrived,
        provider,
        provider_message_id: expect.any(String),
      });
      expect(JSON.stringify(room.cloud.cloudwatch.lines)).not.toMatch(
        /ana@|1023456789|2345-|token-1|한글|example\.com|s3cret/,
      );
    });

    test('a definite failure waits and is tried again, and a rejection is final', async () => {
      const { room, sent, send } = await open();
      const usual = { refuse: 'backoff', throttle: 'throttled', paused: 'provider_paused' };
      const passing = Object.entries({ ...usual, ...waits }).filter(([, reason]) => reason);
      for (const [mode, reason] of passing) {
        await room.fault(provider, mode);
        const id = await send();
        expect([mode, ...(await room.outcomes(id))]).toEqual([mode, `deferred/${reason}`]);
        await room.advance('5m');
        expect(await room.outcomes(id)).toEqual([arrived]);
      }
      await room.fault(provider, 'reject');
      const id = await send();
      await room.advance('10m');
      expect(await room.evidence(id)).toMatchObject({
        status: 'failed',
        reason: 'provider_rejected',
        attempts: [{ outcome: 'rejected' }],
      });
      expect(await sent()).toHaveLength(passing.length);
    });

    test.each(['error', 'timeout', 'crash'])(
      'after %s_after_accept, a receipt settles it, the repeat has the same key, or chat has it twice',
      async (mode) => {
        const { room, sent, send } = await open();
        await room.fault(provider, `${mode}_after_accept`);
        const id = await send();
        await room.advance('10m');
        expect(await room.outcomes(id)).toEqual([arrived]);
        if (repeatsBlindly) {
          expect(await sent()).toHaveLength(2);
          return;
        }
        const keys = (await sent()).map(
          ({ headers, data }) =>
            headers['webhook-id'] ?? headers.topic ?? data?.android?.collapse_key,
        );
        expect(keys).toEqual(receipts ? [undefined] : [expect.any(String), keys[0]]);
      },
    );

    test('a call that may have sent it, and did not, is made again when the rules allow', async () => {
      const { room, sent, send } = await open();
      await room.fault(provider, 'error_before_accept');
      const id = await send();
      await room.advance('4m');
      const mustWait = receipts && !idempotent;
      expect(await sent()).toHaveLength(mustWait ? 0 : 1);
      if (receipts) await room.advance('60m');
      expect([(await sent()).length, ...(await room.outcomes(id))]).toEqual([1, arrived]);
    });
  },
);
