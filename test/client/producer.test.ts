import { inspect } from 'node:util';
import { EventBridgeClient } from '@aws-sdk/client-eventbridge';
import { Webhook } from 'standardwebhooks';
import { Producer, verifyWebhook } from '../../client/index.ts';
import { stackOf, start, user } from '../journeys/room.ts';

const stack = stackOf();
const event = (id, rest = {}) => ({
  event_type: 'transactional',
  event_id: id,
  to: user(`u${id}`),
  ...rest,
});
const many = (count, rest) => Array.from({ length: count }, (_, id) => event(id, rest));

async function connect() {
  const room = await start(stack, { now: new Date().toISOString() });
  const { bus, secrets } = await room.state();
  const eventBridge = new EventBridgeClient({ endpoint: room.url });
  return {
    room,
    bus: new Producer({ bus, eventBridge }),
    http: new Producer({ url: `${room.url}/`, secret: secrets.events }),
  };
}

test('entries that the bus fails inside a 200 are sent again, and no others', async () => {
  const { room, bus } = await connect();
  let [entries, taken] = [0, 0];
  room.cloud.world.weather.entryFails = (service) => service === 'events' && ++entries % 4 === 0;
  room.cloud.events.onEvent = () => taken++;
  await bus.emit(many(63));
  await room.advance('5s');
  expect({ taken, mails: (await room.sent()).length }).toEqual({ taken: 63, mails: 63 });
  expect(entries).toBeGreaterThan(80);
});

test("large events are batched under the bus's limit, and one that cannot be carried stops no other", async () => {
  const { room, bus } = await connect();
  const to = (id) =>
    Array.from({ length: 8 }, () => user(`u${id}`, { data: { text: 'é'.repeat(15_000) } }));
  const bad = [
    event('big', { data: { text: 'x'.repeat(300_000) } }),
    event('n', { data: { n: 1n } }),
    event(''),
    event('t', { event_type: 'x'.repeat(129) }),
  ];
  const failures = await bus.tryEmit([
    ...bad,
    ...many(6).map((one) => ({ ...one, to: to(one.event_id) })),
  ]);
  expect(failures.map(({ code, blame }) => `${blame} ${code}`)).toEqual([
    'event too_large',
    'event malformed_json',
    'event invalid_field',
    'event invalid_field',
  ]);
  expect(failures.every((failure, index) => failure.event === bad[index])).toBe(true);
  await room.advance();
  expect(await room.sent()).toHaveLength(6);
});

test('over HTTP a 503 is retried, and a refusal names its cause without printing the event', async () => {
  const { room, http } = await connect();
  await room.fault('sqs', 'error', 3);
  await http.emit(event(1));
  const error = await http
    .emit([
      event(2, { event_type: 'transactionl' }),
      event(3, { to: [user('ok'), { email: 'no' }] }),
      event(4),
    ])
    .catch((thrown) => thrown);
  expect(error.message).toContain('Did you mean transactional?');
  expect(error.failures.map(({ blame }) => blame)).toEqual(['event', 'recipient']);
  expect(inspect(error, { depth: 9 })).not.toContain('example.com');
  await room.advance();
  expect((await room.sent()).map(({ to }) => to).sort()).toEqual([
    'ok@example.com',
    'u1@example.com',
    'u4@example.com',
  ]);
});

test('when nothing gets through, every event is reported and the rest are not tried', async () => {
  const { room } = await connect();
  const failures = await new Producer({ url: room.url, secret: 'A'.repeat(44) }).tryEmit(many(120));
  expect(failures.map(({ event: { event_id }, blame }) => [event_id, blame])).toEqual(
    many(120).map(({ event_id }) => [event_id, 'setup']),
  );
  expect(
    room.cloud.cloudwatch.lines.filter(({ line }) => line.includes('"status":401')),
  ).toHaveLength(50);
});

test.each([
  {},
  { bus: undefined },
  { bus: '' },
  { url: 'http://127.0.0.1:9' },
  { url: 'http://127.0.0.1:9', secret: `arn:aws:secretsmanager:${'a'.repeat(40)}` },
])('a producer with %j is refused at once', (options) =>
  expect(() => new Producer(options)).toThrow(/needs either|secret must be/),
);

test('a webhook that the official library signed verifies, unless it is altered, old or parsed', () => {
  const [secret, body] = [`whsec_${'B'.repeat(44)}`, '{"event_id":"é"}'];
  const headersAt = (at) => ({
    'Webhook-Id': 'm',
    'Webhook-Timestamp': `${Math.floor(at / 1000)}`,
    'Webhook-Signature': new Webhook(secret).sign('m', new Date(at), body),
  });
  const headers = headersAt(Date.now());
  expect(verifyWebhook(secret, headers, body)).toEqual({ event_id: 'é' });
  expect(verifyWebhook(secret, new Headers(headers), Buffer.from(body))).toEqual({ event_id: 'é' });
  expect(() => verifyWebhook(secret, headers, `${body} `)).toThrow('does not match');
  expect(() => verifyWebhook(secret, headersAt(Date.now() - 400_000), body)).toThrow('5 minutes');
  expect(() => verifyWebhook(secret, headers, JSON.parse(body))).toThrow('must be raw');
});

test('over HTTP a field that was only left out is no failure', async () => {
  const { room, http } = await connect();
  expect(await http.tryEmit([event(1, { to: user('ana', { time_zone: 'GMT+9' }) })])).toEqual([]);
  await room.advance();
  expect(await room.sent()).toHaveLength(1);
});
