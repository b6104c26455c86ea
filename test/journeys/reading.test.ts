// `unlessRead`, a topic's frequencies, and what is left out of a digest.

import { storyOf } from '../../core/explain/story.ts';
import { emailType, LOST_AFTER, linkIn, REFUSED, stackOf, start, user } from './room.ts';

const [ana, ben] = [user('ana'), user('ben')];
const example = { text: 'x', key: 'k' };
const channels = {
  inbox: { title: '{{ data.text }}' },
  email: { subject: '{{ data.text }}', text: 'Hello.' },
};
const listing = {
  email: {
    subject: '{{ total }}: {% for item in items limit: 3 %}{{ item.data.text }}{% endfor %}',
    text: '{{ items.size }} {{ items.first.leave_url }}',
  },
};
const digest = (when, rest) => ({
  when,
  topic: 'news',
  quietHours: false,
  channels: listing,
  ...rest,
});

const stack = stackOf(
  {
    comment: emailType('comment', 'digest', {
      unlessRead: '10m',
      quietHours: false,
      example,
      channels,
    }),
    receipt: emailType('receipt', 'transactional', { unlessRead: '10m', example, channels }),
    change: {
      event: 'change',
      class: 'digest',
      topic: 'news',
      into: 'noon',
      cancelKey: '{{ data.key }}',
      example,
    },
  },
  {
    catalog: {
      topics: {
        news: {
          label: 'News',
          subscribedByDefault: true,
          frequencies: ['instant', 'burst', 'noon'],
        },
      },
      digests: {
        burst: digest({ window: '5m' }, { formerly: 'quick' }),
        noon: digest({ daily: '12:00' }),
      },
    },
  },
);

async function open() {
  const room = await start(stack, { now: '2027-03-01T09:00:00Z' });
  room.say = (text, to = ana, rest = {}) => room.emit('comment', to, { text }, rest);
  room.change = (text, key = text, rest = {}) => room.emit('change', ana, { text, key }, rest);
  room.pace = (name, tenant) => room.choose(ana, { frequencies: { news: name } }, tenant);
  room.read = async (title) => {
    const browser = await room.browser(ana);
    const { items } = (await browser('GET', '/v1/inbox')).body;
    await browser('POST', `/v1/inbox/${items.find((item) => item.title === title).id}/read`);
  };
  room.mail = async (id, tenant) =>
    (await room.event(id, tenant)).notifications.find(({ channel }) => channel === 'email');
  return room;
}

describe('unlessRead', () => {
  test.each([undefined, 'red'])(
    'mails only what is still unread after its wait, in the tenant %s',
    async (tenant) => {
      const room = await open();
      const id = await room.say('a', ana, { tenant });
      await room.say('b', ana, { tenant });
      await room.advance('9m');
      expect(await room.subjects(ana)).toEqual([]);
      await room.read('a');
      await room.advance('2m');
      expect(await room.subjects(ana)).toEqual(['b']);
      expect(await room.mail(id, tenant)).toMatchObject({
        status: 'skipped',
        reason: 'already_read',
      });
    },
  );

  test('obeys a read during a retry, and "mark all as read"', async () => {
    const room = await open();
    room.failMail(REFUSED);
    const id = await room.emit('receipt', ana, { text: 'a' });
    await room.advance('610s');
    const browser = await room.browser(ana);
    const [item] = (await browser('GET', '/v1/inbox')).body.items;
    await browser('POST', '/v1/inbox/read', { through: item.id });
    await room.advance('1h');
    expect(await room.mail(id)).toMatchObject({
      reason: 'already_read',
      attempts: [{ outcome: 'retry' }],
    });
  });

  test('lets the mail go when there is no inbox item', async () => {
    const room = await open();
    await room.choose(ana, { topics: { news: { inbox: false } } });
    await room.say('a');
    await room.say('b', { email: ben.email });
    await room.advance('11m');
    expect([await room.subjects(ana), await room.subjects(ben)]).toEqual([['a'], ['b']]);
  });

  test('gives an event that comes late its whole wait', async () => {
    const room = await open();
    await room.say('a', ana, { timestamp: '2027-03-01T08:00:00Z' });
    await room.advance('9m');
    expect(await room.subjects(ana)).toEqual([]);
  });
});

describe('a frequency', () => {
  test('collects the mail, and leaves the inbox instant', async () => {
    const room = await open();
    await room.pace('burst');
    const id = await room.say('a');
    await room.say('b', ana, { timestamp: '2027-03-01T08:59:00Z' });
    expect((await room.outcomes(id)).sort()).toEqual(['deferred/scheduled', 'sent']);
    await room.advance('17m');
    expect(await room.subjects(ana)).toEqual(['2: ab']);
  });

  test('that changes leaves what was collected where it is', async () => {
    const room = await open();
    await room.pace('noon');
    await room.say('a');
    await room.advance('11m');
    await room.say('b');
    await room.pace('instant');
    await room.advance('3h');
    expect(await room.subjects(ana)).toEqual(['b', '1: a']);
  });

  test("is the user's in the tenant, or else theirs everywhere, or else the tenant's", async () => {
    const room = await open();
    const held = async () =>
      (await room.get('/v1/users/ana/preferences?tenant=red')).frequencies.news;
    const seen = [await held()];
    await room.ok('PATCH', '/v1/tenants/red', { frequencies: { news: 'noon' } });
    await room.say('a', ana, { tenant: 'red' });
    await room.advance('4h');
    expect(await room.subjects(ana)).toEqual(['1: a']);
    for (const [name, tenant] of [[null], ['burst'], ['instant', 'red'], [null, 'red']]) {
      await room.pace(name, tenant);
      seen.push(await held());
    }
    expect(seen).toEqual(['instant', 'noon', 'burst', 'instant', 'burst']);
  });

  test('that is unknown is refused, with the rest of its patch', async () => {
    const room = await open();
    const patch = { frequencies: { news: 'weekly' }, topics: { news: { email: false } } };
    expect((await room.call('PATCH', '/v1/users/ana/preferences', patch)).body).toMatchObject({
      code: 'unknown_frequency',
      detail: 'frequencies.news must be one of instant, burst, noon',
    });
    expect((await room.get('/v1/users/ana/preferences')).topics.news.email).toBe(true);
  });

  test('is chosen on the preference page, in words', async () => {
    const room = await open();
    await room.say('a');
    await room.advance('11m');
    const path = linkIn((await room.sentTo(ana))[0], 'p');
    expect(await room.get(path)).toMatch(
      /selected>Right away.*Grouped over 5 minutes.*Daily at 12:00.PM/,
    );
    expect(await room.get(`${path}?lang=de`)).toMatch(/Sofort.*5 Minuten.*Täglich um 12:00/);
    const post = (name) =>
      room.submit(path, { 'was:frequency:news': 'instant', 'frequency:news': name });
    expect([(await post('hourly')).status, (await post('noon')).status]).toEqual([422, 200]);
    expect((await room.get('/v1/users/ana/preferences')).frequencies).toEqual({ news: 'noon' });
  });
});

describe('a digest leaves out', () => {
  test('what was read, cancelled, replaced or left since it was collected', async () => {
    const room = await open();
    await room.pace('noon');
    for (const list of ['left', 'kept']) await room.join(list, [ana]);
    const ids = [
      await room.say('read'),
      await room.change('cancelled'),
      await room.change('replaced', 'same'),
      await room.say('of a campaign', ana, { campaign: 'c' }),
      await room.say('left', { list: 'left' }),
    ];
    await room.advance('1m');
    await room.change('A', 'same');
    await room.advance('1m');
    await room.say('B', { list: 'kept' });
    await room.advance('1h');

    await room.read('read');
    await room.ok('POST', '/v1/cancellations', { key: 'cancelled' });
    await room.ok('POST', '/v1/campaigns/c/cancel');
    await room.leave('left', ana);
    const digestId = (await room.mail(ids[0])).decisions.at(-1).detail;
    const preview = await room.get(`/v1/notifications/${digestId}/preview`);
    await room.advance('3h');

    const [mail] = await room.sentTo(ana);
    expect([preview.parts.subject, mail.subject]).toEqual(['2: BA', '2: BA']);
    expect(mail.text).toMatch(/^2 http.*\/l\//);
    const evidence = await Promise.all(ids.map((id) => room.mail(id)));
    expect(evidence.map(({ reason, decisions }) => [reason, decisions.at(-1).detail])).toEqual([
      ['already_read', null],
      ['cancelled', 'cancel_key'],
      ['cancelled', 'replaced'],
      ['cancelled', 'campaign'],
      ['left_list', null],
    ]);
    expect((await room.get(`/v1/notifications/${digestId}`)).digest_items).toBe(2);
  });

  test("what was cancelled, and the item's evidence says so beforehand", async () => {
    const room = await open();
    const [kept, cancelled] = [await room.change('a'), await room.change('b')];
    await room.ok('POST', '/v1/cancellations', { key: 'b' });
    expect((await room.mail(kept)).obstacle).toBeNull();
    const { summary } = storyOf(await room.mail(cancelled));
    expect(summary).toMatch(/put in the digest .* will leave this out, because its cancelKey/);
    await room.advance('4h');
    expect(await room.subjects(ana)).toEqual(['1: a']);
  });

  test('itself, once no item is left, however many there were', async () => {
    const room = await open();
    for (let n = 0; n < 530; n++) {
      await room.emit('change', ana, { text: 'x', key: `${n}` }, { campaign: 'c' });
    }
    await room.advance('30m');
    await room.ok('POST', '/v1/campaigns/c/cancel');
    await room.advance('3h');
    expect(await room.sent()).toEqual([]);
    const all = await room.all('/v1/notifications?user_id=ana&limit=100');
    expect(all.filter(({ reason }) => reason === 'cancelled')).toHaveLength(530);
    expect(all.find(({ type }) => type === 'noon')).toMatchObject({
      reason: 'not_needed',
      digest_items: 0,
    });
  }, 120_000);

  test('enough to show 50 that stand, and counts the older ones as they are', async () => {
    const room = await open();
    for (let n = 0; n < 60; n++) {
      await room.change(`${n},`, `${n}`);
      await room.advance('1s');
    }
    for (const key of ['59', '57', '0']) await room.ok('POST', '/v1/cancellations', { key });
    await room.advance('3h');
    expect(await room.sentTo(ana)).toMatchObject([
      { subject: '58: 58,56,55,', text: expect.stringMatching(/^50\b/) },
    ]);
  });

  test('what was read, though another worker had judged it before', async () => {
    const room = await open();
    await room.pace('burst');
    const id = await room.say('a');
    await room.advance('14m');
    const digestId = (await room.mail(id)).decisions.at(-1).detail;

    // The first worker's claim hangs, and is sent again. A second dies as it takes the item out.
    const writes = (text) => (call) =>
      /^(Put|Transact)/.test(call.operation) && JSON.stringify(call.input).includes(text);
    let isClaiming = false;
    room.onCall(writes('"sending"'), () => {
      isClaiming = true;
      return { before: 'hang' };
    });
    room.onCall(writes('left-out'), { before: 'crash' });
    while (!isClaiming) await room.cloud.world.clock.advance(200);
    await room.read('a');
    room.queue(/digest.*Queue/i).send(JSON.stringify({ v: 1, id: digestId }));
    await room.advance('10m');
    expect([(await room.mail(id)).reason, await room.subjects(ana)]).toEqual(['already_read', []]);
  });

  test('what was read before it goes again, but does not deny that it may have gone', async () => {
    const room = await open();
    await room.pace('burst');
    const id = await room.say('a');
    await room.fault('receipts', 'drop', 2);
    room.failMail(LOST_AFTER);
    await room.advance('20m');
    await room.read('a');
    await room.advance('3h');
    expect(await room.subjects(ana)).toEqual(['1: a']);
    const { reason, decisions } = await room.mail(id);
    const { status } = await room.get(`/v1/notifications/${decisions.at(-1).detail}`);
    expect([reason, status]).toEqual(['digested', 'unconfirmed']);
  });
});
