import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkCommand } from '../../cli/commands/check.ts';
import { previewCommand } from '../../cli/commands/preview/command.ts';
import { emailType, scratch, stackOf, start, user } from '../journeys/room.ts';
import { folderWith } from './folder.ts';
import { runIn } from './in-process.ts';
import { postroom } from './run-postroom.ts';

const EXAMPLE = join(import.meta.dirname, '..', '..', 'example', 'catalog.yaml');

test('check shows no cap for a type that only feeds a digest', async () => {
  const like = { event: 'like', class: 'digest', topic: 'news', into: 'daily', example: {} };
  const channels = { email: { subject: 'Subject', text: 'Text' } };
  const { folder } = folderWith({
    'catalog.json': JSON.stringify({
      from: 'a@example.com',
      topics: { news: { label: 'News', subscribedByDefault: true } },
      types: { like, reply: { ...like, event: 'reply', channels } },
      digests: { daily: { when: { daily: '09:00' }, topic: 'news', channels } },
    }),
  });
  const { stdout } = await runIn(folder, checkCommand, '--catalog', 'catalog.json');
  expect(stdout).toMatch(/^reply .*frequencyCap 3 per 1d/m);
  expect(stdout.match(/^like .*/m)[0]).not.toContain('frequencyCap');
});

test('check lists every fault with its place, or else the effective policy', async () => {
  const { folder } = folderWith({
    'bad.yaml':
      'from: a@example.com\ntypes:\n  a:\n    event: a\n    class: marketng\n    example: {}\n    dely: 1h\n',
  });
  const check = (...args) => runIn(folder, checkCommand, '--catalog', ...args);
  const good = await check(EXAMPLE);
  const bad = await postroom(['check', '--catalog', 'bad.yaml', '--json'], { cwd: folder });
  const absent = await check('absent.yaml');
  expect(good.code).toBe(0);
  expect(good.stdout).toMatch(
    /cart_reminder +marketing +email +offers .* [0-9a-f]{12} +delay 3h; .*frequencyCap 2 per 1d/,
  );
  expect(bad.code).toBe(2);
  expect(JSON.parse(bad.stdout).faults).toEqual([
    expect.stringContaining('bad.yaml:5 types.a.class'),
    expect.stringMatching(/bad.yaml:7 .*Did you mean delay\?/),
  ]);
  expect(absent).toMatchObject({ code: 1, stderr: expect.stringContaining('no such file') });
});

test('preview shows what deliver sends, from a catalog and from the ledger, and hostile data stays text', async () => {
  const email = { subject: 'Hi {{ data.name }}', html: '<h1>{{ data.name }}</h1><p>안녕</p>' };
  const types = {
    hello: emailType('hello', 'transactional', { example: { name: 'x' }, channels: { email } }),
  };
  const data = { name: '<b>\x1b[2J' };
  const room = await start(stackOf(types));
  const { notification_id } = await room.evidence(await room.emit('hello', user('ana'), data));
  const [{ subject, text, html }] = await room.sent();
  const { folder } = folderWith({
    'notifications/catalog.yaml': { from: 'a@example.com', types },
    'data.json': `\ufeff${JSON.stringify(data)}`,
  });
  const byId = (id, ...args) => runIn(folder, previewCommand, id, '--url', room.url, ...args);

  const local = await postroom(['preview', 'hello', '--data', 'data.json', '--out', 'mail.html'], {
    cwd: folder,
  });
  const real = await byId(notification_id, '--json');
  const gone = await byId(`ntf_${'0'.repeat(notification_id.length - 4)}`);
  expect(JSON.parse(real.stdout).parts).toEqual({ subject, text, html });
  expect(readFileSync(join(folder, 'mail.html'), 'utf8')).toBe(`\ufeff${html}`);
  expect(local.stdout).toContain(text.replace('\x1b', '\\u001b'));
  expect(local.stdout).not.toContain('\x1b');
  expect([local.code, real.code, gone.code]).toEqual([0, 0, 2]);
});

// The example's MJML takes most of a second to compile, so these cases mostly do without it.
const shipped = emailType('shipped', 'transactional', {
  example: { order_id: '1' },
  channels: { email: { subject: 'Shipped', text: '{{ data.order_id }}' } },
  locales: { ko: { email: { subject: '발송되었습니다', text: '{{ data.order_id }}' } } },
});
const { folder: shop } = folderWith({
  'notifications/catalog.yaml': { from: 'a@example.com', types: { shipped } },
  'two.json': [{ text: 'One' }, { text: 'Two' }],
  'none.json': {},
});
const preview = (...args) => runIn(shop, previewCommand, ...args);

test.each([
  [
    ['daily_replies', '--data', 'two.json', '--catalog', EXAMPLE],
    0,
    /2 new replies.*- One\n- Two.*Unsubscribe/s,
  ],
  [['shipped', '--locale', 'ko_KR'], 0, /발송되었습니다/],
  [['shipped', '--locale', 'no such!'], 1, /must be a language tag/],
  [['shipped', '--data', 'none.json'], 2, /uses data.order_id, which is missing/],
  [['shiped'], 1, /Did you mean shipped\?/],
  [['shipped', '--channel', 'emial'], 1, /Did you mean email\?/],
])('preview %j exits %d and prints %s', async (args, status, output) => {
  const { code, stdout, stderr } = await preview(...args);
  expect([code, stdout + stderr]).toEqual([status, expect.stringMatching(output)]);
});

test('preview renders the default for a locale that the type lacks, and says so', async () => {
  expect(await preview('shipped', '--locale', 'fr')).toEqual({
    code: 0,
    stdout: (await preview('shipped')).stdout,
    stderr: expect.stringMatching(/no locale "fr" \(it has en, ko\).* default/),
  });
});

test("types, and any command's error, print no terminal escape from a catalog or an argument", async () => {
  const file = join(scratch(), 'catalog.json');
  const hello = emailType('hello', 'transactional', { example: { '\u009b2J\u202e': 1 } });
  writeFileSync(file, JSON.stringify({ from: 'no-reply@example.com', types: { hello } }));
  expect((await postroom(['types', '--catalog', file])).stdout).toContain(
    '"\\u009b2J\\u202e"?: number',
  );
  for (const args of [
    ['types', '--catalog', '\u001b[2J'],
    ['campaigns', 'list', '--\u001b[2J'],
  ]) {
    expect((await postroom(args)).stderr).toContain('\\u001b[2J');
  }
});
