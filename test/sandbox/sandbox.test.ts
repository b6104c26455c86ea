import { appendFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
import { SESv2Client, SendEmailCommand } from '@aws-sdk/client-sesv2';
import fc from 'fast-check';
import { Scheduler } from '../../sandbox/scheduler.ts';
import { scratch, stackOf, start, user } from '../journeys/room.ts';

const stack = stackOf();
const client = (room) => ({
  endpoint: room.url,
  region: 'us-east-1',
  credentials: { accessKeyId: 'any', secretAccessKey: 'any' },
  maxAttempts: 1,
});

function edited(edit) {
  const template = structuredClone(stack.template);
  edit(
    template.Resources,
    Object.values(template.Resources).find(({ Type }) => Type === 'AWS::SQS::Queue'),
  );
  return { ...stack, template };
}

test('a resource or property that it cannot run is an error', async () => {
  await expect(
    start(edited((all) => Object.assign(all, { B: { Type: 'AWS::Kinesis::Stream' } }))),
  ).rejects.toThrow(/cannot run B, a resource of type AWS::Kinesis::Stream/);
  await expect(
    start(edited((_, queue) => Object.assign(queue.Properties, { DelaySeconds: 5 }))),
  ).rejects.toThrow(/does not know the property DelaySeconds/);
});

test("a backend's own SDK can put events, and is told of a bus that AWS would silently accept", async () => {
  const room = await start(stack, { mayHaveDefects: true });
  const entry = {
    Source: 'shop',
    DetailType: 'transactional',
    Detail: JSON.stringify({ event_id: 'e1', to: user('ana') }),
  };
  const Entries = [
    { ...entry, EventBusName: (await room.state()).bus },
    { ...entry, EventBusName: 'typo' },
    { ...entry, Detail: '{' },
  ];
  const reply = await new EventBridgeClient(client(room)).send(new PutEventsCommand({ Entries }));
  expect(reply).toMatchObject({
    FailedEntryCount: 1,
    Entries: [{}, {}, { ErrorCode: 'MalformedDetail' }],
  });
  expect((await room.advance()).errors).toEqual([expect.stringContaining('"typo"')]);
  expect(await room.sent()).toHaveLength(1);
});

test.each([
  [{ EmailTags: [{ Name: 'id', Value: 'a:b' }] }, 'BadRequestException'],
  [{ Destination: { ToAddresses: ['a@bücher.example'] } }, 'BadRequestException'],
  [{ FromEmailAddress: 'a@unverified.example' }, 'MessageRejected'],
  [{ ConfigurationSetName: 'absent' }, 'NotFoundException'],
])('its SES refuses %j', async (change, name) => {
  const mail = {
    FromEmailAddress: 'a@example.com',
    Destination: { ToAddresses: ['b@example.com'] },
    Content: { Simple: { Subject: { Data: 's' }, Body: { Text: { Data: 't' } } } },
  };
  await expect(
    new SESv2Client(client(await start(stack))).send(new SendEmailCommand({ ...mail, ...change })),
  ).rejects.toMatchObject({ name });
});

test('it refuses a foreign Host or Origin', async () => {
  const room = await start(stack);
  const status = (headers) =>
    new Promise((done) =>
      request(`${room.url}/_sandbox`, { headers }, (response) =>
        done(response.resume().statusCode),
      ).end(),
    );
  const tries = [
    { host: 'shop.example' },
    { origin: 'https://shop.example' },
    { origin: 'null' },
    { origin: room.url },
    {},
  ];
  expect(await Promise.all(tries.map(status))).toEqual([403, 403, 403, 200, 200]);
});

test('a mistake in a control request is named', async () => {
  const room = await start(stack);
  expect((await room.call('POST', '/_sandbox/advance', { seconds: -1 })).body.field).toBe(
    'seconds',
  );
  expect(
    (await room.call('POST', '/_sandbox/faults', { target: 'ses', mode: 'explode' })).body.detail,
  ).toMatch(/^mode must be one of throttle/);
});

test('with a data directory, the clock, secrets, rows and receipts under way survive, and a line cut short is dropped', async () => {
  const dataDirectory = scratch();
  const before = await start(stack, { dataDirectory });
  await before.advance('1h');
  const id = await before.emit('transactional', user('ana'));
  const { now, secrets } = await before.state();
  await before.stop();
  appendFileSync(join(dataDirectory, 'journal.jsonl'), '[["ses/sent","cut');

  const after = await start(stack, { dataDirectory, seed: 'second' });
  expect(await after.state()).toMatchObject({ now, secrets });
  await after.advance('5s');
  expect(await after.outcomes(id)).toEqual(['delivered']);
  expect(await after.sent()).toHaveLength(1);
});

test('timers run in order of time, and of setting when times are equal', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.nat(20), { maxLength: 60 }), async (delays) => {
      const clock = new Scheduler(0);
      const ran = [];
      for (const [n, delay] of delays.entries()) clock.after(delay, () => ran.push([n, clock.now]));
      await clock.advance(15);
      expect(ran).toEqual(
        [...delays.entries()].filter(([, delay]) => delay <= 15).sort((a, b) => a[1] - b[1]),
      );
    }),
    { seed: 1, numRuns: 30 },
  );
});

test('a data directory that another running process holds is refused', async () => {
  const dataDirectory = scratch();
  writeFileSync(join(dataDirectory, 'pid'), `${process.ppid}`);
  await expect(start(stack, { dataDirectory })).rejects.toThrow(/Another sandbox/);
});
