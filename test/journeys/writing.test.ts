import { jest } from '@jest/globals';
import { interpretEvent } from '../../core/events/interpret.ts';
import { renderToFit } from '../../core/writing/message.ts';
import { Catalog } from '../../lib/catalog.ts';
import { synthesize } from '../../sandbox/synthesize.ts';
import { oneMail, shop, writeShop } from '../writing/shop.ts';
import { emailType, LOST_BEFORE, linkIn, NOW, scratch, start, user } from './room.ts';

const MAILERS = ['ses', 'postmark', 'resend', 'sendgrid', 'mailgun'];
const INVOICE = { shop: 'Café, Tee', token: 't1', order: 7, seats: 2, cents: 123450 };
const mailed = (event, email, rest) =>
  emailType(event, 'transactional', { channels: { email: { subject: event, ...email } }, ...rest });

const catalog = Catalog.fromFile(
  writeShop(
    {
      messages: 'messages/{locale}.json',
      partials: 'partials',
      topics: {
        billing: {
          label: 'Billing',
          subscribedByDefault: true,
          locales: { de: { label: 'Rechnungen' } },
        },
      },
      types: {
        invoice: mailed(
          'invoice',
          {
            subject: "{{ 'seats' | t: n: data.seats }}",
            html: "{% render 'total', cents: data.cents %}",
          },
          {
            topic: 'billing',
            example: INVOICE,
            from: '{{ data.shop }} <billing+{{ data.token }}@example.com>',
            replyTo: 'reply+{{ data.token }}@in.example.org',
            thread: 'order:{{ data.order }}',
          },
        ),
        nick: mailed('nick', { text: 'x' }, { replyTo: '{{ user.name }}@example.org' }),
        long: mailed(
          'long',
          { text: '{% for n in (1..data.n) %}{{ data.v }}{% endfor %}' },
          { example: { n: 1, v: 'x' } },
        ),
        note: emailType('note', 'transactional', {
          channels: { inbox: { title: "{{ 'seats' | t: n: 1 }}" } },
        }),
      },
    },
    {
      'messages/en.json': { seats: '{n, plural, one {# seat} other {# seats}}' },
      'messages/de.json': { seats: '{n, plural, one {# Platz} other {# Plätze}}' },
      'messages/he.json': {
        seats: '{n} מושבים',
        postroom: {
          unsubscribe: 'הסרה',
          unsubscribeFrom: 'להסיר את {topic}?',
          inbox: { unreadCount: '{count} חדשות' },
        },
      },
      'partials/total.liquid': "<p>{{ cents | money: 'eur', minor: true }}</p>",
    },
  ),
);
const stack = synthesize(catalog, scratch());

test("a mail is in its profile's language, with its sender and thread, at every provider", async () => {
  const room = await start(synthesize(catalog, scratch(), { mailers: MAILERS }));
  await room.ok('PATCH', '/v1/users/ana', { email: 'ana@example.com', locale: 'de_de' });
  for (const [index] of MAILERS.entries()) {
    for (const earlier of MAILERS.slice(0, index)) await room.fault(earlier, 'paused');
    await room.emit('invoice', { user_id: 'ana' }, INVOICE);
  }
  const sent = await room.sent();
  const thread = sent[0].headers.References;
  expect(thread).toMatch(/^<\w+@example.com>$/);
  expect(sent).toMatchObject(
    MAILERS.map((provider) => ({
      provider,
      from: `${provider === 'sendgrid' ? 'Café, Tee' : `=?UTF-8?B?${Buffer.from('Café, Tee').toString('base64')}?=`} <billing+t1@example.com>`,
      reply_to: 'reply+t1@in.example.org',
      subject: '2 Plätze',
      text: expect.stringMatching(/^1.234,50\s€\s+Abbestellen \[http/),
      headers: { References: thread, 'In-Reply-To': thread, 'Auto-Submitted': 'auto-generated' },
    })),
  );
});

test('the stack may send only from addresses that fit its senders or its identity', () => {
  const conditions = JSON.stringify(stack.template).match(/"String\w+":\{"ses:FromAddress":.*?\}/g);
  expect(new Set(conditions)).toEqual(
    new Set([
      '"StringLike":{"ses:FromAddress":["billing+*@example.com","a@example.com","*@example.com","*@*.example.com"]}',
    ]),
  );
});

test('a sender that is a template can still probe its way out of an outage', async () => {
  const room = await start(stack);
  room.onCall(({ operation }) => operation === 'SendEmail', LOST_BEFORE, 3);
  const id = await room.emit('invoice', user('ana'), INVOICE);
  await room.advance('2h');
  expect(await room.outcomes(id)).toEqual(['delivered']);
  expect(new Set(room.probes().map(({ from }) => from))).toEqual(
    new Set(['billing+probe@example.com']),
  );
});

test('a bad value before the @ refuses the event or, if a profile has it, fails the mail', async () => {
  const room = await start(stack);
  const data = { ...INVOICE, token: 'a@evil.org' };
  expect(
    await room.post({ event_id: 'e1', event_type: 'invoice', to: user('ana'), data }),
  ).toMatchObject({
    status: 422,
    body: { code: 'render_error', detail: expect.stringMatching(/^The from of invoice must have/) },
  });
  await room.ok('PATCH', '/v1/users/ana', { name: 'Ana Ruiz' });
  expect(await room.outcomes(await room.emit('nick', user('ana')))).toEqual([
    'failed/render_error',
  ]);
  expect(await room.sent()).toEqual([]);
});

test("the page of a mail is in its reader's language, and so is its topic", async () => {
  const room = await start(stack);
  const pageFor = async (locale, query = '') => {
    const to = user(`reader-${locale}`, { locale });
    await room.emit('invoice', to, INVOICE);
    const [mail] = await room.sentTo(to);
    const page = await room.get(linkIn(mail) + query);
    return [
      /<html (.*)>/.exec(page)[1],
      /<h1>(.*)<\/h1>/.exec(page)[1],
      /<button.*>(.*)<\/button>/.exec(page)[1],
    ];
  };
  expect(await pageFor('de-CH')).toEqual([
    'lang="de" dir="ltr"',
    '„Rechnungen“ abbestellen?',
    'Abbestellen',
  ]);
  expect(await pageFor('zh-TW')).toEqual([
    'lang="zh-Hant" dir="ltr"',
    '要取消訂閱「Billing」嗎？',
    '取消訂閱',
  ]);
  expect(await pageFor('he')).toEqual(['lang="he" dir="rtl"', 'להסיר את Billing?', 'הסרה']);
  expect(await pageFor('de', '?lang=en')).toEqual([
    'lang="en" dir="ltr"',
    'Unsubscribe from Billing?',
    'Unsubscribe',
  ]);
  expect((await pageFor('sv', '?lang=%22%3E'))[0]).toBe('lang="en" dir="ltr"');
});

test("the inbox's routes give the catalog's words for the component", async () => {
  const room = await start(stack);
  await room.emit('note', { user_id: 'ana', locale: 'de' });
  const { token } = await room.ok('POST', '/v1/users/ana/tokens', {});
  const get = (path) => room.ok('GET', path, undefined, { authorization: `Bearer ${token}` });
  expect((await get('/v1/inbox')).items).toMatchObject([{ title: '1 Platz' }]);
  expect(await get('/v1/inbox/unread?lang=he-IL')).toEqual({
    unread: 1,
    labels: { unreadCount: '{count} חדשות' },
  });
  expect(await get('/v1/inbox/unread?lang=de')).toEqual({ unread: 1 });
});

test("a profile keeps its zone's name, and an event's time may have an offset of hours", async () => {
  const room = await start(stack);
  const profile = await room.ok('PATCH', '/v1/users/ana', { time_zone: 'Europe/Kyiv' });
  expect(profile.time_zone).toBe('Europe/Kyiv');
  const id = await room.emit('invoice', user('ana'), INVOICE, {
    send_at: '2027-03-04 09:00:00+01',
  });
  expect((await room.evidence(id)).due_at).toBe('2027-03-04T08:00:00.000Z');
});

test.each([
  [['ses'], 200, 202, undefined],
  [['ses', 'postmark'], 200, 422, /comes to 6.0 MB, and Postmark has room for 3.7 MB/],
  [['ses'], 600, 422, /comes to 18.0 MB, and SES has room for 14.6 MB/],
  [['ses'], 3400, 422, /makes too much output/],
])('with %j, a mail of %d times 30 KB gets %d', async (mailers, n, status, detail) => {
  const room = await start(synthesize(catalog, scratch(), { mailers }));
  const data = { n, v: 'x'.repeat(30_000) };
  const reply = await room.post({ event_id: 'e1', event_type: 'long', to: user('ana'), data });
  expect([reply.status, reply.body.detail]).toEqual([
    status,
    detail && expect.stringMatching(detail),
  ]);
});

describe('where each look at the clock takes a millisecond', () => {
  beforeEach(() => {
    let now = 0;
    jest.spyOn(performance, 'now').mockImplementation(() => now++);
  });
  afterEach(() => jest.restoreAllMocks());
  const LOOP = '{% for n in (1..500) %}x{% endfor %}';

  test("the time to render is the whole event's, and an event that overruns it reaches nobody", () => {
    const { compiled } = shop({ types: oneMail({ text: LOOP }) });
    const interpret = (count) => {
      const to = Array.from({ length: count }, (_, n) => user(`u${n}`));
      const envelope = { 'detail-type': 'mail', time: NOW, detail: { event_id: 'e', to } };
      return interpretEvent(compiled, envelope, Date.parse(NOW));
    };
    expect(interpret(2).drafts).toHaveLength(2);
    const startedAt = performance.now();
    expect(interpret(100)).toMatchObject({
      drafts: [],
      failed: 'all',
      problems: [{ code: 'render_error', detail: expect.stringMatching(/more than 3 seconds/) }],
    });
    expect(performance.now() - startedAt).toBeLessThan(4000);
  });

  test('a digest that overruns it still goes, with its newest item', () => {
    const { compiled } = shop({ types: oneMail({ text: 'x' }) });
    const [type] = compiled.types;
    type.channels.email.templates.text = `{% for item in items %}${LOOP}{% endfor %}|{{ total }}`;
    const items = Array(50).fill({ type: 't', data: {}, at: 0 });
    const scope = { user: {}, data: {}, items, total: 50 };
    expect(renderToFit(compiled, { type, channel: 'email', scope }).parts.text).toMatch(
      /^x{500}\|50$/,
    );
  });
});
