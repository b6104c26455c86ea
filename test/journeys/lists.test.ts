import { emailType, stackOf, start, user } from './room.ts';

const [ana, ben, cy, di] = ['ana', 'ben', 'cy', 'di'].map((name) => user(name));
const leaving = { email: { subject: 'Update', text: "{{ leave_url | default: 'none' }}" } };

const stack = stackOf(
  {
    note: emailType('note', 'transactional', { channels: leaving }),
    later: emailType('later', 'transactional', { delay: '5m' }),
    nudge: emailType('nudge', 'transactional', {
      delay: '5m',
      cancelKey: '{{ data.issue }}:{{ user.user_id }}',
      cancelOn: ['closed'],
      example: { issue: '1' },
    }),
    named: emailType('named', 'transactional', { dedupKey: '{{ user.email }}' }),
    alert: emailType('breach', 'security'),
    notice: emailType('breach', 'transactional'),
    mapped: emailType('Comment Added', 'transactional'),
    closed: emailType('Issue Closed', 'transactional'),
  },
  {
    catalog: {
      events: {
        'Comment Added': { event_id: 'id', except: 'by', to: { list: 'issue', user_id: 'owner' } },
        'Issue Closed': { event_id: 'id', to: { list: 'issue' } },
      },
    },
  },
);

const counts = (room, users) =>
  Promise.all(users.map(async (one) => (await room.sentTo(one)).length));

async function fill(room, list, size) {
  const ids = Array.from({ length: size }, (_, n) => `m${n}`);
  for (let from = 0; from < size; from += 100) {
    const some = ids.slice(from, from + 100);
    await room.ok('POST', '/v1/imports', { kind: 'profiles', records: some.map((id) => user(id)) });
    const records = some.map((user_id) => ({ list, user_id }));
    await room.ok('POST', '/v1/imports', { kind: 'members', records });
  }
  return ids;
}

test('everyone gets one, however often they are named, and the excepted none', async () => {
  const room = await start(stack);
  await room.join('a', [ana, ben, cy]);
  await room.join('b', [ben, di]);
  const to = [{ list: 'a' }, { list: 'b' }, { list: 'a' }, { list: 'unknown' }, di, cy];
  const id = await room.emit('note', to, {}, { except: ['cy'] });
  expect(await counts(room, [ana, ben, cy, di])).toEqual([1, 1, 0, 1]);
  const { lists, notifications } = await room.event(id);
  expect(lists).toEqual([
    { list: 'a', members: 3, done: true },
    { list: 'b', members: 2, done: true },
    { list: 'unknown', members: 0, done: true },
  ]);
  const cameBy = Object.fromEntries(notifications.map(({ user_id, list }) => [user_id, list]));
  expect(cameBy).toEqual({ ana: 'a', ben: 'a', di: null });
  expect((await room.state()).rejected).toBe(0);
});

test('a member whose address is named too, with no user id, gets one', async () => {
  const room = await start(stack);
  await room.join('a', [ana, ben]);
  await room.emit('note', [{ list: 'a' }, { email: 'Ana@Example.com' }]);
  const sentTo = (await room.sent()).map(({ to }) => to.toLowerCase());
  expect(sentTo.sort()).toEqual([ana.email, ben.email]);
});

test('an event for nobody but the excepted is accepted', async () => {
  const room = await start(stack);
  const { status } = await room.post({ event_id: '1', event_type: 'note', to: ana, except: 'ana' });
  await room.advance();
  expect([status, (await room.event('1')).status, await room.sent()]).toEqual([
    202,
    'accepted',
    [],
  ]);
});

test('a redrive sends nothing to an excepted user who had one bad entry', async () => {
  const room = await start(stack);
  const to = [{ user_id: 'ana', nmae: 'Ana' }, ana, ben];
  await room.emit('note', to, {}, { except: ['ana', 'cy'] });
  expect(await room.ok('POST', '/v1/dead-letters/rejected/redrive', {})).toMatchObject({
    moved: 1,
  });
  await room.advance('1m');
  expect(await counts(room, [ana, ben])).toEqual([0, 1]);
});

test('a repeat of an event reaches nobody new', async () => {
  const room = await start(stack);
  await room.join('a', [ana]);
  await room.emit('note', { list: 'a' }, {}, { event_id: '1' });
  await room.advance('1s');
  await room.join('a', [ben]);
  for (const to of [{ list: 'a' }, [{ list: 'b' }, { list: 'a' }]])
    await room.emit('note', to, {}, { event_id: '1' });
  expect(await counts(room, [ana, ben])).toEqual([1, 0]);
});

test("waiting mail stops for one who has left all the event's lists, unless they were named", async () => {
  const room = await start(stack);
  await room.join('a', [ana, ben, cy]);
  await room.join('b', [ben]);
  const id = await room.emit('later', [{ list: 'a' }, { list: 'b' }, cy]);
  for (const one of [ana, ben, cy]) await room.leave('a', one);
  await room.advance('6m');
  expect(await counts(room, [ana, ben, cy])).toEqual([0, 1, 1]);
  expect(await room.outcomes(id)).toContain('skipped/left_list');
});

test("leave_url takes a user off the event's lists on a POST, and is null for one who was named", async () => {
  const room = await start(stack);
  for (const list of ['a', 'b', 'c']) await room.join(list, [ana], 'red');
  await room.join('a', [ana], 'blue');
  await room.emit('note', [{ list: 'a' }, { list: 'b' }, ben], {}, { tenant: 'red' });
  expect((await room.sentTo(ben))[0].text).toBe('none');

  const path = new URL((await room.sentTo(ana))[0].text).pathname;
  const theirs = async () =>
    (await room.all('/v1/users/ana/lists')).map(({ list, tenant }) => `${tenant} ${list}`);
  expect(await room.get(path)).toContain('Stop following this?');
  expect(await theirs()).toHaveLength(4);
  await room.submit(path, {});
  expect((await theirs()).sort()).toEqual(['blue a', 'red c']);
  expect(await room.get(path)).toContain('You no longer follow this');

  const records = [{ list: 'a', tenant: 'red', user_id: 'ana' }];
  const { results } = await room.ok('POST', '/v1/imports', { kind: 'members', records });
  expect(results).toEqual([{ outcome: 'superseded' }]);
});

test('members and lists are paged, and a repeated PUT keeps joined_at', async () => {
  const room = await start(stack);
  const ids = await fill(room, 'big', 45);
  await room.advance('1m');
  const again = await room.ok('PUT', '/v1/lists/big/members/m1');
  expect(again).toEqual({ user_id: 'm1', joined_at: '2027-03-01T12:00:00.000Z' });
  const members = await room.all('/v1/lists/big/members?limit=7');
  expect(members.map(({ user_id }) => user_id).sort()).toEqual(ids.sort());

  const slashed = encodeURIComponent('org/members/7');
  for (const n of [1, 2, 3, 4, 5])
    await room.ok('PUT', `/v1/lists/l${n}/members/${slashed}?tenant=t${n % 2}`);
  expect(await room.all(`/v1/users/${slashed}/lists?limit=2`)).toHaveLength(5);
  expect(await room.all(`/v1/users/${slashed}/lists?limit=2&tenant=t1`)).toHaveLength(3);
});

test('a deleted list is empty at once, stays so if its clearing dies, and can be filled again', async () => {
  const room = await start(stack);
  await fill(room, 'a', 60);
  const id = await room.emit('later', { list: 'a' });
  const isClearing = ({ caller, operation }) =>
    /Api/.test(caller) && operation === 'TransactWriteItems';
  room.onCall(isClearing, { before: 'crash' });
  expect((await room.call('DELETE', '/v1/lists/a')).status).toBeGreaterThanOrEqual(500);
  expect([await room.all('/v1/lists/a/members'), await room.all('/v1/users/m1/lists')]).toEqual([
    [],
    [],
  ]);

  await room.join('a', [ana]);
  await room.advance('6m');
  expect(new Set(await room.outcomes(id))).toEqual(new Set(['skipped/left_list']));
  expect(room.stored().match(/"joinedAt"/g)).toHaveLength(1);
  await room.emit('note', { list: 'a' });
  expect(await counts(room, [ana])).toEqual([1]);
});

describe('a fan-out skips and repeats nobody', () => {
  const writes = (text) => (call) =>
    /Intake/.test(call.caller) && JSON.stringify(call.input).includes(text);
  function nth(matches, n) {
    let seen = 0;
    return (call) => matches(call) && ++seen === n;
  }

  test.each([
    [
      'its worker dies in the second page',
      (room) => room.onCall(nth(writes('"lists"'), 130), { after: 'crash' }),
    ],
    [
      'its worker dies before it saves',
      (room) => room.onCall(nth(writes('"takenAt"'), 2), { before: 'crash' }),
    ],
    ['its hint is lost', (room) => room.fault('stream', 'drop')],
    [
      'its hints come twice',
      (room) => Object.assign(room.cloud.world.weather, { streamCopies: () => [0, 0] }),
    ],
  ])('when %s', async (_, arrange) => {
    const room = await start(stack);
    const ids = await fill(room, 'big', 150);
    await arrange(room);
    const id = await room.emit('note', { list: 'big' });
    await room.advance('10m');
    const reached = (await room.sent()).map(({ to }) => to.split('@')[0]);
    expect(reached.sort()).toEqual(ids.sort());
    const { lists, notifications } = await room.event(id);
    expect([lists, notifications.length]).toEqual([
      [{ list: 'big', members: 150, done: true }],
      150,
    ]);
    expect(room.stored()).not.toContain('content#fanout');
  });
});

test("an event to a list cancels each member's own key", async () => {
  const room = await start(stack);
  await room.join('a', [ana]);
  await room.emit('nudge', [ana, ben], { issue: '1' });
  await room.emit('closed', { list: 'a' }, { issue: '1' });
  await room.advance('6m');
  expect(await counts(room, [ana, ben])).toEqual([0, 1]);
});

test('a member whose key cannot be made stops no other, and the event waits to be redriven', async () => {
  const room = await start(stack);
  await room.join('a', [ana, { user_id: 'x'.repeat(250), email: ben.email }]);
  const id = await room.emit('nudge', { list: 'a' }, { issue: 'i'.repeat(400) });
  await room.advance('6m');
  expect(await counts(room, [ana, ben])).toEqual([1, 0]);
  expect((await room.event(id)).error).toMatchObject({ code: 'invalid_key' });
  expect((await room.state()).rejected).toBe(1);

  await room.ok('POST', '/v1/dead-letters/rejected/redrive', {});
  await room.advance('6m');
  expect([await counts(room, [ana]), (await room.state()).rejected]).toEqual([[1], 1]);
});

test('a mapping can name a list, a person beside it, and the author', async () => {
  const room = await start(stack);
  await room.join('12', [ana, ben]);
  await room.join('other', [cy]);
  await room.put('Comment Added', { id: 1, issue: 12, by: 'ana', owner: 'cy' });
  await room.put('Comment Added', { id: 2, issue: 12, by: 'ben', owner: null });
  await room.put('Issue Closed', { id: 3 });
  await room.advance();
  expect(await counts(room, [ana, ben, cy])).toEqual([1, 1, 1]);
  expect((await room.event('3')).error.detail).toMatch(/^to.list must be .* reads it from issue/);
});

test('a bad recipient beside a list stops only itself, and is all that is kept', async () => {
  const room = await start(stack);
  await room.join('a', [ana]);
  const bad = [{ email: 'nobody' }, { list: 'a/b' }, { list: 'b', user_id: 'ben' }];
  const id = await room.emit('note', [{ list: 'a' }, cy, ...bad]);
  expect(await counts(room, [ana, cy])).toEqual([1, 1]);
  expect((await room.event(id)).problems.map(({ detail }) => detail)).toEqual([
    expect.stringMatching(/^to\[2\].email must be one email address/),
    'to[3].list must not have / or ? in it',
    'to[4].user_id cannot stand beside a list. Name a person in an entry of their own',
  ]);
  const [kept] = room.queue(/Rejected[0-9A-F]{8}$/).messages.values();
  expect(JSON.parse(kept.body).detail.to).toEqual(bad);
});

test('security mail refuses a list, and the rest of its event goes', async () => {
  const room = await start(stack);
  await room.join('a', [ana]);
  const id = await room.emit('breach', [{ list: 'a' }, ben]);
  expect([await counts(room, [ana, ben]), (await room.state()).rejected]).toEqual([[1, 2], 1]);
  expect((await room.event(id)).problems).toMatchObject([
    { detail: 'to[0].list is refused by alert: security mail goes only to those who are named' },
  ]);
});

test.each([
  [{ event_type: 'named' }, /dedupKey of named uses user.email/],
  [{ except: Array.from({ length: 1001 }, (_, n) => n) }, /except must hold at most 1000 user ids/],
  [{ except: [{}] }, /except.0 must be text/],
  [{ to: { list: ' ' } }, /to.list must be text/],
])('the gateway says what is wrong with an event to a list: %#', async (fields, cause) => {
  const room = await start(stack);
  const { body } = await room.post({
    event_id: '1',
    event_type: 'note',
    to: { list: 'a' },
    ...fields,
  });
  expect(body.detail).toMatch(cause);
});

test('a name with a slash is refused, and is not taken for another route', async () => {
  const room = await start(stack);
  const { body } = await room.call('PUT', `/v1/lists/${encodeURIComponent('a/b')}/members/ana`);
  expect(body.detail).toBe('list must not have / or ? in it');
  expect((await room.call('DELETE', '/v1/lists/a/members')).status).toBe(422);
  expect((await room.call('DELETE', '/v1/users/ana/lists')).status).toBe(404);
});

test("an export has a user's lists, and an erasure takes them off all", async () => {
  const room = await start(stack);
  await room.join('a', [ana, ben]);
  await room.join('b', [ana], 'red');
  await room.emit('later', { list: 'a' }, {}, { except: ['nobody'] });
  expect((await room.get('/v1/users/ana/export')).lists).toHaveLength(2);
  await room.ok('DELETE', '/v1/users/ana');
  await room.advance('15m');
  expect(await room.all('/v1/lists/a/members')).toMatchObject([{ user_id: 'ben' }]);
  expect(await counts(room, [ana, ben])).toEqual([0, 1]);
  expect(room.stored()).not.toMatch(/"ana"|ana@|nobody/);
});
