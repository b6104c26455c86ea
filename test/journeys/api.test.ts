import { bounce, NOW, stackOf, start, user } from './room.ts';

const stack = stackOf();

describe('profiles', () => {
  test('a patch changes what it names, in canonical form, and null clears a field', async () => {
    const room = await start(stack);
    const path = `/v1/users/${encodeURIComponent('org/7 é')}`;
    expect(await room.call('GET', path)).toMatchObject({
      status: 404,
      type: 'application/problem+json',
      body: { code: 'not_found' },
    });
    await room.ok('PATCH', path, {
      email: ' Ana <Ana@Example.com>',
      name: 'Ana',
      time_zone: 'asia/seoul',
      locale: 'ko_kr',
    });
    await room.ok('PATCH', path, { name: null });
    await room.ok('PATCH', path, {});
    expect(await room.get(path)).toEqual({
      user_id: 'org/7 é',
      email: 'Ana@example.com',
      time_zone: 'Asia/Seoul',
      locale: 'ko-KR',
    });
  });

  test.each([
    [{ email: 'nobody' }, 422, 'email'],
    [{ time_zone: 'KST+9' }, 422, 'time_zone'],
    [{ timezone: 'UTC' }, 422, 'timezone'],
    [{ pk: 'x' }, 422, 'pk'],
    [[], 422, 'body'],
    [{ name: 'x'.repeat(20_000) }, 413, 'body'],
  ])('bad patch %# is refused, naming its field', async (patch, status, field) => {
    const room = await start(stack);
    expect(await room.call('PATCH', '/v1/users/ana', patch)).toMatchObject({
      status,
      body: { field },
    });
    expect((await room.call('GET', '/v1/users/ana')).status).toBe(404);
  });
});

describe('suppressions', () => {
  test('one that is put blocks every class until it is deleted', async () => {
    const room = await start(stack);
    expect(await room.ok('PUT', '/v1/suppressions/Ana+shop@Example.com')).toMatchObject({
      address: 'ana+shop@example.com',
      reason: 'manual',
      created_at: NOW,
    });
    const to = { email: 'ana+shop@example.com' };
    expect(await room.outcomes(await room.emit('security', to))).toEqual(['skipped/suppressed']);
    expect((await room.call('DELETE', '/v1/suppressions/ana%2Bshop%40example.com')).status).toBe(
      204,
    );
    expect((await room.call('GET', '/v1/suppressions/ana+shop@example.com')).status).toBe(404);
    expect(await room.outcomes(await room.emit('security', to))).toEqual(['sent']);
    expect(await room.all('/v1/notifications?address=ana+shop@example.com')).toHaveLength(2);
  });

  test("deleting one clears SES's own list, under the spelling that bounced", async () => {
    const room = await start(stack);
    room.cloud.ses.listed.set('Ana@example.com', 'BOUNCE');
    const first = await room.emit('transactional', { email: 'Ana@example.com' });
    await room.advance('5s');
    expect(await room.outcomes(first)).toEqual(['bounced/hard_bounce']);
    await room.ok('DELETE', '/v1/suppressions/ana@example.com');
    const second = await room.emit('transactional', user('ana'));
    await room.advance('5s');
    expect(await room.outcomes(second)).toEqual(['delivered']);
  });

  test("one stays if SES's list cannot be cleared", async () => {
    const room = await start(stack);
    await room.sns(bounce('ana@example.com'));
    room.onCall(({ service }) => service === 'ses', { before: 'reset' }, 3);
    expect((await room.call('DELETE', '/v1/suppressions/ana@example.com')).status).toBe(503);
    expect(await room.suppressed()).toEqual(['ana@example.com']);
  });

  test('pages cover each once, although DynamoDB leaves keys unprocessed', async () => {
    const room = await start(stack);
    const addresses = Array.from({ length: 23 }, (_, n) => `u${n}@example.com`);
    for (const address of addresses)
      await room.ok('PUT', `/v1/suppressions/${address}`, { reason: 'hard_bounce' });
    let entries = 0;
    room.cloud.world.weather.entryFails = () => entries++ % 3 === 0;
    expect(
      (await room.all('/v1/suppressions?limit=5')).map(({ address }) => address).sort(),
    ).toEqual(addresses.sort());
  });
});

describe('notifications', () => {
  test('they are found by id, user, address, campaign and status, newest first', async () => {
    const room = await start(stack);
    await room.ok('PATCH', '/v1/users/ben', { email: 'ben@example.com' });
    const events = [
      [user('ana'), 'spring'],
      [{ user_id: 'ben' }, 'spring'],
      [{ user_id: 'cy' }, 'spring'],
      [user('ana')],
    ];
    for (const [n, [to, campaign]] of events.entries()) {
      await room.emit('marketing', to, {}, { event_id: n, campaign });
      await room.advance('5s');
    }
    const found = async (query) =>
      (await room.all(`/v1/notifications?limit=1&${query}`)).map((one) =>
        Number(one.source_event_id),
      );
    expect(await found('user_id=ana')).toEqual([3, 0]);
    expect(await found('address=BEN@example.com')).toEqual([1]);
    expect(await found('campaign=spring')).toEqual([2, 1, 0]);
    expect(await found('status=skipped')).toEqual([2]);
    expect(await found('campaign=spring&status=delivered')).toEqual([1, 0]);
    expect((await found('status=delivered')).sort()).toEqual([0, 1, 3]);
    expect((await found('')).sort()).toEqual([0, 1, 2, 3]);
    const evidence = await room.evidence('2');
    expect(await room.get(`/v1/notifications/${evidence.notification_id}`)).toEqual(evidence);
  });

  test.each([
    'limit=0',
    'limit=101',
    'cursor=nonsense',
    'status=lost',
    'address=nobody',
    'user=ana',
  ])('?%s is refused, naming the parameter', async (query) => {
    const reply = await (await start(stack)).call('GET', `/v1/notifications?${query}`);
    expect(reply).toMatchObject({ status: 422, body: { field: query.split('=')[0] } });
  });

  test('a row in a later format is refused, not misread', async () => {
    const room = await start(stack);
    const { notification_id } = await room.evidence(await room.emit('transactional', user('ana')));
    const [table] = room.cloud.dynamodb.tables;
    expect([...table.items.values()].map((row) => row.v)).toEqual(
      Array(table.items.size).fill({ N: '1' }),
    );
    const row = table.get({ pk: { S: notification_id }, sk: { S: 'notification' } });
    table.write(row, { ...row, v: { N: '2' } });
    expect((await room.call('GET', `/v1/notifications/${notification_id}`)).status).toBe(503);
  });
});
