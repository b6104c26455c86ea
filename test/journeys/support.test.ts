// What support can find out, and what is kept of what they do.

import { doctorCommand } from '../../cli/commands/doctor/command.ts';
import { explainCommand } from '../../cli/commands/explain/command.ts';
import { campaignsCommand } from '../../cli/commands/operate/campaigns.ts';
import { retryCommand } from '../../cli/commands/operate/retry.ts';
import { Api } from '../../client/api.ts';
import { alarmDescription, readAlarm } from '../../core/stack/alarms.ts';
import { runCommand } from '../cli/in-process.ts';
import { emailType, FOR_GOOD, LOST_AFTER, PLAIN, scratch, stackOf, start, user } from './room.ts';

const [ana, ben] = [user('ana'), user('ben')];
const stack = stackOf({
  ...PLAIN,
  echo: emailType('echo', 'transactional', {
    example: { say: 'Hi' },
    channels: { email: { subject: '{{ data.say }}', text: 'Text' } },
  }),
  later: emailType('later', 'transactional', { delay: '1h' }),
  cart: emailType('cart', 'transactional', { delay: '1h', cancelKey: 'cart', cancelOn: ['paid'] }),
  bell: emailType('bell', 'digest', { channels: { inbox: { title: 'Title' } } }),
  refund: emailType('refund', 'transactional', { approval: 'required' }),
});
const explain = async (room, what) =>
  (await runCommand(explainCommand, what, '--url', room.url)).text;
const refusedFor = async (room, query) =>
  (await room.all(`/v1/rejections?${query}`)).map(({ event_id }) => event_id);

describe('a refused event', () => {
  test('is found by the user, the address, or the address in their profile, until it is mended', async () => {
    const room = await start(stack);
    await room.ok('PATCH', '/v1/users/ben', { email: ben.email });
    await room.emit('echo', [ana, { user_id: 'ben' }], {}, { event_id: 'thin', tenant: 'red' });
    for (const who of ['ana', 'ANA@example.com', 'ben', ben.email]) {
      expect(await explain(room, who)).toMatch(
        /^The event echo \(thin\) in the tenant red was refused for them.*\n {2}.*data\.say/,
      );
    }
    expect(await refusedFor(room, 'user_id=ana&tenant=blue')).toEqual([]);
    await room.advance('1s');
    await room.emit(
      'echo',
      [ana, { user_id: 'ben' }],
      { say: 'Hi' },
      { event_id: 'thin', tenant: 'red' },
    );
    expect(await explain(room, ana.email)).not.toContain('refused');
  });

  test('is found only by those whom it failed for, each with their own cause', async () => {
    const room = await start(stack);
    const to = [ana, { user_id: 'ben', email: 'nope' }, 'cy@example.com'];
    await room.emit('transactional', to, {}, { event_id: 'part' });
    const causes = async (query) =>
      (await room.all(`/v1/rejections?${query}`)).flatMap(({ problems }) =>
        problems.map(({ field }) => field),
      );
    expect(await causes('user_id=ana')).toEqual([]);
    expect(await causes('user_id=ben')).toEqual(['to[1].email']);
    expect(await causes('address=cy@example.com')).toEqual(['to[2]']);
    expect((await room.call('GET', '/v1/rejections')).status).toBe(422);
  });

  test('leaves nothing of an erased user in the ledger, even if it comes late', async () => {
    const room = await start(stack);
    const { now: timestamp } = await room.state();
    await room.emit('echo', ana, {}, { event_id: 'private-1' });
    await room.ok('DELETE', '/v1/users/ana');
    await room.emit('echo', ana, {}, { event_id: 'private-2', timestamp });
    expect(await refusedFor(room, `address=${ana.email}`)).toEqual([]);
    expect(room.stored()).not.toContain('private-');
  });
});

test('mail that names only a user is found at the address that their profile has now', async () => {
  const room = await start(stack);
  await room.ok('PATCH', '/v1/users/ana', { email: ana.email });
  await room.emit('later', { user_id: 'ana' });
  await room.emit('later', { user_id: 'ana', email: 'work@example.com' });
  const at = async (address) => (await room.all(`/v1/notifications?address=${address}`)).length;
  expect(await explain(room, ana.email)).toContain('deferred (scheduled)');
  expect(await at(ana.email)).toBe(1);
  await room.ok('PATCH', '/v1/users/ana', { email: 'new@example.com' });
  expect([await at(ana.email), await at('new@example.com')]).toEqual([0, 1]);
  await room.ok('PATCH', '/v1/users/ana', { email: null });
  expect(await at('new@example.com')).toBe(0);
});

test("a removed suppression is in the address's story and the next mail's, and ten are kept", async () => {
  const room = await start(stack);
  const path = `/v1/suppressions/${ana.email}`;
  const before = await room.emit('transactional', ana);
  for (let round = 0; round < 12; round++) {
    await room.advance('1m');
    await room.ok('PUT', path, { reason: 'complaint' });
    await room.ok('DELETE', path);
    await room.ok('DELETE', path);
  }
  await room.advance('1m');
  const removal =
    /user\/sandbox removed the address's suppression \(complaint, since 2027-03-01 12:12/;
  expect(await explain(room, await room.emit('transactional', ana))).toMatch(removal);
  expect(await explain(room, before)).not.toContain('removed');
  const times = (await room.all(`${path}/removals`)).map(({ at }) => at.slice(14, 16));
  expect(times.join()).toBe('12,11,10,09,08,07,06,05,04,03');
});

test('each retry keeps the steps before it, up to ten, and an approval outlasts them', async () => {
  const room = await start(stack);
  await room.ok('PUT', `/v1/suppressions/${ana.email}`, {});
  const id = await room.emit('refund', ana);
  const act = async (action) => {
    expect((await room.act(id, action)).status).toBe(200);
    await room.advance('10s');
  };
  const verdicts = async () => (await room.evidence(id)).decisions.map(({ verdict }) => verdict);
  for (const action of ['cancel', 'retry', 'approve', 'retry']) await act(action);
  expect((await verdicts()).join(' ')).toBe(
    'held skipped retried held approved skipped retried skipped',
  );

  for (let more = 0; more < 20; more++) await act('retry');
  expect(await verdicts()).toEqual([
    'held',
    'skipped',
    'approved',
    ...Array(10).fill(['retried', 'skipped']).flat(),
  ]);
  expect(await explain(room, id)).toContain('there had been 12 before this');
  await room.ok('DELETE', `/v1/suppressions/${ana.email}`);
  await act('retry');
  expect(await room.outcomes(id)).toEqual(['delivered']);
});

test('retry asks first about one that was in doubt, even once it is only deferred', async () => {
  const room = await start(stack);
  await room.fault('receipts', 'drop', FOR_GOOD);
  room.failMail(LOST_AFTER);
  const id = await room.emit('marketing', ana);
  await room.advance('1m');
  await room.fault('ses', 'paused', FOR_GOOD);
  for (const action of ['cancel', 'retry']) await room.act(id, action);
  await room.advance('1m');
  const { notification_id, status } = await room.evidence(id);
  const { text } = await runCommand(retryCommand, notification_id, '--url', room.url);
  expect([status, text]).toEqual(['deferred', expect.stringContaining('may have arrived already')]);
  expect(await explain(room, id)).toContain('It may have gone once already.');
});

test('waiting mail that has been cancelled says so, and is offered no retry afterwards', async () => {
  const room = await start(stack);
  const id = await room.emit('cart', ana);
  await room.ok('POST', '/v1/cancellations', { key: 'cart' });
  expect(await explain(room, id)).toMatch(
    /Put off until .* it will be stopped, because its cancelKey was cancelled/,
  );
  await room.advance('2h');
  expect(await room.evidence(id)).toMatchObject({ status: 'skipped', actions: [] });
});

test('a bounced mail is offered a retry only once its address or its suppression has changed', async () => {
  const room = await start(stack);
  await room.ok('PATCH', '/v1/users/ana', { email: 'bounce@simulator.amazonses.com' });
  const id = await room.emit('transactional', { user_id: 'ana' });
  await room.advance('10s');
  const { notification_id, status, actions } = await room.evidence(id);
  expect([status, actions]).toEqual(['bounced', []]);
  const retry = () => runCommand(retryCommand, notification_id, '--url', room.url);
  expect((await retry()).text).toContain('not retried: the address has been suppressed');

  await room.act(id, 'retry');
  await room.advance('10s');
  expect(await explain(room, id)).toContain(
    'It was sent and did not arrive. It was not sent again',
  );
  await room.ok('PATCH', '/v1/users/ana', { email: ana.email });
  expect((await retry()).code).toBe(0);
  await room.advance('10s');
  expect(await room.outcomes(id)).toEqual(['delivered']);
});

test('mail to someone who has unsubscribed is offered a retry only once they subscribe', async () => {
  const room = await start(stack);
  await room.ok('PATCH', '/v1/users/ana', { email: ana.email });
  await room.choose(ana, { topics: { news: { email: false } } });
  const id = await room.emit('marketing', { user_id: 'ana' });
  const { notification_id, actions } = await room.evidence(id);
  expect(actions).toEqual([]);
  const { text } = await runCommand(retryCommand, notification_id, '--url', room.url);
  expect(text).toContain('not retried: they unsubscribed from news');

  await room.choose(ana, { topics: { news: { email: true } } });
  expect(await room.evidence(id)).toMatchObject({ obstacle: null, actions: ['retry'] });
});

test('the same holds on a channel with no address', async () => {
  const room = await start(stack);
  await room.choose(ana, { topics: { news: { inbox: false } } });
  const id = await room.emit('bell', ana);
  expect(await room.evidence(id)).toMatchObject({
    obstacle: { reason: 'unsubscribed' },
    actions: [],
  });

  await room.choose(ana, { topics: { news: { inbox: true } } });
  expect(await room.evidence(id)).toMatchObject({ obstacle: null, actions: ['retry'] });
});

test('an event that cancels says which types', async () => {
  const room = await start(stack);
  const waiting = await room.emit('cart', ana);
  const paid = await room.emit('paid');
  expect((await room.event(waiting)).cancels).toEqual([]);
  expect((await room.event(paid)).cancels).toEqual(['cart']);
  expect(await explain(room, paid)).toMatch(/cancels any waiting cart .* It has no tenant/);
  await room.emit('paid', undefined, {}, { event_id: 'paid', tenant: 'red' });
  expect((await room.get('/_sandbox/mailbox')).items[0]).toMatchObject({
    subject: 'The event paid (paid) only cancels',
    causes: [expect.stringContaining('in the tenant red')],
  });
});

test("mail that someone else's opt-out stopped can be retried at the user's new address", async () => {
  const room = await start(stack);
  await room.ok('PATCH', '/v1/users/ana', { email: ben.email });
  await room.emit('marketing', ben);
  await room.oneClick((await room.sent())[0]);
  const id = await room.emit('marketing', { user_id: 'ana' });
  await room.ok('PATCH', '/v1/users/ana', { email: ana.email });
  expect(await room.evidence(id)).toMatchObject({ reason: 'unsubscribed', actions: ['retry'] });
});

test('held mail whose type has left the catalog says so, and is offered no approval', async () => {
  const dataDirectory = scratch();
  const before = await start(stack, { dataDirectory });
  const id = await before.emit('refund', ana);
  await before.stop();
  const after = await start(stackOf(), { dataDirectory, seed: 'second' });
  expect(await after.evidence(id)).toMatchObject({ status: 'held', actions: ['cancel'] });
  expect(await explain(after, id)).toMatch(/will be stopped, because refund .* no longer in the/);
});

test("a cancelled campaign's held mail is closed: at once, or by its recount if it comes late", async () => {
  const room = await start(stack);
  const hold = (to, rest) => room.emit('refund', to, {}, { campaign: 'c', ...rest });
  const [early, others] = [await hold(ana), await hold(ana, { tenant: 'red' })];
  await room.ok('POST', '/v1/campaigns/c/cancel');
  expect(await room.outcomes(early)).toEqual(['skipped/cancelled']);
  const late = await hold(ben);
  expect((await room.evidence(late)).actions).toEqual(['cancel']);
  await room.advance('30m');
  expect([await room.outcomes(late), await room.outcomes(others, 'red')]).toEqual([
    ['skipped/cancelled'],
    ['held/approval_required'],
  ]);
  expect((await room.get('/v1/campaigns/c')).counts).toEqual({ skipped: 2 });
});

test('a filtered search gives full pages, with nothing missed or repeated', async () => {
  const room = await start(stack);
  for (let batch = 0; batch < 6; batch++) {
    const some = (size) => Array.from({ length: size }, (_, place) => user(`u${batch}-${place}`));
    await room.emit('refund', some(4), {}, { campaign: 'c' });
    await room.emit('later', some(20), {}, { campaign: 'c' });
    await room.advance('1s');
  }
  const path = '/v1/notifications?campaign=c&status=held&limit=10';
  expect((await room.get(path)).items).toHaveLength(10);
  const ids = (await room.all(path)).map(({ notification_id }) => notification_id);
  expect([ids.length, new Set(ids).size]).toEqual([24, 24]);
});

test.each(['ready?', '..', 'a/../b', '-'])(
  'the id %s names its own user, event and campaign',
  async (id) => {
    const room = await start(stack);
    const api = new Api({ url: room.url });
    await api.patchUser(id, { email: ana.email });
    await room.emit('later', { user_id: id }, {}, { event_id: id, campaign: id });
    expect((await api.getUser(id)).user_id).toBe(id);
    expect((await api.getEvent(id)).notifications).toHaveLength(1);
    expect(await api.pauseCampaign(id)).toMatchObject({ campaign: id, counts: { deferred: 1 } });
  },
);

test('while the ledger fails, doctor says so, and still counts dead letters', async () => {
  const room = await start(stack);
  await room.emit('unheard_of', ana);
  await room.fault('ledger', 'error', FOR_GOOD);
  const { text } = await runCommand(doctorCommand, '--url', room.url);
  expect(text).toMatch(/cannot read the ledger.*It holds 1 message/s);
});

test("the API knows its own alarms from another deployment's", () => {
  const alarm = { name: 'Held', meaning: 'It waits. This is bad.' };
  const description = alarmDescription(alarm, 'Shop-Ledger-1');
  expect([readAlarm(description, 'Shop-Ledger-1'), readAlarm(description, 'Shop-Ledger')]).toEqual([
    alarm,
    undefined,
  ]);
});

test("campaigns cancel asks its question with no terminal escape from the campaign's name", async () => {
  const room = await start(stack);
  const name = '\u001b[2J\u009b31m';
  await room.emit('later', ana, {}, { campaign: name });
  const { text } = await runCommand(campaignsCommand, 'cancel', name, '--url', room.url);
  expect(text).toContain('Cancel all of \\u001b[2J\\u009b31m');
});
