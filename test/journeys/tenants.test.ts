import { emailType, linkIn, stackOf, start, user } from './room.ts';

const [ana, ben] = [user('ana'), user('ben')];
const UNRULED = { quietHours: false };
const branded = {
  email: { subject: '{{ tenant.name }}', text: '{{ tenant.data.logo }} {{ tenant.data.ink }}' },
  inbox: { title: '{{ data.title | default: tenant.name }}' },
};
const OFF = { topics: { news: { email: false } } };
const ON = { topics: { news: { email: true } } };

const stack = stackOf(
  {
    note: emailType('note', 'transactional', { topic: 'news', channels: branded, thread: 'one' }),
    own: emailType('own', 'transactional', { from: 'Billing <billing@example.com>' }),
    linked: emailType('linked', 'transactional', {
      channels: { email: { subject: 'Hi', text: '{{ tenant.id }}.example.com' } },
    }),
    offer: emailType('offer', 'marketing', { ...UNRULED, topic: 'offers' }),
    sale: emailType('sale', 'marketing', { ...UNRULED, repeatWindow: false }),
    once: emailType('once', 'marketing', { ...UNRULED, frequencyCap: false }),
    ping: emailType('ping', 'transactional', { loopLimit: 1 }),
    later: emailType('later', 'transactional', { delay: '5m', cancelKey: 'k', cancelOn: ['done'] }),
    reply: { event: 'reply', class: 'digest', topic: 'news', into: 'replies', example: {} },
  },
  {
    identities: ['example.org'],
    catalog: {
      from: '{{ tenant.name }} <no-reply@example.com>',
      tenant: { name: 'Acme', data: { logo: 'acme.png', ink: 'black' } },
      digests: {
        replies: {
          when: { window: '5m' },
          topic: 'news',
          ...UNRULED,
          channels: { email: { subject: '{{ total }} in {{ tenant.name }}', text: 'Hello.' } },
        },
      },
      events: { own: { event_id: 'id', tenant: 'org.id', to: { email: 'mail' } } },
    },
  },
);

async function open(options) {
  const room = await start(stack, options);
  await room.ok('PATCH', '/v1/tenants/red', { name: 'Red' });
  await room.ok('PATCH', '/v1/tenants/blue', { name: 'Blue' });
  /** Emits the same event in each tenant. `undefined` is none. */
  room.inEach = async (type, to, tenants, rest) => {
    for (const tenant of tenants) await room.emit(type, to, {}, { tenant, ...rest });
  };
  return room;
}
const ALL = ['red', 'blue', undefined];

describe('keys', () => {
  test('one event id makes one mail in each tenant, in a thread of its own', async () => {
    const room = await open();
    await room.inEach('note', ana, [...ALL, 'red', undefined, 7, '7'], { event_id: '1' });
    const mails = await room.sentTo(ana);
    expect(mails.map(({ subject }) => subject)).toEqual(['Red', 'Blue', 'Acme', 'Acme']);
    expect(new Set(mails.map(({ headers }) => headers.References)).size).toBe(4);
    for (const tenant of ALL) {
      const { notifications } = await room.event('1', tenant);
      expect(notifications.map((one) => one.tenant)).toEqual([tenant ?? null, tenant ?? null]);
    }
    expect((await room.call('GET', '/v1/events/1?tenant=green')).status).toBe(404);
  });

  test.each([
    ['a cap', 'sale', 2],
    ['a repeat window', 'once', 1],
    ['the loop guard', 'ping', 1],
  ])('%s counts in each tenant apart', async (_, type, allowed) => {
    const room = await open();
    await room.inEach(type, ana, [...ALL, ...ALL, ...ALL]);
    expect(await room.sentTo(ana)).toHaveLength(3 * allowed);
  });

  test('a digest collects only its own tenant', async () => {
    const room = await open();
    await room.inEach('reply', ana, ['red', ...ALL]);
    await room.advance('7m');
    expect((await room.subjects(ana)).sort()).toEqual(['1 in Acme', '1 in Blue', '2 in Red']);
  });

  test.each([
    ['the API', (room) => room.ok('POST', '/v1/cancellations', { key: 'k', tenant: 'red' })],
    ['an event', (room) => room.emit('done', undefined, {}, { tenant: 'red' })],
    ['its campaign', (room) => room.ok('POST', '/v1/campaigns/c/cancel?tenant=red')],
  ])('a cancel by %s stops one tenant alone', async (_, cancel) => {
    const room = await open();
    await room.inEach('later', ana, ALL, { event_id: '1', campaign: 'c' });
    await cancel(room);
    await room.advance('6m');
    const outcomes = await Promise.all(ALL.map((tenant) => room.outcomes('1', tenant)));
    expect(outcomes.flat()).toEqual(['skipped/cancelled', 'delivered', 'delivered']);
  });

  test('campaigns of one name are paused, counted and listed apart', async () => {
    const room = await open();
    await room.ok('POST', '/v1/campaigns/c/pause?tenant=red');
    await room.inEach('sale', ana, ALL, { campaign: 'c' });
    await room.advance('15m');
    const counts = async (query) =>
      (await room.all(`/v1/campaigns${query}`)).map(({ tenant, counts }) => [tenant, counts]);
    expect(await counts('?tenant=red')).toEqual([['red', { deferred: 1 }]]);
    expect(await counts('?tenant=blue')).toEqual([['blue', { delivered: 1 }]]);
    expect(await counts('')).toHaveLength(3);
    expect(await room.all('/v1/notifications?campaign=c')).toMatchObject([{ tenant: null }]);
    expect(await room.outcomesOnBus()).toMatchObject([{ is: 'campaign.paused', tenant: 'red' }]);

    await room.ok('POST', '/v1/campaigns/c/resume?tenant=red');
    await room.advance('15m');
    expect(await counts('?tenant=red')).toEqual([['red', { delivered: 1 }]]);
  });

  test('a mapping reads the tenant, and names its path when it is wrong', async () => {
    const room = await open();
    await room.put('own', { id: 1, org: { id: 'red' }, mail: ana.email });
    await room.put('own', { id: 2, org: { id: [] }, mail: ana.email });
    await room.advance('1m');
    expect(await room.outcomes(1, 'red')).toEqual(['delivered']);
    expect((await room.event(2)).error).toMatchObject({ field: 'org.id' });
  });
});

describe('a record', () => {
  test("is laid over the catalog's, and is read when the mail goes", async () => {
    const room = await open();
    const send_at = '2027-03-01T12:01:00Z';
    await room.emit('note', ana, {}, { tenant: 'red', send_at });
    await room.ok('PATCH', '/v1/tenants/red', { data: { logo: 'old.png', ink: 'red' } });
    const from = '"Red, {{ Inc }}" <hi@mail.example.org>';
    await room.ok('PATCH', '/v1/tenants/red', { from, data: { logo: 'red.png', ink: null } });
    await room.advance('2m');
    await room.put('own', { id: 1, org: { id: 'red' }, mail: ana.email });
    await room.inEach('note', ana, ['blue']);
    expect((await room.sentTo(ana)).map((mail) => [mail.from, mail.text.split('\n')[0]])).toEqual([
      [from, 'red.png black'],
      ['Billing <billing@example.com>', 'Hello.'],
      ['Blue <no-reply@example.com>', 'acme.png black'],
    ]);
  });

  test('is listed, changed by the field, and deleted', async () => {
    const room = await open();
    const path = `/v1/tenants/${encodeURIComponent('org/7')}`;
    await room.ok('PATCH', path, { name: 'Seven', topics: { news: { email: false, sms: true } } });
    expect(await room.ok('PATCH', path, { name: null, topics: { news: { sms: null } } })).toEqual({
      tenant: 'org/7',
      name: null,
      data: {},
      from: null,
      topics: { news: { email: false } },
      frequencies: {},
    });
    const listed = async () => (await room.all('/v1/tenants?limit=1')).map(({ tenant }) => tenant);
    expect((await listed()).sort()).toEqual(['blue', 'org/7', 'red']);
    await room.ok('DELETE', path);
    expect([(await room.call('GET', path)).status, (await listed()).length]).toEqual([404, 2]);
  });

  test.each([
    [{ from: 'hi@example.net' }, /from is not covered .* which has example.com, example.org/],
    [{ from: 'hi@notexample.com' }, /from is not covered/],
    [{ from: '{{ tenant.name }} <hi@example.com>' }, /from is no template/],
    [{ from: 'a@example.com, b@example.com' }, /from must be one address/],
    [{ topics: { newz: { email: false } } }, /topics.newz is not a topic.*Did you mean news/],
    [{ frequencies: { news: 'daily' } }, /the topic has no frequencies/],
    [{ data: { a: 'x'.repeat(17_000) } }, /data is larger than 16 KB/],
    [{ data: [] }, /data must be an object/],
    [{ data: { logo: { url: 'a.png' } } }, /data.logo must be text, as it is in the catalog's/],
  ])('is left as it was by a bad patch: %#', async (patch, cause) => {
    const room = await open();
    const { body } = await room.call('PATCH', '/v1/tenants/red', { name: 'Other', ...patch });
    expect(body.detail).toMatch(cause);
    expect((await room.get('/v1/tenants/red')).name).toBe('Red');
  });

  test('whose identity has left the stack sends as the catalog does', async () => {
    const room = await open();
    await room.ok('PATCH', '/v1/tenants/red', { from: 'hi@example.org' });
    const row = [...room.cloud.dynamodb.tables[0].items.values()].find(({ from }) => from);
    const Item = { ...row, from: { S: 'hi@gone.example' } };
    await room.aws('DynamoDB_20120810.PutItem', {
      TableName: room.cloud.dynamodb.tables[0].resource.ref,
      Item,
    });
    await room.inEach('note', ana, ['red']);
    expect(await room.sentTo(ana)).toMatchObject([{ from: 'Red <no-reply@example.com>' }]);
  });
});

describe('choices', () => {
  const sentIn = async (room, to) => {
    const before = (await room.sentTo(to)).length;
    await room.inEach('note', to, ALL);
    return (await room.subjects(to)).slice(before).join(' ');
  };

  test('the newest opt-out everywhere beats an opt-in in a tenant, and a newer opt-in beats it', async () => {
    const room = await open();
    await room.choose(ana, OFF);
    await room.choose(ana, ON, 'red');
    expect(await sentIn(room, ana)).toBe('Red');
    await room.choose(ana, OFF);
    expect(await sentIn(room, ana)).toBe('');
    await room.choose(ana, OFF, 'blue');
    await room.choose(ana, ON);
    expect(await sentIn(room, ana)).toBe('Red Acme');
    const heard = (await room.outcomesOnBus()).map(({ tenant }) => tenant);
    expect(heard).toEqual([null, null]);
  });

  test("a tenant's default holds until the user chooses, and opts nobody in to marketing", async () => {
    const room = await open();
    const topics = { news: { email: false }, offers: { email: true } };
    await room.ok('PATCH', '/v1/tenants/red', { topics });
    expect(await sentIn(room, ana)).toBe('Blue Acme');
    const id = await room.emit('offer', ana, {}, { tenant: 'red' });
    expect(await room.outcomes(id, 'red')).toEqual(['skipped/unsubscribed']);
    expect((await room.get('/v1/users/ana/preferences?tenant=red')).topics).toMatchObject({
      news: { email: false },
      offers: { email: false },
    });
    await room.choose(ana, ON);
    expect(await sentIn(room, ana)).toBe('Red Blue Acme');
  });

  test.each(['before', 'after'])(
    'an opt-out in a tenant holds for mail with no user, at an address seen %s it',
    async (order) => {
      const room = await open();
      if (order === 'before') await room.emit('ping', ana);
      await room.choose(ana, OFF, 'red');
      if (order === 'after') await room.emit('ping', ana);
      expect(await sentIn(room, { email: ana.email })).toBe('Blue Acme');
      expect(await sentIn(room, { ...ben, email: ana.email })).toBe('Red Blue Acme');
      await room.choose(ana, ON, 'red');
      expect(await sentIn(room, { email: ana.email })).toBe('Red Blue Acme');
    },
  );

  test("a mail's link opts its address out in its tenant, and its page offers everywhere", async () => {
    const room = await open();
    await room.ok('PATCH', '/v1/tenants/red', { name: '<Red>' });
    await room.inEach('note', ana, ['red']);
    const [mail] = await room.sentTo(ana);
    await room.oneClick(mail);
    expect(await sentIn(room, { ...ben, email: ana.email })).toBe('Blue Acme');
    expect(await room.outcomesOnBus()).toMatchObject([{ user_id: 'ana', tenant: 'red' }]);

    const page = await room.get(linkIn(mail));
    expect(page).toContain('This applies only to &lt;Red&gt;.');
    const action = /<form method="post" action="(.*?)"/.exec(page)[1].replaceAll('&amp;', '&');
    expect((await room.submit(linkIn(mail) + action, { page: '1' })).body).toContain(
      'everywhere, and not',
    );
    expect(await sentIn(room, ana)).toBe('');
  });

  test('the preference page saves in its tenant, or everywhere', async () => {
    const room = await open();
    await room.inEach('note', ana, ['red']);
    const path = linkIn((await room.sentTo(ana))[0], 'p');
    await room.submit(path, { 'was:topic:news': 'on', zone: 'Asia/Seoul', 'was:zone': 'UTC' });
    expect(await sentIn(room, ana)).toBe('Blue Acme');
    expect((await room.get('/v1/users/ana/preferences?tenant=blue')).time_zone).toBe(null);
    expect(await room.get(`${path}?everywhere=1`)).toContain('href="?lang=de&amp;everywhere=1"');
    await room.submit(`${path}?everywhere=1`, { 'was:topic:news': 'on' });
    expect(await sentIn(room, ana)).toBe('');
  });

  test('an import can opt out in one tenant', async () => {
    const room = await open();
    const records = [{ email: ana.email, topic: 'news', tenant: 'blue' }];
    await room.ok('POST', '/v1/imports', { kind: 'opt-outs', records });
    expect(await sentIn(room, ana)).toBe('Red Acme');
  });

  test('an export has them, and an erasure leaves only opt-outs, under hashes', async () => {
    const room = await open();
    await room.choose(ana, { ...OFF, quiet_hours: '21:00-07:00' }, 'red');
    for (let n = 0; n < 60; n++) await room.choose(ana, n < 55 ? OFF : ON, `workspace${n}`);
    await room.choose(ben, ON, 'workspace1');
    const { tenant_preferences } = await room.get('/v1/users/ana/export');
    expect(tenant_preferences).toHaveLength(61);
    expect(tenant_preferences.find(({ tenant }) => tenant === 'red')).toMatchObject(OFF);

    await room.emit('ping', ben);
    for (const { user_id } of [ana, ben]) await room.ok('DELETE', `/v1/users/${user_id}`);
    await room.advance('15m');
    expect(room.stored()).not.toMatch(/workspace|quietHours|usersInTenants|"(ana|ben)"/);
    expect(room.stored().match(/"preferences#/g)).toHaveLength(56);
    expect(await sentIn(room, ana)).toBe('Blue Acme');
  });
});

describe('a token', () => {
  async function withItems() {
    const room = await open();
    for (const [n, tenant] of [...ALL, ...ALL].entries())
      await room.emit('note', ana, { title: `${tenant ?? 'none'}${n}` }, { tenant });
    return room;
  }
  async function titles(browser) {
    const seen = [];
    for (let cursor = ''; cursor !== null; ) {
      const { body } = await browser('GET', `/v1/inbox?limit=3${cursor && `&cursor=${cursor}`}`);
      seen.push(...body.items.map(({ title, read_at }) => (read_at ? `(${title})` : title)));
      cursor = body.next_cursor;
    }
    return `${seen.join(' ')} ${(await browser('GET', '/v1/inbox/unread')).body.unread}`;
  }

  test("sees and marks its tenant's items and those with none, and no other's", async () => {
    const room = await withItems();
    const [red, all] = [await room.browser(ana, { tenant: 'red' }), await room.browser(ana)];
    expect(await titles(red)).toBe('none5 red3 none2 red0 4');
    const { items } = (await all('GET', '/v1/inbox')).body;
    expect((await red('POST', `/v1/inbox/${items[1].id}/read`)).status).toBe(404);
    await all('POST', `/v1/inbox/${items[5].id}/read`);
    expect(await titles(red)).toBe('none5 red3 none2 (red0) 3');
    await red('POST', '/v1/inbox/read', { through: items[0].id });
    expect(await titles(all)).toBe('(none5) blue4 (red3) (none2) blue1 (red0) 2');
  });

  test('chooses only in its tenant, and only with that scope', async () => {
    const room = await open();
    const red = await room.browser(ana, { tenant: 'red', scopes: ['preferences'] });
    expect((await red('GET', '/v1/inbox')).status).toBe(403);
    expect((await red('PATCH', '/v1/preferences?tenant=blue', OFF)).status).toBe(422);
    expect((await red('PATCH', '/v1/preferences', OFF)).body).toMatchObject({
      tenant: 'red',
      ...OFF,
    });
    await room.inEach('note', ana, ALL);
    expect(await room.subjects(ana)).toEqual(['Blue', 'Acme']);
    expect(await room.outcomesOnBus()).toMatchObject([{ user_id: 'ana', via: 'token' }]);
  });

  test.each([[null], [''], [' ']])(
    'is not made for the tenant %j, which would open all',
    async (tenant) => {
      const room = await open();
      expect((await room.call('POST', '/v1/users/ana/tokens', { tenant })).body.field).toBe(
        'tenant',
      );
    },
  );
});

test('a bad or misspelt tenant is refused, and so is an event whose templates need one', async () => {
  const room = await open();
  const causeOf = async (event_type, tenant) =>
    (await room.post({ event_id: '1', event_type, tenant, to: ana })).body.detail;
  expect(await causeOf('note', '한'.repeat(43))).toMatch('tenant must be text of 1 to 128 bytes');
  expect(await causeOf('note', '')).toMatch(/^tenant must be text/);
  expect(await causeOf('linked', undefined)).toMatch(/uses tenant.id, which is missing/);
  const { body } = await room.call('PATCH', '/v1/users/ana/preferences?tenant_id=red', OFF);
  expect(body.detail).toBe('tenant_id is not a known field');
});

test('the longest ids still give a link that fits its header', async () => {
  const room = await open();
  const to = {
    user_id: 'u'.repeat(126),
    email: ana.email,
    time_zone: 'America/Argentina/Buenos_Aires',
  };
  const id = await room.emit('sale', to, {}, { tenant: 't'.repeat(128), campaign: 'c' });
  expect(await room.outcomes(id, 't'.repeat(128))).toEqual(['sent']);
  // SES allows 996 for the name and the value. The rest is left for a long topic and domain.
  expect(linkIn((await room.sentTo(ana))[0]).length).toBeLessThan(780);
});

test("a quiet tenant's mail does not wait behind a noisy one's", async () => {
  const room = await open({ ses: { rate: 5 } });
  await room.advance('2m');
  for (const page of [0, 1, 2]) {
    const to = Array.from({ length: 100 }, (_, n) => user(`u${page}-${n}`));
    await room.put('ping', { event_id: page, tenant: 'blue', to });
  }
  await room.advance('10s');
  await room.inEach('ping', ana, ['red']);
  await room.advance('10s');
  expect(await room.subjects(ana)).toEqual(['ping']);
  expect((await room.sent()).length).toBeLessThan(150);
});
