// Opens what a release stored, as `store.ts` left it, and finishes it with today's code.
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Catalog } from '../../lib/catalog.ts';
import { synthesize } from '../../sandbox/synthesize.ts';
import { scratch, start, user } from '../journeys/room.ts';

const stack = synthesize(Catalog.fromFile(join(import.meta.dirname, 'catalog.yaml')), scratch());

describe.each(['0.2.0'])('what %s stored', (version) => {
  const { now, link, token } = JSON.parse(
    readFileSync(join(import.meta.dirname, version, 'handed-out.json'), 'utf8'),
  );

  function open() {
    const dataDirectory = scratch();
    copyFileSync(
      join(import.meta.dirname, version, 'journal.jsonl'),
      join(dataDirectory, 'journal.jsonl'),
    );
    return start(stack, { dataDirectory, now, seed: 'upgraded' });
  }
  const fateOf = async (room, name) => [
    name,
    ...(await room.outcomes(name)),
    (await room.sentTo(user(name))).length,
  ];
  const offerTo = async (room, to) => (await room.outcomes(await room.emit('offer', to)))[0];

  test('mail that was queued, waiting, being sent or in doubt goes once', async () => {
    const room = await open();
    await room.ok('POST', '/v1/cancellations', { key: 'cart:cancelled' });
    await room.advance('30m');
    expect([await fateOf(room, 'scheduled'), await fateOf(room, 'asleep')]).toEqual([
      ['scheduled', 'deferred/scheduled', 0],
      ['asleep', 'deferred/quiet_hours', 0],
    ]);
    await room.advance('8h');
    const names = [
      'delivered',
      'queued',
      'scheduled',
      'asleep',
      'throttled',
      'crashed-unsent',
      'crashed-sent',
    ];
    for (const name of [...names, 'doubt-unsent', 'doubt-sent', 'doubt-reset', 'doubt-offer'])
      expect(await fateOf(room, name)).toEqual([name, 'delivered', 1]);
    expect(await fateOf(room, 'cancelled')).toEqual(['cancelled', 'skipped/cancelled', 0]);
    expect(await room.state()).toMatchObject({ dead_letters: 0, rejected: 0 });
  });

  test('what was held or paused stays so, and goes when it is let go', async () => {
    const room = await open();
    await room.advance('10m');
    const states = async () =>
      (await Promise.all(['held', 'looping-21', 'paused'].map((id) => room.outcomes(id)))).flat();
    expect(await states()).toEqual([
      'held/approval_required',
      'held/loop_guard',
      'deferred/campaign_paused',
    ]);
    for (const name of ['held', 'looping-21']) await room.act(name, 'approve');
    await room.ok('POST', '/v1/campaigns/spring/resume');
    await room.advance('15m');
    expect(await states()).toEqual(['delivered', 'delivered', 'delivered']);
    expect((await room.get('/v1/campaigns/spring')).counts).toEqual({ delivered: 1 });
  });

  test('a digest that was collecting goes with every item', async () => {
    const room = await open();
    await room.emit('like', user('collecting'), { text: 'c' });
    await room.advance('1h');
    const mails = await room.sentTo(user('collecting'));
    expect(mails.map(({ subject, text }) => [subject, text.split('\n')[0].trim()])).toEqual([
      ['3 likes', 'c b a'],
    ]);
  });

  test('opt-outs, suppressions, erasures and the memory of events hold', async () => {
    const room = await open();
    for (const name of ['clicked', 'chose', 'imported'])
      for (const to of [user(name), { email: user(name).email }])
        expect(await offerTo(room, to)).toBe('skipped/unsubscribed');
    expect(await offerTo(room, user('chose', { email: 'moved@example.com' }))).toBe(
      'skipped/unsubscribed',
    );
    expect(await offerTo(room, { email: 'bounce@simulator.amazonses.com' })).toBe(
      'skipped/suppressed',
    );

    const before = (await room.sent()).length;
    await room.emit('receipt', user('delivered'), {}, { event_id: 'delivered' });
    await room.emit('receipt', user('erased'), {}, { timestamp: '2027-03-01T12:00:01Z' });
    expect(
      (await room.sent()).slice(before).filter(({ to }) => /^(delivered|erased)@/.test(to)),
    ).toEqual([]);
  });

  test('an opt-out can still be taken back', async () => {
    const room = await open();
    await room.choose(user('chose'), { topics: { news: { email: true } } });
    await room.advance('1d');
    for (const to of [{ email: user('chose').email }, user('chose')])
      expect(await offerTo(room, to)).not.toMatch(/unsubscribed/);
  });

  test('the link in a sent mail opens its page, and unsubscribes', async () => {
    const room = await open();
    expect(await room.get(link.replace('/u/', '/p/'))).toContain('News');
    expect((await room.submit(link, { 'List-Unsubscribe': 'One-Click' })).status).toBe(200);
    for (const to of [user('linked'), { email: user('linked').email }])
      expect(await offerTo(room, to)).toBe('skipped/unsubscribed');
  });

  test("a user's token opens the inbox, and their profile and push token are used", async () => {
    const room = await open();
    const { items } = await room.ok('GET', '/v1/inbox', undefined, {
      authorization: `Bearer ${token}`,
    });
    expect(items).toMatchObject([{ title: 'note' }]);
    for (const type of ['note', 'receipt']) await room.emit(type, { user_id: 'phone' });
    const sent = (await room.sent()).map(({ to }) => to);
    expect(sent.filter((to) => /^(stored-token|phone@)/.test(to)).sort()).toEqual([
      'phone@example.com',
      'stored-token',
      'stored-token',
    ]);
  });
});
