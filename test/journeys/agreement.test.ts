// A change to several rows is one transaction, or can be resumed from the ledger alone.
import { emailType, stackOf, start, user } from './room.ts';

const channels = {
  email: { subject: '{{ data.n }}', text: 'x' },
  inbox: { title: '{{ data.n }}' },
};
const stack = stackOf({
  reminder: emailType('reminder', 'transactional', {
    delay: '10m',
    cancelKey: 'booking',
    example: { n: 1 },
    channels,
  }),
  alert: emailType('alert', 'security', { channels: { push: { title: 'Alert' } } }),
});
const ana = user('ana');

const writing = (text) => (call) =>
  /PutItem|TransactWrite/.test(call.operation) && JSON.stringify(call.input).includes(text);
const MISHAPS = [{ before: 'hang' }, { after: 'hang' }, { before: 'crash' }, { after: 'crash' }];

describe.each(MISHAPS)('when a write meets %j', (fate) => {
  test.each([1, 2])(
    'of two events with one cancelKey in one second, the newer goes, if it is the write of event %i',
    async (hit) => {
      const room = await start(stack);
      const ids = [];
      for (const n of [1, 2]) {
        if (n === hit) room.onCall(writing('newest#'), fate, fate.before === 'hang' ? 5 : 1);
        ids.push(await room.emit('reminder', ana, { n }));
        await room.advance('0.1s');
      }
      await room.advance('15m');
      expect([await room.outcomes(ids[0]), await room.outcomes(ids[1])]).toEqual([
        ['skipped/cancelled', 'skipped/cancelled'],
        ['delivered', 'sent'],
      ]);
    },
  );

  test('of two users who register one token at once, only one has it', async () => {
    const room = await start(stack);
    room.onCall(writing('"S":"devices"'), fate);
    const register = (name) =>
      room.call('POST', `/v1/users/${name}/devices`, { kind: 'fcm', token: 'phone' });
    const first = register('ana');
    await register('ben');
    await first;
    for (const name of ['ana', 'ben']) await room.emit('alert', user(name));
    expect(await room.sent()).toHaveLength(1);
  });
});

test('two events with one cancelKey at the same instant never cancel each other', async () => {
  const room = await start(stack);
  await Promise.all(
    [1, 2, 3].map((n) => room.put('reminder', { event_id: `e${n}`, to: ana, data: { n } })),
  );
  await room.advance('15m');
  const outcomes = await Promise.all(
    [1, 2, 3].map(async (n) => (await room.outcomes(`e${n}`)).join()),
  );
  expect(outcomes.sort()).toEqual([
    'delivered,sent',
    ...Array(2).fill('skipped/cancelled,skipped/cancelled'),
  ]);
});

test('a decision is not dated before the suppression that it read', async () => {
  const room = await start(stackOf());
  const { clock, weather } = room.cloud.world;
  weather.latency = (service) => (service === 'dynamodb' ? 500 : 0);
  const suppress = () => {
    const latency = weather.latency;
    weather.latency = () => 0;
    const request = {
      method: 'PUT',
      path: `/v1/suppressions/${ana.email}`,
      headers: {},
      body: Buffer.from(''),
    };
    void room.cloud.api.serve(request).then(() => Object.assign(weather, { latency }));
  };
  const isFirstRead = ({ caller, service }) => /Deliver/.test(caller) && service === 'dynamodb';
  room.onCall(isFirstRead, () => {
    clock.after(100, suppress);
    return {};
  });
  const id = await room.emit('transactional', ana);
  await room.advance('1m');
  const [{ at, reason, inputs }] = (await room.evidence(id)).decisions;
  expect(reason).toBe('suppressed');
  expect(Date.parse(at)).toBeGreaterThanOrEqual(Date.parse(inputs.suppressed_at));
});
