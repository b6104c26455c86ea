import { createHmac } from 'node:crypto';
import { signatureOf } from '../../base/standard-webhooks.ts';
import { FEED_TOPIC } from '../../sandbox/synthesize.ts';
import { bounce, NOW, stackOf, start, user } from './room.ts';

const stack = stackOf();
const event = { event_id: 'e1', event_type: 'transactional', to: user('ana') };
const secret = (letter) => `whsec_${letter.repeat(44)}`;

describe('signed events', () => {
  test('a security event takes the security queue', async () => {
    const room = await start(stack);
    expect((await room.post({ ...event, event_type: 'security' })).status).toBe(202);

    room.onCall(
      ({ operation, input }) =>
        operation === 'SendMessage' && /Intakesecurity/.test(input.QueueUrl),
      { before: 'reset' },
      3,
    );
    expect((await room.post({ ...event, event_type: 'security' })).status).toBe(503);
  });

  test.each([
    ['wrong', { secret: secret('Z') }],
    ['missing', { headers: { 'webhook-signature': '' } }],
    ['short', { headers: { 'webhook-signature': 'v1,abc' } }],
    ['not ASCII', { headers: { 'webhook-signature': `v1,${'é'.repeat(44)}` } }],
    ['for another id', { headers: { 'webhook-id': 'msg_2' } }],
    ['over 5 minutes old', { at: Date.parse(NOW) - 301_000 }],
    ['over 5 minutes ahead', { at: Date.parse(NOW) + 301_000 }],
    ['dated in words', { headers: { 'webhook-timestamp': 'now' } }],
  ])('a signature that is %s gets 401, and nothing is queued', async (_, how) => {
    const room = await start(stack);
    expect(await room.post(event, how)).toMatchObject({
      status: 401,
      body: { code: 'bad_signature' },
    });
    await room.advance();
    expect((await room.call('GET', '/v1/events/e1')).status).toBe(404);
  });

  test('the raw bytes are verified, whatever the content type, and one good signature among several is enough', async () => {
    const room = await start(stack, { secrets: { events: [secret('A')] } });
    const timestamp = `${Date.parse(NOW) / 1000}`;
    const send = (body, type) =>
      room.call('POST', '/v1/events', body, {
        'content-type': type,
        'webhook-id': 'm',
        'webhook-timestamp': timestamp,
        'webhook-signature': `v1,b2xk ${signatureOf(secret('A'), 'm', timestamp, body)}`,
      });
    const spaced = Buffer.from(
      `\ufeff ${JSON.stringify({ ...event, data: { word: '주문' } }, null, '\t')}\r\n`,
    );
    for (const type of ['application/json', 'application/x-www-form-urlencoded'])
      expect((await send(spaced, type)).status).toBe(202);
    expect(await send(Buffer.from([0x22, 0xff, 0x22]), 'application/octet-stream')).toMatchObject({
      status: 400,
      body: { code: 'malformed_json' },
    });
  });

  test.each([
    ['{"event_id":', 400],
    ['', 400],
    ['[]', 422],
    ['{"event_id":"e"}', 422],
  ])('the body %j gets %i', async (body, status) => {
    expect((await (await start(stack)).post(body)).status).toBe(status);
  });

  test('after a rotation the new secret and the previous one verify, and the one before does not', async () => {
    const room = await start(stack, { secrets: { events: [secret('A'), secret('B')] } });
    const statuses = async () => {
      const replies = [];
      for (const letter of 'CBA')
        replies.push((await room.post(event, { secret: secret(letter) })).status);
      return replies;
    };
    expect(await statuses()).toEqual([401, 202, 202]);
    await room.aws('secretsmanager.PutSecretValue', {
      SecretId: room.cloud.world.resources.outputs.EventsSecretArn,
      SecretString: secret('C'),
    });
    await room.advance('6s');
    expect(await statuses()).toEqual([202, 202, 401]);
  });

  test('a secret too short to be a key verifies nothing', async () => {
    const room = await start(stack, { secrets: { events: ['whsec_AAAA'] } });
    expect((await room.post(event)).status).toBe(401);
  });

  test('the answer is 503 unless SQS has the message', async () => {
    const room = await start(stack);
    await room.fault('sqs', 'error', 100);
    expect(await room.post(event)).toMatchObject({ status: 503, body: { code: 'unavailable' } });
    expect((await room.call('POST', '/_sandbox/sns', bounce('a@example.com'))).status).toBe(503);
  });
});

describe('the sendhq feed', () => {
  const post = (room, fields, alter = (signature) => signature) => {
    const body = JSON.stringify({
      event_id: 'r1',
      timestamp: NOW,
      message_id: 'm1',
      metadata: {},
      ...fields,
    });
    return room.call('POST', '/v1/feeds/sendhq', body, {
      'x-sendhq-signature': alter(createHmac('sha256', 'hq').update(body).digest('hex')),
    });
  };

  test('bounces and complaints suppress; deliveries and new types do not', async () => {
    const room = await start(stack, { secrets: { sendhq: ['hq', 'newer'] } });
    for (const type of ['bounced', 'complained', 'delivered', 'snoozed']) {
      expect(
        (
          await post(room, { event_type: type, recipient: `Name <${type}@Example.com>` }, (hex) =>
            hex.toUpperCase(),
          )
        ).status,
      ).toBe(200);
    }
    await room.advance();
    expect(await room.suppressed()).toEqual(['bounced@example.com', 'complained@example.com']);
  });

  test('a signature that is empty, odd in length, too long or wrong gets 401', async () => {
    const room = await start(stack, { secrets: { sendhq: ['hq'] } });
    for (const alter of [
      () => '',
      (hex) => hex.slice(1),
      (hex) => `${hex}0`,
      (hex) => `${hex}zz`,
      () => '0'.repeat(64),
    ]) {
      expect(
        (await post(room, { event_type: 'bounced', recipient: 'a@example.com' }, alter)).status,
      ).toBe(401);
    }
  });

  test('a bounce that names nobody is refused, and an unknown feed is 404', async () => {
    const room = await start(stack, { secrets: { sendhq: ['hq'] } });
    expect(await post(room, { event_type: 'bounced' })).toMatchObject({
      status: 422,
      body: { field: 'recipient' },
    });
    expect((await room.call('POST', '/v1/feeds/constructor', {})).status).toBe(404);
  });
});

describe('the ses feed', () => {
  const post = (room, envelope) =>
    room.call('POST', '/v1/feeds/ses', envelope, { 'content-type': 'text/plain; charset=UTF-8' });
  const message = JSON.stringify(bounce('a@example.com'));
  const stranger = FEED_TOPIC.replace('123456789012', '999999999999');

  test("a subscription is confirmed for an allowed topic, and not for a stranger's", async () => {
    const room = await start(stack);
    const { sns } = room.cloud;
    const confirmation = { Type: 'SubscriptionConfirmation' };
    expect((await post(room, sns.signed(stranger, 'Confirm', confirmation))).status).toBe(401);
    expect(
      (
        await post(
          room,
          sns.signed(FEED_TOPIC, 'Confirm', {
            ...confirmation,
            SubscribeURL: `${room.url}/?Action=ConfirmSubscription`,
          }),
        )
      ).status,
    ).toBe(422);
    expect(
      (await post(room, sns.signed(FEED_TOPIC, 'Bye', { Type: 'UnsubscribeConfirmation' }))).status,
    ).toBe(200);
    expect(sns.confirmed).toEqual([]);
    expect((await post(room, sns.signed(FEED_TOPIC, 'Confirm', confirmation))).status).toBe(200);
    expect(sns.confirmed).toEqual([FEED_TOPIC]);
  });

  test('an envelope that is altered, stale, unsigned or vouched for by another host gets 401, and nothing is fetched from there', async () => {
    const room = await start(stack);
    const good = room.cloud.sns.signed(FEED_TOPIC, message);
    const hosted = (change) => ({ ...good, SigningCertURL: change(good.SigningCertURL) });
    for (const envelope of [
      { ...good, Message: message.replace('a@', 'b@') },
      { ...good, Subject: 'added' },
      { ...good, Signature: 'abc' },
      { ...good, Signature: undefined },
      { ...good, SignatureVersion: '3' },
      room.cloud.sns.signed(stranger, message),
      room.cloud.sns.signed(FEED_TOPIC, message, { Timestamp: '2027-02-27T12:00:00.000Z' }),
      hosted((url) => url.replace('https', 'http')),
      hosted((url) => url.replace('us-east-1', 's3-us-west-2')),
      hosted((url) => url.replace('.com/', '.com.example.com/')),
      hosted((url) => url.replace('.com/', '.com@example.com/')),
      hosted((url) => `${url}?x=1`),
      hosted((url) => url.replace('sandbox', 'absent')),
      JSON.parse(message),
    ]) {
      expect((await post(room, envelope)).status).toBe(401);
    }
    expect((await post(room, good)).status).toBe(200);
  });

  test('while the certificate cannot be fetched the answer is 503, which SNS retries', async () => {
    const room = await start(stack);
    const envelope = room.cloud.sns.signed(FEED_TOPIC, message);
    room.cloud.sns.pages.set(envelope.SigningCertURL, { status: 503, body: '' });
    expect((await post(room, envelope)).status).toBe(503);
  });
});
