import { emailType, stackOf, start, user } from './room.ts';

const mailType = (name, email, rest = {}) =>
  emailType(name, 'transactional', { example: { v: '1' }, channels: { email }, ...rest });
const types = {
  echo: mailType('echo', {
    subject: 'Hi {{ data.v }}',
    text: 'Hi {{ data.v }}',
    html: '<p title="{{ data.v }}">Hi {{ data.v }}</p>',
  }),
  html: mailType('html', {
    subject: 'S',
    html: '<h1>Order {{ data.v }}</h1><table><tr><td>Tea</td><td>4</td></tr></table><a href="https://example.com/?a=1&amp;b=2">Track</a>',
  }),
  bare: mailType(
    'bare',
    { subject: 'S', html: '<p>x</p>' },
    {
      layout: false,
      from: 'Café Müller <cafe@mail.example.com>',
      replyTo: 'Help, Desk <help@example.org>',
    },
  ),
  dated: mailType(
    'dated',
    { subject: 'S', text: "{{ data.v | date: '%d %H:%M' }}" },
    { example: { v: '2027-03-01' } },
  ),
  named: mailType('named', { subject: 'Hi {{ user.name }}', text: 'x' }),
};
const layout =
  '<html><head><title>{{ subject }}</title><style>p{color:red}</style></head><body>{{ content }}<p>Acme</p></body></html>';
const stack = stackOf(types, { catalog: { layout, timeZone: 'America/New_York' } });

async function mailFor(type, v, to = user('ana')) {
  const room = await start(stack);
  await room.emit(type, to, { v });
  return (await room.sent())[0];
}

test("a user's text stays text: escaped once in HTML, literal elsewhere, and never run as a template", async () => {
  const text = `O'Neil & "<b>" {{ user.email }}`;
  const escaped = 'O&#39;Neil &amp; &#34;&lt;b&gt;&#34; {{ user.email }}';
  const mail = await mailFor('echo', text);
  expect(mail).toMatchObject({ subject: `Hi ${text}`, text: `Hi ${text}` });
  expect(mail.html).toContain(`<title>Hi ${escaped}</title>`);
  expect(mail.html).toContain(`<body><p title="${escaped}">Hi ${escaped}</p><p>Acme</p>`);
});

test('a line break in a subject becomes a space, and an encoded word is not decoded', async () => {
  expect((await mailFor('echo', 'a\r\nBcc: x@example.com')).subject).toBe(
    'Hi a Bcc: x@example.com',
  );
  const { subject } = await mailFor('echo', '=?UTF-8?B?QQ==?=');
  expect(
    subject
      .split(' ')
      .map((word) => Buffer.from(word.slice(10, -2), 'base64'))
      .join(''),
  ).toBe('Hi =?UTF-8?B?QQ==?=');
});

test('with no text template, the text part is made from the HTML', async () => {
  expect((await mailFor('html', 'a&b')).text).toBe(
    'Order a&b\n\nTea 4\n\nTrack [https://example.com/?a=1&b=2]\n\nAcme',
  );
});

test('a type can set its own sender and reply address, and leave the layout off', async () => {
  expect(await mailFor('bare', '1')).toMatchObject({
    from: '=?UTF-8?B?Q2Fmw6kgTcO8bGxl?= =?UTF-8?B?cg==?= <cafe@mail.example.com>',
    reply_to: '"Help, Desk" <help@example.org>',
    html: '<p>x</p>',
  });
});

test("an instant prints in the user's zone or else the catalog's, and a calendar day stays that day", async () => {
  expect(
    (await mailFor('dated', '2027-03-01T20:00:00Z', user('ana', { time_zone: 'Asia/Kolkata' })))
      .text,
  ).toBe('02 01:30');
  expect((await mailFor('dated', '2027-03-01T02:00:00Z')).text).toBe('28 21:00');
  expect((await mailFor('dated', '2027-03-01')).text).toBe('01 00:00');
});

test('a profile field that turns out to be missing fails the notification, naming it', async () => {
  const room = await start(stack);
  expect(await room.evidence(await room.emit('named', user('ana')))).toMatchObject({
    status: 'failed',
    reason: 'render_error',
    decisions: [{ detail: 'The subject uses user.name, which is missing' }],
  });
});

test('logs and evidence hold no address, data or path, and the data goes when the notification expires', async () => {
  const room = await start(stack);
  const to = { user_id: 'private-user', email: 'private-box@example.com' };
  const refusal = {
    status: 400,
    code: 'MessageRejected',
    message: `Email address is not verified: ${to.email}`,
  };
  room.onCall(({ operation }) => operation === 'SendEmail', { before: refusal });
  room.onCall(({ operation, caller }) => operation === 'BatchGetItem' && /Lane/.test(caller), {
    before: { ...refusal, code: 'OddError' },
  });
  const id = await room.emit('echo', to, { v: 'private-data' });
  await room.emit('echo', { email: 'private-box@' }, { v: 'private-data' });
  await room.call('GET', `/v1/suppressions/${to.email}`);
  await room.advance('10m');
  expect(await room.outcomes(id)).toEqual(['delivered']);

  const lines = (await room.get('/_sandbox/logs')).map(({ line }) => line);
  expect(lines.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ level: 'ERROR', fault: 'OddError' }),
  );
  expect(lines.join()).not.toMatch(/private-/);
  expect(JSON.stringify(await room.event(id))).not.toMatch(/private-(box|data)/);
  const holders = [...room.cloud.dynamodb.tables[0].items.values()].filter((row) =>
    /private-(box|data)/.test(JSON.stringify(row)),
  );
  expect(holders).toMatchObject([
    { sk: { S: 'content' }, ttl: { N: `${Date.parse('2027-03-04T12:00:00Z') / 1000}` } },
  ]);
});

test('a preview prints dates in the zone that the user chose, as the mail does', async () => {
  const room = await start(stack);
  await room.choose(user('ana'), { time_zone: 'Asia/Kolkata' });
  const { notification_id } = await room.evidence(
    await room.emit('dated', user('ana'), { v: '2027-03-01T20:00:00Z' }),
  );
  const { parts } = await room.get(`/v1/notifications/${notification_id}/preview`);
  expect([parts.text, (await room.sent())[0].text]).toEqual(['02 01:30', '02 01:30']);
});
