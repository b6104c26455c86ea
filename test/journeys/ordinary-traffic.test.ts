// Except for marketing's cap and repeat window, a default never drops a message that says something
// new.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { emailType, PLAIN, scratch, sesEvent, stackOf, start, tagged, user } from './room.ts';

const mail = (text) => ({ channels: { email: { subject: 'S', text } } });
const types = {
  ...PLAIN,
  order: emailType('order', 'transactional'),
  unlimited: emailType('unlimited', 'transactional', { loopLimit: false }),
  reply: emailType('reply', 'digest'),
  capped: emailType('capped', 'digest', { frequencyCap: { limit: 4, per: '24h' } }),
  reset: emailType('reset', 'security', { example: { url: 'u' }, ...mail('Open {{ data.url }}') }),
  reminder: emailType('reminder', 'transactional', { delay: '5m', cancelKey: 'booking' }),
  like: { event: 'like', class: 'digest', topic: 'news', into: 'likes', example: {} },
};
const digests = {
  likes: {
    when: { window: '5m' },
    topic: 'news',
    channels: { email: { subject: '{{ total }}', text: 'x' } },
  },
};
const stack = stackOf(types, { catalog: { digests } });
const ana = user('ana');

async function burst(room, type, count, dataOf = (n) => ({ n })) {
  for (let n = 0; n < count; n++)
    await room.put(type, { event_id: `${type}-${n}-${count}`, to: ana, data: dataOf(n) });
  await room.advance('1m');
}

const bytesOfSlots = (room) =>
  JSON.stringify(
    [...room.cloud.dynamodb.tables[0].items.values()].filter(({ sk }) => sk.S.startsWith('slots')),
  ).length;

describe('the loop guard, by default', () => {
  test('lets 25 different orders through, and holds the 21st that says the same, whatever the order of its keys', async () => {
    const room = await start(stack);
    await burst(room, 'order', 25);
    expect(await room.sent()).toHaveLength(25);
    await burst(room, 'order', 22, (n) => (n % 2 ? { a: 1, b: 2 } : { b: 2, a: 1 }));
    expect(await room.sent()).toHaveLength(45);
    expect(await room.all('/v1/notifications?status=held')).toHaveLength(2);
    expect(await room.outcomes(await room.emit('order', ana, { fresh: true }))).toEqual(['sent']);
  });

  test('raises an alarm at 500 in an hour, holds none of them, and keeps its row small', async () => {
    const room = await start(stack);
    await burst(room, 'order', 100);
    const size = bytesOfSlots(room);
    await burst(room, 'order', 399, (n) => ({ m: n }));
    expect(await room.alarms()).toEqual([]);
    await burst(room, 'order', 1, () => ({ last: true }));
    expect([(await room.sent()).length, await room.alarms()]).toEqual([500, ['Held']]);
    expect(bytesOfSlots(room)).toBeLessThan(1.05 * size);
  });
});

test('a type with loopLimit: false adds nothing to the row that its class shares', async () => {
  const room = await start(stack);
  await room.emit('order', ana);
  const size = bytesOfSlots(room);
  await burst(room, 'unlimited', 60, () => ({}));
  expect([(await room.sent()).length, bytesOfSlots(room)]).toEqual([61, size]);
});

test("a digest-class type with no digest has no cap, and its traffic does not grow the row that another type's cap reads", async () => {
  const room = await start(stack);
  await burst(room, 'reply', 60);
  const size = bytesOfSlots(room);
  await burst(room, 'reply', 61, (n) => ({ m: n }));
  expect(await room.sent()).toHaveLength(121);
  expect(bytesOfSlots(room)).toBeLessThan(1.05 * size);
  expect(await room.outcomes(await room.emit('capped', ana))).toEqual(['skipped/frequency_cap']);
});

test('the default cap leaves alone a channel that has no digest to overflow to', async () => {
  const channels = { email: { subject: 'S', text: 'x' }, inbox: { title: 'T' } };
  const room = await start(
    stackOf({ like: { ...types.like, channels } }, { catalog: { digests } }),
  );
  await burst(room, 'like', 4);
  const found = await room.all('/v1/notifications?user_id=ana');
  expect(found.filter(({ channel }) => channel === 'inbox').map(({ status }) => status)).toEqual(
    Array(4).fill('sent'),
  );
  expect(found.filter(({ reason }) => reason === 'digested')).toHaveLength(1);
});

describe('beside a good address', () => {
  test.each([
    [{ user_id: null }, []],
    [{ user_id: ' ' }, []],
    [{ time_zone: 'GMT+9' }, ['to.time_zone']],
    [{ locale: 'ko_KR.UTF-8' }, ['to.locale']],
    [{ name: 7, phone: 12025550100 }, ['to.phone', 'to.name']],
  ])('%j stops no reset, and the problems name %j', async (fields, named) => {
    const room = await start(stack);
    const event = {
      event_id: 'e',
      event_type: 'reset',
      to: { email: ana.email, ...fields },
      data: { url: 'u' },
    };
    const { status, body } = await room.post(event);
    await room.advance();
    expect([status, body.problems.map(({ field }) => field)]).toEqual([202, named]);
    expect((await room.event('e')).problems).toMatchObject(
      named.map((field) => ({ field, code: 'left_out' })),
    );
    expect([(await room.sent()).length, (await room.state()).rejected]).toEqual([1, 0]);
  });

  test('an unreadable field that the template must print is refused for what is wrong with it', async () => {
    const room = await start(
      stackOf({ named: emailType('named', 'transactional', mail('{{ user.name }}')) }),
    );
    const { body } = await room.post({
      event_id: 'e',
      event_type: 'named',
      to: { email: ana.email, name: { a: 1 } },
    });
    expect(body).toMatchObject({ status: 422, code: 'invalid_field', field: 'to.name' });
  });
});

test.each([
  '{{ data.url }}',
  '{{ data.url | url_encode }}',
  '{{ "https://example.com/" | append: data.url }}',
])('a security message that would print a null by %s is refused, naming it', async (text) => {
  const room = await start(stackOf({ reset: { ...types.reset, ...mail(text) } }));
  expect(
    (await room.post({ event_id: 'e', event_type: 'reset', to: ana, data: { url: null } })).body,
  ).toMatchObject({
    status: 422,
    code: 'missing_variable',
    field: 'data.url',
  });
});

test('a security message may test a null, loop over it or give it a default, and any other may print it', async () => {
  const careful =
    '{% if data.url %}x{% endif %}{% for a in data.url %}x{% endfor %}{{ data.url | default: "none" }}';
  const order = emailType('order', 'transactional', {
    example: { url: 'u' },
    ...mail('[{{ data.url }}]'),
  });
  const room = await start(stackOf({ reset: { ...types.reset, ...mail(careful) }, order }));
  for (const type of ['reset', 'order']) await room.emit(type, ana, { url: null });
  expect((await room.sent()).map(({ text }) => text)).toEqual(['none', '[]']);
});

test.each([
  ['its key was cancelled', (room) => room.ok('POST', '/v1/cancellations', { key: 'booking' })],
  ['its user was erased', (room) => room.ok('DELETE', '/v1/users/ana')],
])(
  'a reminder that is emitted just after %s goes, and one from just before does not',
  async (_, cancel) => {
    const room = await start(stack);
    await room.advance('0.2s');
    const before = await room.emit('reminder', ana);
    await cancel(room);
    const after = await room.emit('reminder', ana);
    await room.advance('6m');
    expect([await room.outcomes(before), await room.outcomes(after)]).toEqual([
      ['skipped/cancelled'],
      ['delivered'],
    ]);
  },
);

test('a retry or an approval does not run the rules on scheduled mail before its time', async () => {
  const room = await start(stack);
  const id = await room.emit('reminder', { user_id: 'ana' });
  await room.act(id, 'retry');
  await room.advance('1m');
  await room.ok('PATCH', '/v1/users/ana', { email: ana.email });
  await room.advance('6m');
  expect(await room.outcomes(id)).toEqual(['delivered']);
});

describe('soft bounces', () => {
  const FULL = { action: 'failed', status: '5.2.2' };
  async function bounceLast(room, recipient) {
    const detail = {
      timestamp: (await room.state()).now,
      bounceType: 'Transient',
      bounceSubType: 'General',
    };
    const bouncedRecipients = [{ emailAddress: ana.email, ...recipient }];
    await room.sns(
      sesEvent('Bounce', { ...detail, bouncedRecipients }, tagged((await room.sent()).at(-1))),
    );
  }
  async function forDays(room, days, recipient) {
    for (let day = 0; day < days; day++) {
      await room.emit('transactional', ana);
      await room.advance('5s');
      await bounceLast(room, recipient);
      // Nothing is waiting, so the day need not be lived through.
      room.cloud.world.clock.now += 86_400_000;
      await room.advance('1m');
    }
  }
  const fates = async (room) => [
    ...(await room.outcomes(await room.emit('marketing', ana))),
    ...(await room.outcomes(await room.emit('transactional', ana))),
  ];

  test.each([
    ['a failure after', FULL, '5s', 'bounced/soft_bounce'],
    ['a failure before', FULL, '0s', 'bounced/soft_bounce'],
    ['an auto-reply after', {}, '5s', 'delivered'],
  ])('%s its delivery receipt leaves a mail %s', async (_, recipient, wait, outcome) => {
    const room = await start(stack);
    const id = await room.emit('transactional', ana);
    await room.advance(wait);
    await bounceLast(room, recipient);
    await room.advance('5s');
    expect(await room.outcomes(id)).toEqual([outcome]);
  });

  test('on five days suppress bulk mail, until a mail is delivered', async () => {
    const room = await start(stack);
    await forDays(room, 4, FULL);
    expect(await room.suppressed()).toEqual([]);
    await forDays(room, 1, FULL);
    expect(await room.all('/v1/suppressions')).toMatchObject([
      { address: ana.email, reason: 'soft_bounces', about_bulk_mail: true },
    ]);
    expect(await fates(room)).toEqual(['skipped/suppressed', 'sent']);
    await room.advance('5s');
    expect([await room.suppressed(), await fates(room)]).toEqual([[], ['sent', 'sent']]);
  });

  test('that are auto-replies suppress nothing', async () => {
    const room = await start(stack);
    await forDays(room, 6, {});
    expect([await room.suppressed(), await fates(room)]).toEqual([[], ['sent', 'sent']]);
  });
});

describe('a renamed type', () => {
  const old = emailType('offer', 'marketing', {
    delay: '20m',
    dedupKey: '{{ data.n }}',
    cancelKey: '{{ data.n }}',
    example: { n: 1 },
    frequencyCap: false,
    repeatWindow: false,
    cancelOn: ['bought'],
  });
  async function renamed(rest) {
    const dataDirectory = scratch();
    const before = await start(stackOf({ old_name: old }), { dataDirectory });
    const ids = [
      await before.emit('offer', ana, { n: 1 }),
      await before.emit('offer', ana, { n: 2 }),
    ];
    await before.emit('bought', ana, { n: 2 });
    await before.stop();
    return [
      await start(stackOf({ new_name: { ...old, ...rest } }), { dataDirectory, seed: 'second' }),
      ...ids,
    ];
  }

  test('with formerly keeps its waiting mail, its cancellations and its dedup keys', async () => {
    const [room, waiting, cancelled] = await renamed({ formerly: 'old_name' });
    await room.emit('offer', ana, { n: 1 });
    await room.advance('25m');
    expect([await room.outcomes(waiting), await room.outcomes(cancelled)]).toEqual([
      ['delivered'],
      ['skipped/cancelled'],
    ]);
    expect(await room.sent()).toHaveLength(1);
  });

  test('without it fails its waiting mail, with an alarm', async () => {
    const [room, waiting] = await renamed({});
    await room.advance('22m');
    expect([await room.outcomes(waiting), await room.alarms()]).toEqual([
      ['failed/type_removed'],
      ['Unsent'],
    ]);
  });

  test('cannot take a name that is in use', () => {
    expect(() => stackOf({ a: old, b: { ...old, formerly: ['a'] } })).toThrow(
      /types.b.formerly lists a, which is still the name/,
    );
  });
});

describe('a digest', () => {
  test('says that it left out an attachment, which the other mail of the event carries', async () => {
    const folder = scratch();
    writeFileSync(join(folder, 'a.pdf'), 'a');
    const both = { like: types.like, direct: emailType('like', 'transactional') };
    const room = await start(stackOf(both, { catalog: { digests }, hasAttachments: true }), {
      attachments: folder,
    });
    const id = await room.emit('like', ana, {}, { attachments: [{ key: 'a.pdf' }] });
    expect((await room.event(id)).problems).toMatchObject([
      { field: 'attachments', detail: expect.stringContaining('left out of like') },
    ]);
    expect((await room.sent())[0].attachments).toHaveLength(1);
  });

  test('that is renamed with formerly goes on collecting', async () => {
    const dataDirectory = scratch();
    const before = await start(stack, { dataDirectory });
    await before.emit('like', ana);
    await before.stop();
    const catalog = { digests: { roundup: { ...digests.likes, formerly: 'likes' } } };
    const room = await start(stackOf({ like: { ...types.like, into: 'roundup' } }, { catalog }), {
      dataDirectory,
      seed: 'second',
    });
    await room.emit('like', ana);
    await room.advance('6m');
    expect((await room.sent()).map(({ subject }) => subject)).toEqual(['2']);
  });

  test('keeps the items for a work address apart from those for the home address, inline or from the profile', async () => {
    const room = await start(stack);
    await room.ok('PATCH', '/v1/users/ana', { email: 'home@example.com' });
    for (const email of [
      'work@example.com',
      'home@example.com',
      'work@example.com',
      undefined,
      'WORK@example.com',
    ])
      await room.emit('like', { user_id: 'ana', email });
    await room.advance('6m');
    expect(
      (await room.sent()).map(({ to, subject }) => `${to.toLowerCase()} ${subject}`).sort(),
    ).toEqual(['home@example.com 2', 'work@example.com 3']);
  });
});

test('the rejected queue keeps only the recipients that failed, and a redrive sends to them alone', async () => {
  const dataDirectory = scratch();
  const named = emailType('named', 'transactional', mail('{{ user.name }}'));
  const before = await start(stackOf({ named }), { dataDirectory });
  await before.emit('named', [
    { email: 'good@example.com', name: 'Good' },
    { email: 'nameless@example.com' },
  ]);
  const [{ body }] = before.queue(/Rejected[0-9A-F]/).messages.values();
  expect(JSON.parse(body).detail.to).toEqual([{ email: 'nameless@example.com' }]);
  await before.stop();

  const after = await start(stackOf({ named: emailType('named', 'transactional') }), {
    dataDirectory,
    seed: 'second',
  });
  await after.ok('POST', '/v1/dead-letters/rejected/redrive', {});
  await after.advance('5s');
  expect((await after.sent()).map(({ to }) => to)).toEqual([
    'good@example.com',
    'nameless@example.com',
  ]);
});
