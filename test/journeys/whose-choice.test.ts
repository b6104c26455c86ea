// A choice reaches all that is its maker's, and nothing that is another's.
import { emailType, linkIn, PLAIN, stackOf, start, user } from './room.ts';

const unruled = { quietHours: false, frequencyCap: false, repeatWindow: false };
const stack = stackOf({
  ...PLAIN,
  text: emailType('text', 'marketing', { ...unruled, channels: { sms: { text: 'Sale' } } }),
});
const ana = user('ana');
const [off, on] = [false, true].map((email) => ({ topics: { news: { email } } }));
const PHONE = '+12025550123';

async function open() {
  const room = await start(stack);
  const reaches = async (to, type = 'marketing') =>
    (await room.outcomes(await room.emit(type, to)))[0] === 'sent';
  const moveTo = async (email) => {
    await room.advance('1s');
    await room.ok('PATCH', '/v1/users/ana', { email });
  };
  const bring = async (record) =>
    (await room.ok('POST', '/v1/imports', { kind: 'opt-outs', records: [record] })).results[0]
      .outcome;
  return { room, reaches, moveTo, bring };
}

describe('an opt-out by the API', () => {
  test('never silences another user at the address, and does not show as theirs', async () => {
    const { room, reaches } = await open();
    const ben = { user_id: 'ben', email: ana.email };
    await room.emit('transactional', [ana, ben]);
    await room.choose(ana, off);
    expect([await reaches(ana), await reaches({ email: ana.email }), await reaches(ben)]).toEqual([
      false,
      false,
      true,
    ]);
    expect((await room.get('/v1/users/ben/preferences')).topics.news.email).toBe(true);
  });

  test.each([
    ['mail that it did not stop', (room) => room.emit('transactional', ana)],
    [
      'mail that is still waiting',
      (room) => room.emit('transactional', ana, {}, { send_at: '2027-04-01T00:00:00Z' }),
    ],
    ['a message on another channel', (room) => room.emit('text', ana)],
  ])(
    'holds for mail with no user to an address that is seen in %s, before or after',
    async (_, see) => {
      for (const steps of [
        [see, (room) => room.choose(ana, off)],
        [(room) => room.choose(ana, off), see],
      ]) {
        const { room, reaches } = await open();
        // No index helps, as when the notification has long expired.
        room.cloud.world.weather.indexLag = () => 60_000;
        for (const step of steps) await step(room);
        expect(await reaches({ email: ana.email })).toBe(false);
      }
    },
  );

  test('leaves an address that the profile has given up, whichever came first', async () => {
    for (const optsOutFirst of [true, false]) {
      const { room, reaches, moveTo } = await open();
      await moveTo(ana.email);
      await room.emit('transactional', { user_id: 'ana' });
      if (optsOutFirst) await room.choose(ana, off);
      await moveTo('new@example.com');
      if (!optsOutFirst) await room.choose(ana, off);
      const tried = [
        { email: ana.email },
        { user_id: 'next', email: ana.email },
        { email: 'new@example.com' },
      ];
      expect([await reaches(tried[0]), await reaches(tried[1]), await reaches(tried[2])]).toEqual([
        true,
        true,
        false,
      ]);
    }
  });
});

describe("a mail's link", () => {
  test("covers the profile's phone and the user's other address, as the API does, and no other user at those", async () => {
    const { room, reaches } = await open();
    await room.ok('PATCH', '/v1/users/ana', { email: 'home@example.com', phone: PHONE });
    await room.advance('1s');
    await room.emit('marketing', ana);
    await room.submit(linkIn((await room.sent())[0], 'p'), {
      'was:topic:news': 'on',
      'was:topic:news:sms': 'on',
    });
    expect([
      await reaches({ email: 'home@example.com' }),
      await reaches({ phone: PHONE }, 'text'),
    ]).toEqual([false, false]);
    expect([
      await reaches({ user_id: 'ben', email: 'home@example.com' }),
      await reaches({ user_id: 'ben', email: ana.email }),
    ]).toEqual([true, false]);
  });

  test('holds for its address even if the user had opted out by the API already', async () => {
    const { room, reaches } = await open();
    await room.emit('marketing', ana);
    await room.choose(ana, off);
    await room.oneClick((await room.sent())[0]);
    expect(await reaches({ user_id: 'ben', email: ana.email })).toBe(false);
    expect(await room.outcomesOnBus()).toHaveLength(1);
  });

  test('that went to an address which the profile has left can opt out, and can no longer opt in', async () => {
    const { room, reaches, moveTo } = await open();
    const optIn = (mail) =>
      room.submit(linkIn(mail, 'p'), { 'topic:news': 'on', 'was:topic:news': '' });
    await room.emit('marketing', ana);
    await moveTo('new@example.com');
    await room.advance('1s');
    await room.emit('marketing', { user_id: 'ana' });
    const [old, fresh] = await room.sent();
    await room.oneClick(old);
    expect((await optIn(old)).body).toContain('its link can only unsubscribe');
    expect(await reaches({ user_id: 'ana' })).toBe(false);
    await optIn(fresh);
    expect(await reaches({ user_id: 'ana' })).toBe(true);
  });
});

describe('an imported opt-out', () => {
  test.each([
    ['of the topic, by user', { user_id: 'ana', topic: 'news' }],
    ['of every topic, by user', { user_id: 'ana' }],
    ['of the topic, by address alone', { email: ana.email, topic: 'news' }],
    ['of every topic, by address alone', { email: ana.email }],
  ])(
    '%s, that loses to an opt-in is reported as superseded, also when it is imported again',
    async (_, record) => {
      const { room, reaches, moveTo, bring } = await open();
      await moveTo(ana.email);
      await room.choose(ana, on);
      const old = { ...record, date: '2027-02-01T00:00:00Z' };
      expect([await bring(old), await bring(old), await reaches(ana)]).toEqual([
        'superseded',
        'superseded',
        true,
      ]);
    },
  );

  test.each([
    ['2027-03-01', 'imported', false],
    // In Honolulu that day had not ended when the user opted in, at 09:00 UTC on 1 March.
    ['2027-02-28', 'imported', false],
    ['2027-02-27', 'superseded', true],
  ])('dated %s, with no time, is %s', async (date, outcome, isReached) => {
    const room = await start(stack, { now: '2027-03-01T09:00:00Z' });
    await room.choose(ana, on);
    await room.advance('1m');
    const { results } = await room.ok('POST', '/v1/imports', {
      kind: 'opt-outs',
      records: [{ ...ana, topic: 'news', date }],
    });
    const fate = async () => (await room.outcomes(await room.emit('marketing', ana)))[0] === 'sent';
    expect([results[0].outcome, await fate()]).toEqual([outcome, isReached]);
    await room.choose(ana, on);
    expect(await fate()).toBe(true);
  });

  test.each([
    ['of the topic', { user_id: 'ana', topic: 'news' }],
    ['of every topic', { user_id: 'ana' }],
    ['by address', { email: ana.email, topic: 'news' }],
  ])(
    '%s, dated today, undoes no opt-in made since when it is imported again',
    async (_, record) => {
      const { room, reaches, moveTo, bring } = await open();
      await moveTo(ana.email);
      const bringLater = async (date) => {
        await room.advance('1m');
        return [await bring({ ...record, date }), await reaches(ana)];
      };
      expect(await bringLater('2027-03-01')).toEqual(['imported', false]);
      expect(await bringLater('2027-03-01')).toEqual(['unchanged', false]);
      await room.choose(ana, on);
      expect(await bringLater('2027-03-01')).toEqual(['superseded', true]);
      expect(await bringLater('2027-03-02')).toEqual(['imported', false]);
    },
  );

  test('holds for another user only at an address that its row gave', async () => {
    const { room, reaches, bring } = await open();
    await room.emit('transactional', user('ana', { email: 'seen@example.com' }));
    await bring(ana);
    expect([
      await reaches({ user_id: 'ben', email: ana.email }),
      await reaches({ user_id: 'ben', email: 'seen@example.com' }),
    ]).toEqual([false, true]);
  });
});
