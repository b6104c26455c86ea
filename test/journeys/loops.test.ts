import { emailType, PLAIN, stackOf, start, user } from './room.ts';

const types = {
  ...PLAIN,
  reply: emailType('reply', 'transactional', { mayFollow: ['transactional', 'reply'] }),
  vetted: emailType('vetted', 'transactional', { approval: 'required', expiresAfter: '30m' }),
  thrice: emailType('thrice', 'security', { loopLimit: 3 }),
};
const stack = stackOf(types);
const ana = user('ana');

const follow = async (room, type, cause) =>
  room.emit(type, ana, {}, { caused_by: (await room.evidence(cause)).notification_id });

describe('the loop guard', () => {
  test('an agent that answers every mail is stopped at depth three', async () => {
    const room = await start(stack);
    let id = await room.emit('transactional', ana);
    for (let n = 0; n < 3; n++) id = await follow(room, 'reply', id);
    expect(await room.sent()).toHaveLength(3);
    expect(await room.evidence(id)).toMatchObject({
      status: 'held',
      reason: 'loop_guard',
      decisions: [{ detail: 'chain_too_long', inputs: { depth: 3 } }],
    });
    expect(await room.alarms()).toEqual(['Held']);
    expect(await room.outcomesOnBus()).toMatchObject([
      { is: 'notification.held', reason: 'loop_guard', user_id: 'ana' },
    ]);
  });

  test('a cause that mayFollow does not list, or that is unknown, holds the mail', async () => {
    const room = await start(stack);
    const ids = [
      await follow(room, 'reply', await room.emit('security', ana)),
      await room.emit('reply', ana, {}, { caused_by: 'made-up' }),
    ];
    expect((await Promise.all(ids.map((id) => room.outcomes(id)))).flat()).toEqual([
      'held/loop_guard',
      'held/loop_guard',
    ]);
  });

  test('whatever the events say, the twenty-first in an hour is held, even when they race', async () => {
    const room = await start(stack);
    await Promise.all(
      Array.from({ length: 23 }, (_, n) => room.put('transactional', { event_id: n, to: ana })),
    );
    await room.advance('1m');
    expect(await room.sent()).toHaveLength(20);
    const held = await room.all('/v1/notifications?status=held');
    expect(held).toHaveLength(3);
    await room.ok('POST', `/v1/notifications/${held[0].notification_id}/approve`);
    await room.emit('reply', ana);
    expect(await room.sent()).toHaveLength(22);
  });

  test('loopLimit sets the number, and the hour rolls', async () => {
    const room = await start(stack);
    for (let n = 0; n < 4; n++) await room.emit('thrice', ana);
    await room.advance('1h');
    await room.emit('thrice', ana);
    expect([
      (await room.sent()).length,
      (await room.all('/v1/notifications?status=held')).length,
    ]).toEqual([4, 1]);
  });
});

describe('an operator', () => {
  test('approves once however often asked, and the evidence says who; unapproved mail expires', async () => {
    const room = await start(stack);
    const [approved, forgotten] = [await room.emit('vetted', ana), await room.emit('vetted', ana)];
    expect(await room.outcomes(approved)).toEqual(['held/approval_required']);
    expect((await room.act(approved, 'retry')).status).toBe(409);
    for (const _ of [1, 2]) expect((await room.act(approved, 'approve')).status).toBe(200);
    await room.advance('31m');
    expect(await room.sent()).toHaveLength(1);
    expect((await room.evidence(approved)).decisions[1]).toMatchObject({
      verdict: 'approved',
      inputs: { by: expect.stringContaining('user/sandbox') },
    });
    expect(await room.outcomes(forgotten)).toEqual(['failed/expired']);
    for (const action of ['approve', 'retry'])
      expect((await room.act(forgotten, action)).status).toBe(409);
  });

  test('approves scheduled mail ahead of time, and it keeps its time', async () => {
    const room = await start(stack);
    const id = await room.emit('vetted', ana, {}, { send_at: '2027-03-01T12:20:00Z' });
    await room.act(id, 'approve');
    await room.advance('25m');
    expect((await room.sent()).map(({ at }) => at)).toEqual(['2027-03-01T12:20:00.000Z']);
  });

  test('retries what failed, under every rule again, and cannot retry what was delivered', async () => {
    const room = await start(stack);
    await room.fault('ses', 'reject');
    const id = await room.emit('transactional', ana);
    await room.ok('PUT', `/v1/suppressions/${ana.email}`);
    const retry = async () => {
      const { status } = await room.act(id, 'retry');
      await room.advance('5s');
      return [status, ...(await room.outcomes(id))];
    };
    expect(await retry()).toEqual([200, 'skipped/suppressed']);
    await room.ok('DELETE', `/v1/suppressions/${ana.email}`);
    expect(await retry()).toEqual([200, 'delivered']);
    expect(await retry()).toEqual([409, 'delivered']);
    expect(await room.sent()).toHaveLength(1);
  });
});

test('outcomes go on the bus once each, with no address, and more statuses on request', async () => {
  const room = await start(stackOf(PLAIN, { outcomes: ['delivered'] }));
  let entries = 0;
  room.cloud.world.weather.entryFails = (service) => service === 'events' && ++entries === 4;
  for (const name of ['success', 'bounce', 'complaint'])
    await room.emit('transactional', { email: `${name}@simulator.amazonses.com` });
  await room.advance('10s');
  const outcomes = [
    ...new Map((await room.outcomesOnBus()).map((outcome) => [outcome.event_id, outcome])).values(),
  ];
  expect(outcomes.map(({ is, address }) => `${is} ${address.split('@')[0]}`).sort()).toEqual([
    'notification.bounced b***',
    'notification.complained c***',
    'notification.delivered c***',
    'notification.delivered s***',
  ]);
  expect((await room.state()).rejected).toBe(0);
});

test('allowRecipients keeps mail from everyone else, whether the address is inline or in a profile', async () => {
  const room = await start(
    stackOf(PLAIN, { allowRecipients: ['@Team.example', 'Ana@example.com'] }),
  );
  await room.ok('PATCH', '/v1/users/cy', { email: 'cy@example.com' });
  const to = [
    ana,
    { email: 'x@team.example' },
    { email: 'x@myteam.example' },
    { email: 'x@team.example.org' },
    user('diana'),
    { user_id: 'cy' },
  ];
  expect(await room.outcomes(await room.emit('security', to))).toEqual([
    'sent',
    'sent',
    ...Array(4).fill('skipped/not_allowed'),
  ]);
});

test('a notification whose call is under way cannot be retried, even once cancelled', async () => {
  const room = await start(stack);
  await room.fault('ses', 'timeout_before_accept');
  const id = await room.emit('transactional', ana);
  await room.act(id, 'cancel');
  expect(await room.act(id, 'retry')).toMatchObject({
    status: 409,
    body: { detail: expect.stringContaining('under way') },
  });
});

test('a cancel and a retry do not stand in for an approval', async () => {
  const room = await start(
    stackOf({ refund: emailType('refund', 'transactional', { approval: 'required' }) }),
  );
  const id = await room.emit('refund', user('ana'));
  for (const action of ['cancel', 'retry']) await room.act(id, action);
  await room.advance('5m');
  expect(await room.outcomes(id)).toEqual(['held/approval_required']);
  await room.act(id, 'approve');
  await room.advance('5s');
  expect(await room.outcomes(id)).toEqual(['delivered']);
});
