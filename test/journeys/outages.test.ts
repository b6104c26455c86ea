// An outage loses nothing that has time left, and doubles nothing.
import { MAILERS } from '../../channels/specs.ts';
import { newSubscriber } from '../push-subscriber.ts';
import {
  emailType,
  FOR_GOOD,
  isMail,
  LOST_AFTER,
  LOST_BEFORE,
  PLAIN,
  stackOf,
  start,
  user,
} from './room.ts';

const on = (channel, templates, klass, rest) =>
  emailType(`${klass}_${channel}`, klass, {
    channels: { [channel]: templates },
    quietHours: false,
    ...rest,
  });
const UNCAPPED = { frequencyCap: false, repeatWindow: false };
const types = {
  ...PLAIN,
  code: emailType('code', 'security', { expiresAfter: '15m' }),
  once: emailType('once', 'transactional', { retries: [] }),
  marketing_push: on('push', { title: 'Sale' }, 'marketing', UNCAPPED),
  security_sms: on('sms', { text: 'Code' }, 'security'),
  marketing_sms: on('sms', { text: 'Sale' }, 'marketing', UNCAPPED),
  security_kakao: on('kakao', { templateId: 'KA01TP' }, 'security'),
  marketing_kakao: on('kakao', { templateId: 'KA01TP' }, 'marketing', UNCAPPED),
};
const stack = stackOf(types);
const ana = user('ana', { phone: '+821023456789' });
const CLASSES = Object.keys(PLAIN);

const many = (count) =>
  Array.from({ length: count }, (_, n) => user(`u${n}`, { phone: `+8210234567${10 + n}` }));
const recipients = async (room) => (await room.sent()).map(({ to }) => to).sort();

async function downFor(room, time, target = 'ses') {
  await room.advance(time);
  await room.fault(target, '', 0);
}

describe('while a provider fails for everyone', () => {
  test('75 minutes of 500s lose none of 50 offers, and leave only the first batches in doubt', async () => {
    const room = await start(stack);
    await room.fault('ses', 'error_before_accept', FOR_GOOD);
    const id = await room.emit('marketing', many(50));
    await downFor(room, '75m');
    await room.advance('5m');
    expect((await room.sent()).length).toBeGreaterThanOrEqual(30);
    await room.advance('5m');
    expect(await recipients(room)).toEqual(
      many(50)
        .map(({ email }) => email)
        .sort(),
    );
    expect(await room.outcomes(id)).toEqual(Array(50).fill('delivered'));
  });

  test.each(['error_before_accept', 'timeout_before_accept', 'refuse'])(
    'mail of every class outlives three hours of %s, and security mail goes within two minutes of their end',
    async (mode) => {
      const room = await start(stack);
      await room.fault('ses', mode, FOR_GOOD);
      const ids = [];
      for (const type of [...CLASSES, 'once']) ids.push(await room.emit(type, user(type)));
      await room.advance('3h');
      expect(await room.alarms()).toContain('SendingPaused');
      await downFor(room, '0s');
      await room.advance('2m');
      expect(await room.sentTo(user('security'))).toHaveLength(1);
      await room.advance(mode === 'refuse' ? '3m' : '8m');
      expect(await room.sent()).toHaveLength(5);
      for (const id of ids)
        expect((await room.evidence(id)).attempts.filter(({ outage }) => !outage)).toHaveLength(1);
    },
  );

  test.each([
    ['ses', 'security'],
    ['sms', 'security_sms'],
  ])(
    '%s, which accepts and never answers, with its receipts lost, gets a code once',
    async (provider, type) => {
      const room = await start(stack);
      await room.fault('receipts', 'drop', FOR_GOOD);
      await room.fault(provider, 'timeout_after_accept', FOR_GOOD);
      await room.emit(type, ana);
      await room.advance('30m');
      expect(await room.sent()).toHaveLength(1);
    },
  );

  test('one mail in doubt is enough to raise the alarm, and the lane is not called failing once nothing tries it', async () => {
    const room = await start(
      stackOf({ brief: emailType('brief', 'transactional', { expiresAfter: '12m' }) }),
    );
    const isFailing = async () =>
      (await room.get('/v1/health')).lanes.some(({ failing }) => failing);
    await room.fault('ses', 'error_before_accept', FOR_GOOD);
    await room.emit('brief', ana);
    await room.advance('10m');
    expect([await room.alarms(), await isFailing()]).toEqual([['SendingPaused'], true]);
    await downFor(room, '15m');
    expect(await isFailing()).toBe(false);
  });

  test('a provider with no sink gets a code at its retry steps, and after those only once it has answered another', async () => {
    const room = await start(stack);
    await room.fault('solapi', 'error_before_accept', FOR_GOOD);
    const id = await room.emit('security_kakao', ana);
    await downFor(room, '3h', 'solapi');
    await room.advance('5m');
    expect((await room.evidence(id)).attempts).toHaveLength(7);
    await room.emit('security_kakao', many(1));
    await room.advance('1m');
    expect(await room.outcomes(id)).toEqual(['delivered']);
  });

  test('with no sink, bulk messages are not spent on trials while security messages make them', async () => {
    const room = await start(stack);
    await room.fault('solapi', 'refuse', FOR_GOOD);
    for (const type of ['security_kakao', 'marketing_kakao']) await room.emit(type, many(6));
    await room.advance('1m');
    await room.fault('solapi', '', 0);
    let bulkCalls = 0;
    room.onCall(
      ({ service, caller }) => service === 'solapi' && /marketing/.test(caller) && ++bulkCalls < 0,
      {},
    );
    await room.fault('solapi', 'refuse', FOR_GOOD);
    await downFor(room, '30m', 'solapi');
    expect(bulkCalls).toBe(0);
    await room.advance('10m');
    expect(await room.sent()).toHaveLength(12);
  });

  test('a push outlives the outage of its own service while another works, and its row does not grow', async () => {
    const room = await start(stack);
    const hosts = { ana: 'updates.push.services.mozilla.com', ben: 'web.push.apple.com' };
    for (const [name, host] of Object.entries(hosts))
      await room.ok('POST', `/v1/users/${name}/devices`, {
        kind: 'webpush',
        endpoint: `https://${host}/a`,
        keys: newSubscriber().keys,
      });
    let isDown = true;
    room.onCall(({ input }) => isDown && input.url?.includes('mozilla'), LOST_BEFORE, FOR_GOOD);
    const id = await room.emit('marketing_push', ana);
    for (let hours = 0; hours < 4; hours++) {
      expect(await room.outcomes(await room.emit('marketing_push', user('ben')))).toEqual(['sent']);
      await room.advance('1h');
    }
    isDown = false;
    await room.advance('5m');
    expect(await room.evidence(id)).toMatchObject({
      status: 'sent',
      attempts: [{ outcome: 'unknown' }, { outcome: 'accepted' }],
    });
  });
});

describe('bulk mail in doubt', () => {
  test.each(MAILERS)('is not lost to one 500 from %s', async (provider) => {
    const room = await start(stackOf(PLAIN, { mailers: [provider] }));
    await room.fault(provider, 'error_before_accept');
    const id = await room.emit('digest', ana);
    await room.advance('63m');
    expect([await room.outcomes(id), await recipients(room)]).toEqual([['delivered'], [ana.email]]);
  });

  test.each(['ses', 'postmark'])(
    'raises the alarm for receipts hours before it is given up, if %s sends none',
    async (provider) => {
      const room = await start(stackOf(PLAIN, { mailers: [provider] }));
      await room.fault('receipts', 'drop', FOR_GOOD);
      await room.fault(provider, 'error_before_accept');
      const id = await room.emit('digest', ana);
      await room.advance('65m');
      expect([await room.outcomes(id), await room.alarms()]).toEqual([
        ['unknown'],
        expect.arrayContaining(['ReceiptsSilent']),
      ]);
    },
  );

  test('goes again by push, under the same collapse key', async () => {
    const room = await start(stack);
    await room.ok('POST', '/v1/users/ana/devices', { kind: 'fcm', token: 't' });
    await room.fault('fcm', 'error_after_accept');
    const id = await room.emit('marketing_push', ana);
    await room.advance('7m');
    const keys = (await room.sent()).map(({ data }) => data.android.collapse_key);
    expect([await room.outcomes(id), keys]).toEqual([['sent'], [expect.any(String), keys[0]]]);
  });

  test('is unconfirmed at once by SMS, with an outcome and an alarm', async () => {
    const room = await start(stack);
    await room.fault('sms', 'error_before_accept');
    const id = await room.emit('marketing_sms', ana);
    await room.advance('1m');
    expect(await room.outcomes(id)).toEqual(['unconfirmed/no_witness_possible']);
    expect(await room.outcomesOnBus()).toMatchObject([
      { is: 'notification.unconfirmed', reason: 'no_witness_possible' },
    ]);
    expect(await room.alarms()).toEqual(['Unsent']);
  });

  test.each([
    ['has its receipt', 0, 'delivered'],
    ['has none, although later ones do', 2, 'unknown'],
  ])('takes a real mail for its witness: one that %s leaves it %s', async (_, dropped, status) => {
    const room = await start(stack);
    await room.fault('ses', 'error_before_accept', 2);
    const id = await room.emit('marketing', ana);
    await room.advance('1s');
    await room.fault('receipts', 'drop', dropped);
    await room.emit('marketing', user('ben'));
    await room.advance('10s');
    await room.fault('ses', 'error_before_accept');
    await room.emit('marketing', user('cy'));
    await room.advance('2h');
    expect(await room.outcomes(id)).toEqual([status]);
    expect(await room.sentTo(user('cy'))).toHaveLength(1);
  });
});

describe('a notification with an attempt in doubt ends unconfirmed', () => {
  const doubtful = async (type) => {
    const room = await start(stack);
    await room.fault('receipts', 'drop', 2);
    room.failMail(LOST_AFTER);
    return [room, await room.emit(type, ana)];
  };

  test.each([
    [
      'unsubscribed',
      'marketing',
      (room) => room.choose(ana, { topics: { news: { email: false } } }),
    ],
    ['suppressed', 'transactional', (room) => room.ok('PUT', `/v1/suppressions/${ana.email}`)],
    ['cancelled', 'transactional', (room, id) => room.act(id, 'cancel')],
    [
      'provider_rejected',
      'transactional',
      (room) => room.failMail({ before: { status: 400, code: 'MessageRejected' } }),
    ],
  ])('when it is then %s, and its last decision says so', async (reason, type, stop) => {
    const [room, id] = await doubtful(type);
    await stop(room, id);
    await room.advance('65m');
    const { status, decisions, ...evidence } = await room.evidence(id);
    expect([status, evidence.reason, decisions.at(-1).reason ?? decisions.at(-1).detail]).toEqual([
      'unconfirmed',
      reason,
      reason,
    ]);
    expect(await room.sent()).toHaveLength(1);
  });
});

test.each([
  ['dies', 'queued', { before: 'crash' }],
  ['fails', 'outcome', { before: { status: 400, code: 'OddError' } }],
])(
  'a sweep that always %s on reading the %s part of a large index still wakes what is due',
  async (_, part, fate) => {
    const room = await start(stack, { mayHaveDefects: true });
    const { items, resource } = room.cloud.dynamodb.tables[0];
    const id = await room.emit('transactional', ana, {}, { send_at: '2027-03-01T12:20:00Z' });
    const waiting = items.values().find(({ dueKey }) => dueKey);
    for (let n = 0; n < 1000; n++) {
      const Item = { ...waiting, pk: { S: `later${n}` }, wakeAt: { N: '9000000000000' } };
      room.cloud.endpoint.execute({
        service: 'dynamodb',
        operation: 'PutItem',
        input: { TableName: resource.ref, Item },
      });
    }
    await room.advance('18m');
    room.onCall(
      ({ caller, input }) =>
        /Sweep/.test(caller) && input.ExpressionAttributeValues?.[':partition']?.S.includes(part),
      fate,
      FOR_GOOD,
    );
    await room.advance('4m');
    expect(await room.outcomes(id)).toEqual(['delivered']);
  },
);

describe('while the ledger is down', () => {
  test('a 15-minute code waits no more than a minute beyond seven', async () => {
    const room = await start(stack);
    await room.fault('ledger', 'error', FOR_GOOD);
    await room.emit('code', ana);
    await downFor(room, '7m', 'ledger');
    await room.advance('61s');
    expect(await room.sent()).toHaveLength(1);
  });

  test('three hours dead-letter nothing, and raise the alarm for messages that keep failing', async () => {
    const room = await start(stack);
    await room.fault('ledger', 'error', FOR_GOOD);
    for (const klass of CLASSES) await room.emit(klass, ana);
    await room.advance('3h');
    expect(await room.alarms()).toEqual(['DeadLetters', 'SweepSilent']);
    await downFor(room, '0s', 'ledger');
    await room.advance('3m');
    expect([(await room.sent()).length, (await room.state()).dead_letters]).toEqual([4, 0]);
  });

  test.each([
    ['security', '60s'],
    ['security', '200s'],
    ['transactional', '2h'],
  ])('%s mail that SES took just before %s of that is not sent again', async (klass, time) => {
    const room = await start(stack);
    let isDown = false;
    room.onCall(isMail, () => {
      isDown = true;
      return {};
    });
    room.onCall(({ service }) => isDown && service === 'dynamodb', LOST_BEFORE, FOR_GOOD);
    const id = await room.emit(klass, ana);
    await room.advance(time);
    isDown = false;
    await room.advance('10m');
    expect([await room.outcomes(id), await recipients(room)]).toEqual([['delivered'], [ana.email]]);
  });
});
