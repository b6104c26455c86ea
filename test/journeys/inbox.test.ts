import { Api } from '../../client/api.ts';
import { linkIn, PLAIN, stackOf, start, user } from './room.ts';

const note = {
  event: 'note',
  class: 'security',
  expiresAfter: '3h',
  retainFor: '3h',
  loopLimit: false,
  example: { title: 'Hi' },
  channels: { inbox: { title: '{{ data.title }}', url: '/notes' } },
};
const stack = stackOf({
  ...PLAIN,
  note,
  later: { ...note, event: 'later', class: 'transactional' },
});
const [ana, ben] = [{ user_id: 'ana' }, { user_id: 'team/ben' }];

async function signIn(room, { user_id }, body) {
  const { token, expires_at } = await room.ok(
    'POST',
    `/v1/users/${encodeURIComponent(user_id)}/tokens`,
    body,
  );
  const call = (method, path, sent) =>
    room.call(method, `/v1/inbox${path}`, sent, { authorization: `Bearer ${token}` });
  const items = async () => (await call('GET', '')).body.items;
  return {
    token,
    expires_at,
    call,
    items,
    unread: async () => (await call('GET', '/unread')).body.unread,
  };
}
const isInboxWrite = ({ operation, input }) =>
  operation === 'TransactWriteItems' && JSON.stringify(input).includes('"inbox#');
const inboxRows = async (room) => {
  const [{ ref }] = room.cloud.world.resources.all('DynamoDB::Table');
  const { Items } = await room.aws('DynamoDB_20120810.Scan', { TableName: ref });
  return Items.filter(({ sk }) => /^(inbox|unread)/.test(sk.S));
};

test('a user pages through their own items, and marks one read once', async () => {
  const room = await start(stack);
  for (const title of ['one', 'two', 'three']) await room.emit('note', ana, { title });
  const [mine, his] = [await signIn(room, ana), await signIn(room, ben)];
  const first = (await mine.call('GET', '?limit=2')).body;
  const second = (await mine.call('GET', `?limit=1&cursor=${first.next_cursor}`)).body;
  expect([...first.items, ...second.items].map(({ title }) => title)).toEqual([
    'three',
    'two',
    'one',
  ]);
  const [{ id, created_at }] = second.items;
  expect(second).toEqual({
    items: [
      {
        id,
        type: 'note',
        tenant: null,
        title: 'one',
        body: null,
        url: '/notes',
        created_at,
        read_at: null,
      },
    ],
    next_cursor: null,
  });

  expect([
    await his.items(),
    (await his.call('POST', `/${id}/read`)).status,
    await mine.unread(),
  ]).toEqual([[], 404, 3]);
  expect((await mine.call('POST', `/${id}/read`)).status).toBe(204);
  const after = await mine.items();
  await room.advance('1m');
  await mine.call('POST', `/${id}/read`);
  expect([await mine.items(), await mine.unread()]).toEqual([after, 2]);
  expect(after.map(({ read_at }) => read_at !== null)).toEqual([false, false, true]);

  const api = new Api({ url: room.url });
  // What a security type put there may hold a live link.
  await room.emit('later', ana, { title: 'four' });
  expect((await api.exportUser('ana', { pageSize: 2 })).inbox).toMatchObject([{ title: 'four' }]);
  await room.advance('3h');
  const late = await signIn(room, ana);
  expect([await late.items(), await late.unread()]).toEqual([[], 0]);
});

test('marking all read spares what came since, even if its event is older', async () => {
  const room = await start(stack);
  await room.emit('later', ana, { title: 'scheduled' }, { send_at: '2027-03-01T12:05:00Z' });
  await room.emit('note', ana, { title: 'shown' });
  const mine = await signIn(room, ana);
  const [{ id: through }] = await mine.items();
  await room.advance('7m');
  expect((await mine.call('POST', '/read', { through })).body).toEqual({ more: false });
  expect((await mine.items()).map(({ title, read_at }) => [title, read_at !== null])).toEqual([
    ['scheduled', false],
    ['shown', true],
  ]);
});

test('a burst to one user all arrives; counting stops at 100, and marking goes 100 at a time', async () => {
  const room = await start(stack);
  for (let n = 0; n < 105; n++) {
    await room.put('note', { event_id: `${n}`, to: ana, data: { title: `${n}` } });
    if (n % 15 === 0) await room.advance('2m');
  }
  await room.advance('10m');
  const mine = await signIn(room, ana);
  const [{ id: through }] = await mine.items();
  const markAll = async () => [
    (await mine.call('POST', '/read', { through })).body.more,
    await mine.unread(),
  ];
  expect([await mine.unread(), await markAll(), await markAll()]).toEqual([
    100,
    [true, 5],
    [false, 0],
  ]);
}, 90_000);

test('a write whose outcome was lost is repeated without moving the item or making it unread', async () => {
  const room = await start(stack);
  room.onCall(isInboxWrite, { after: 'crash' });
  const event = await room.emit('note', ana, { title: 'once' });
  const mine = await signIn(room, ana, { expires_in: 86_400 });
  await mine.call('POST', `/${(await mine.items())[0].id}/read`);
  const before = await mine.items();
  await room.advance('1h');
  expect((await room.evidence(event)).attempts).toHaveLength(2);
  expect([await mine.items(), await mine.unread()]).toEqual([before, 0]);
});

test('an erasure ends tokens and removes items, even one that is being written', async () => {
  const room = await start(stack);
  await room.emit('note', ana, { title: 'old' });
  const old = await signIn(room, ana);
  await room.ok('DELETE', '/v1/users/ana');
  expect([(await old.call('GET', '')).status, await inboxRows(room)]).toEqual([401, []]);
  await room.advance('1s');
  await room.emit('note', ana, { title: 'new' });
  expect(await (await signIn(room, ana)).items()).toMatchObject([{ title: 'new' }]);
  await room.ok('DELETE', '/v1/users/ana');
  await room.advance('1s');

  // The whole erasure falls between the claim and the write, which hangs once and is sent again.
  room.onCall(isInboxWrite, { before: 'hang' });
  await room.emit('note', ana, { title: 'racing' });
  await room.ok('DELETE', '/v1/users/ana');
  let writes = 0;
  room.onCall(isInboxWrite, () => {
    writes++;
    return {};
  });
  await room.advance('30s');
  expect([writes, await inboxRows(room)]).toEqual([1, []]);
});

test('a token expires, cannot be altered, and is no mail link; nor is a link a token', async () => {
  const room = await start(stack);
  await room.emit('marketing', user('ana'));
  const link = linkIn((await room.sent())[0]).slice('/u/'.length);
  const [mine, his] = [await signIn(room, ana), await signIn(room, ben)];
  const spliced = `${his.token.split('.')[0]}.${mine.token.split('.')[1]}`;
  for (const token of [link, spliced, `${mine.token}x`, '']) {
    const reply = await room.call('GET', '/v1/inbox', undefined, {
      authorization: `Bearer ${token}`,
    });
    expect(reply).toMatchObject({ status: 401, type: 'application/problem+json' });
  }
  expect((await room.call('GET', `/p/${mine.token}`)).status).toBe(404);
  await room.advance('14m');
  expect((await mine.call('GET', '')).status).toBe(200);
  await room.advance('1m');
  expect((await mine.call('GET', '')).body).toMatchObject({
    status: 401,
    detail: 'The token has expired',
  });
});

test('bad input is refused with its cause', async () => {
  const room = await start(stack);
  const { call } = await signIn(room, ana);
  const replies = [
    await call('GET', '?limit=0'),
    await call('GET', '?cursor=~'),
    await call('POST', '/read'),
    await call('POST', '/read', { through: 'all' }),
    await call('POST', '/read', '{'),
    await call('POST', '/read', ' '.repeat(2000)),
    await room.call('POST', '/v1/users/ana/tokens', { expires_in: '1h' }),
  ];
  expect(replies.map(({ status, body }) => `${status} ${body.field ?? body.code}`)).toEqual([
    '422 limit',
    '422 cursor',
    '422 through',
    '422 through',
    '400 malformed_json',
    '413 body',
    '422 expires_in',
  ]);
});

test('the inbox routes have CORS, errors included, and a local page can reach nothing else in the sandbox', async () => {
  const room = await start(stack);
  const { token } = await signIn(room, ana);
  async function answer(method, path, headers) {
    const response = await fetch(room.url + path, { method, headers });
    return `${response.status} ${response.headers.get('access-control-allow-origin')}`;
  }
  const local = { origin: 'http://localhost:5173' };
  const signedIn = { ...local, authorization: `Bearer ${token}` };
  expect(await answer('OPTIONS', '/v1/inbox/x/read', local)).toBe('204 *');
  expect(await answer('GET', '/v1/inbox', signedIn)).toBe('200 *');
  expect(await answer('GET', '/v1/inbox', local)).toBe('401 *');
  expect(await answer('GET', '/p/torn')).toBe('404 null');
  expect(await answer('POST', '/v1/users/ana/tokens')).toBe('200 null');
  expect(await answer('POST', '/v1/users/ana/tokens', local)).toBe('403 null');
  expect(
    await answer('POST', '/v1/inbox', { ...local, 'x-amz-target': 'AmazonSQS.ListQueues' }),
  ).toBe('403 null');
  expect(
    await answer('GET', '/v1/inbox', { ...signedIn, origin: 'http://localhost.example.com' }),
  ).toBe('403 null');
  room.onCall(({ caller }) => /Portal/.test(caller), { before: 'refuse' }, 10);
  expect(await answer('GET', '/v1/inbox', signedIn)).toBe('503 *');
});

test('a stack with no inbox has neither its routes nor its grants', async () => {
  const grantsOf = ({ cloud }, role) =>
    JSON.stringify(cloud.world.resources.all('IAM::Policy').filter(({ id }) => role.test(id)));
  const [plain, withInbox] = [await start(stackOf()), await start(stack)];
  expect((await plain.call('GET', '/v1/inbox')).status).toBe(404);
  const canMark = (room) => /dynamodb:UpdateItem/.test(grantsOf(room, /PortalWorker/));
  expect([plain, withInbox].map(canMark)).toEqual([false, true]);
});
