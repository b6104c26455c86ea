// What a real account has and a lenient sandbox would hide: its settings, names, rates and limits.

import { Api } from '../../client/api.ts';
import { deploymentTag } from '../../core/sending/tags.ts';
import { bounce, emailType, PLAIN, stackOf, start, tagged, user } from './room.ts';

const ana = user('ana');
const linked = { email: { subject: 'Hi', html: '<a href="https://example.com/reset">Reset</a>' } };
const stack = stackOf(
  Object.fromEntries(
    Object.entries(PLAIN).map(([name, type]) => [name, { ...type, channels: linked }]),
  ),
);

describe("the SES account's settings", () => {
  test('a guess that an address is invalid stops only bulk mail, and blocks nothing', async () => {
    const room = await start(stack, { ses: { doubted: [ana.email] } });
    const ids = [];
    for (const klass of ['marketing', 'security', 'transactional']) {
      ids.push(await room.emit(klass, ana, {}, { campaign: klass }));
      await room.advance('10s');
    }
    expect((await Promise.all(ids.map((id) => room.outcomes(id)))).flat()).toEqual([
      'failed/provider_rejected',
      'delivered',
      'delivered',
    ]);
    expect(await room.suppressed()).toEqual([]);
    expect(
      room.cloud.cloudwatch.metrics.filter(({ name }) => /^(\w+Bounces|Bounced)$/.test(name)),
    ).toEqual([]);
  });

  test('tracking rewrites no link in security or transactional mail', async () => {
    const room = await start(stack, { ses: { tracksClicks: true } });
    for (const klass of ['security', 'transactional', 'marketing']) await room.emit(klass, ana);
    const isKept = (await room.sent()).map(({ html }) =>
      html.includes('"https://example.com/reset"'),
    );
    expect(isKept).toEqual([true, true, false]);
  });
});

describe('a table with a long name', () => {
  test('sends by Postmark, whose receipts match', async () => {
    const room = await start(stackOf(PLAIN, { mailers: ['postmark'] }));
    expect(room.cloud.dynamodb.tables[0].resource.name.length).toBeGreaterThan(80);
    const id = await room.emit('transactional', ana);
    await room.advance('10s');
    expect(await room.outcomes(id)).toEqual(['delivered']);
  });

  test('still matches a receipt that is tagged with the whole name', async () => {
    const room = await start(stack);
    await room.fault('receipts', 'drop', 10);
    const id = await room.emit('transactional', ana);
    const [mail] = await room.sent();
    const tags = { ...mail.tags, postroom_deployment: room.cloud.dynamodb.tables[0].resource.name };
    await room.sns(bounce(ana.email, tagged({ ...mail, message_id: 'other', tags })));
    expect(await room.outcomes(id)).toEqual(['bounced/hard_bounce']);
  });

  test('has a tag that every provider takes, whatever its name', () => {
    for (const name of ['a'.repeat(80), 'a'.repeat(255), 'ledger.restored']) {
      expect(deploymentTag(name)).toMatch(/^[\w-]{1,80}$/);
    }
  });
});

test("an unsubscribe through Postmark's own link is an opt-out, which a replay does not renew", async () => {
  const room = await start(stackOf(PLAIN, { mailers: ['postmark'] }));
  await room.emit('marketing', ana);
  const [{ message_id: MessageID, tags: Metadata }] = await room.sent();
  const { secrets, now: ChangedAt } = await room.advance('1m');
  const change = { RecordType: 'SubscriptionChange', Origin: 'Recipient', SuppressSending: true };
  const record = {
    ...change,
    SuppressionReason: 'ManualSuppression',
    Recipient: ana.email,
    MessageID,
    Metadata,
    ChangedAt,
  };
  const report = async () => {
    await room.ok('POST', '/v1/feeds/postmark', record, {
      authorization: `Basic ${btoa(`x:${secrets.postmark}`)}`,
    });
    await room.advance('1m');
  };
  const outcomeOf = async (type, to) => (await room.outcomes(await room.emit(type, to)))[0];

  await report();
  expect(await outcomeOf('marketing', { ...ana, email: 'new@example.com' })).toBe(
    'skipped/unsubscribed',
  );
  expect(await outcomeOf('marketing', { email: ana.email })).toBe('skipped/unsubscribed');
  expect(await outcomeOf('security', ana)).toBe('sent');
  expect(await room.outcomesOnBus()).toMatchObject([
    { is: 'user.unsubscribed', user_id: 'ana', via: 'provider' },
  ]);

  await room.choose(ana, { channels: { email: true } });
  await report();
  expect(await outcomeOf('marketing', ana)).toBe('sent');
});

describe("providers' rates", () => {
  const phones = (count, from = 0) =>
    Array.from({ length: count }, (_, n) => ({ phone: `+1202555${1100 + from + n}` }));
  const bySms = (text) => ({ channels: { sms: { text } }, quietHours: false });
  const types = {
    ...PLAIN,
    sale: emailType('sale', 'marketing', bySms('Sale')),
    essay: emailType('essay', 'marketing', bySms('Word '.repeat(70))),
    note: emailType('note', 'transactional', bySms('Note')),
    code: emailType('code', 'security', { channels: { sms: { text: 'Code' } } }),
  };
  const refusedBy = (room, provider) => room.cloud.world.limits.of(provider).refused;

  test.each([
    ['sms', 1, 'default', 'sale', phones(40)],
    ['sms', 3, 3, 'essay', phones(40)],
    ['resend', 2, 'default', 'marketing', Array.from({ length: 40 }, (_, n) => user(`u${n}`))],
  ])(
    '%s at %d a second, with ratePerSecond %s, refuses none of a campaign of %s',
    async (provider, limit, rate, type, to) => {
      const options = { mailers: ['resend'], rates: { [provider]: rate } };
      const room = await start(stackOf(types, options), {
        account: { rates: { [provider]: limit } },
      });
      await room.emit(type, to);
      await room.advance('6m');
      expect([(await room.sent()).length, refusedBy(room, provider)]).toEqual([40, 0]);
    },
  );

  test('at one SMS a second, a code goes within six seconds behind a campaign, and mail does not wait', async () => {
    const room = await start(stackOf(types, { rates: { sms: 'default' } }), {
      account: { rates: { sms: 1 } },
    });
    await room.emit('sale', phones(100));
    await room.emit('sale', phones(100, 100));
    for (const to of phones(6, 500)) {
      const id = await room.emit('code', to);
      await room.advance('6s');
      expect((await room.outcomes(id))[0]).toMatch(/sent|delivered/);
    }
    await room.emit('marketing', ana);
    await room.advance('10s');
    expect(await room.sentTo(ana)).toHaveLength(1);
    expect((await room.sent()).length).toBeLessThan(100);
  });

  test("SES's ratePerSecond is a ceiling on what SES reports", async () => {
    const room = await start(stackOf(PLAIN, { rates: { ses: 5 } }));
    await room.emit(
      'marketing',
      Array.from({ length: 60 }, (_, n) => user(`u${n}`)),
    );
    await room.advance('10s');
    expect((await room.sent()).length).toBeGreaterThanOrEqual(38);
    expect((await room.sent()).length).toBeLessThanOrEqual(44);
  });
});

describe("a new account's concurrency", () => {
  test('a flood on an open route is throttled, and the other routes are not', async () => {
    const room = await start(stack, { account: { throttlesRoutes: true } });
    const statuses = [];
    for (let n = 0; n < 40; n++) statuses.push((await room.call('GET', '/u/guess')).status);
    expect(statuses).toEqual([...Array(25).fill(404), ...Array(15).fill(429)]);
    expect((await room.post({ event_id: 'e', event_type: 'security', to: ana })).status).toBe(202);
  });

  test('security mail whose worker was throttled is back within its timeout', async () => {
    const room = await start(stack, { account: { concurrency: 10 } });
    room.onCall(({ caller }) => caller.includes('Api'), { before: 'hang' }, 10);
    const slow = { method: 'GET', path: '/v1/users/ben', headers: {}, body: Buffer.alloc(0) };
    for (let n = 0; n < 10; n++) void room.cloud.api.serve(slow);
    await room.emit('security', ana);
    await room.advance('14s');
    expect(await room.sentTo(ana)).toEqual([]);
    await room.advance('2s');
    expect(await room.sentTo(ana)).toHaveLength(1);
  });
});

test.each(['100%', 'a%41', 'a#b', 'a?b', 'a%2Fb'])(
  'the id %s reaches the API as it was written',
  async (id) => {
    const room = await start(stack);
    const api = new Api({ url: room.url });
    await room.emit('transactional', { ...ana, user_id: id }, {}, { event_id: id });
    expect((await api.getEvent(id)).notifications).toMatchObject([{ user_id: id }]);
    expect(await api.patchUser(id, { name: 'A' })).toMatchObject({ user_id: id });
  },
);

test("an export's pages stay within Lambda's 6 MB, and together hold everything", async () => {
  const room = await start(stackOf({ big: emailType('big', 'transactional') }));
  // Each quote is four characters in the reply.
  for (let n = 0; n < 105; n++) await room.emit('big', ana, { n, text: '"'.repeat(16_000) });
  const numbers = [];
  for (let cursor = ''; cursor !== null; ) {
    const page = await room.get(`/v1/users/ana/export?limit=100${cursor && `&cursor=${cursor}`}`);
    numbers.push(...page.notifications.map(({ content }) => content.data.n));
    cursor = page.next_cursor;
  }
  expect(numbers.sort((a, b) => a - b)).toEqual([...Array(105).keys()]);
});
