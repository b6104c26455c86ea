// Has a release store some of everything, and stops it in the middle of its work.
// `released.test.ts` goes on from there.
// Usage: node scripts/offline.js test/released/store.ts CHECKOUT, where CHECKOUT holds the release,
// installed and built.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const checkout = resolve(process.argv[2]);
const { version } = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'));
const { Catalog } = await import(join(checkout, 'lib/catalog.ts'));
const { startSandbox } = await import(join(checkout, 'sandbox/sandbox.ts'));
const { synthesize } = await import(join(checkout, 'sandbox/synthesize.ts'));

const scratch = mkdtempSync(join(tmpdir(), 'postroom-store-'));
const dataDirectory = join(scratch, 'data');
const stack = synthesize(
  Catalog.fromFile(join(import.meta.dirname, 'catalog.yaml')),
  join(scratch, 'stack'),
);
const options = { port: 0, seed: 'stored', dataDirectory };
const { url, cloud, stop } = await startSandbox(stack, {
  ...options,
  now: Date.parse('2027-03-01T12:00:00Z'),
});

async function call(method, path, body, headers) {
  const response = await fetch(url + path, {
    method,
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify(body),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}: ${text}`);
  return text && JSON.parse(text);
}
const advance = (seconds) => call('POST', '/_sandbox/advance', { seconds });
const fault = (target, mode, count = 1) =>
  call('POST', '/_sandbox/faults', { target, mode, count });

/** Each case has a user of its own, named after it. So is its event, unless it has several. */
async function emit(type, name, { to, ...rest } = {}) {
  const detail = {
    event_id: name,
    to: { user_id: name, email: `${name}@example.com`, ...to },
    data: {},
    ...rest,
  };
  const entry = {
    EventBusName: cloud.world.resources.outputs.BusName,
    Source: 'shop',
    DetailType: type,
  };
  await call(
    'POST',
    '/',
    { Entries: [{ ...entry, Detail: JSON.stringify(detail) }] },
    { 'x-amz-target': 'AWSEvents.PutEvents' },
  );
  await advance(0);
}

// Finished, or chosen.
await emit('receipt', 'delivered');
await emit('receipt', 'bounced', { to: { email: 'bounce@simulator.amazonses.com' } });
await emit('receipt', 'erased');
for (const name of ['linked', 'clicked', 'chose']) await emit('offer', name);
await advance(5);
const links = Object.fromEntries(
  (await call('GET', '/_sandbox/sent'))
    .filter(({ subject }) => subject === 'offer')
    .map(({ to, headers }) => [
      to.split('@')[0],
      new URL(headers['List-Unsubscribe'].slice(1, -1)).pathname,
    ]),
);
await fetch(url + links.clicked, {
  method: 'POST',
  body: new URLSearchParams({ 'List-Unsubscribe': 'One-Click' }),
});
await call('PATCH', '/v1/users/chose/preferences', { topics: { news: { email: false } } });
await call('POST', '/v1/imports', {
  kind: 'opt-outs',
  records: [{ email: 'imported@example.com', topic: 'news' }],
});
await call('DELETE', '/v1/users/erased');
await call('PATCH', '/v1/users/phone', { email: 'phone@example.com', name: 'Phone' });
await call('POST', '/v1/users/phone/devices', { kind: 'fcm', token: 'stored-token' });
await emit('note', 'phone');

// Waiting, held or collecting.
await emit('reminder', 'scheduled');
await emit('reminder', 'cancelled');
await emit('offer', 'asleep', { to: { time_zone: 'Pacific/Auckland' } });
await call('POST', '/v1/campaigns/spring/pause');
await emit('offer', 'paused', { campaign: 'spring' });
await emit('refund', 'held');
for (let n = 1; n <= 21; n++) await emit('receipt', 'looping', { event_id: `looping-${n}` });
for (const text of ['a', 'b'])
  await emit('like', 'collecting', { event_id: `like-${text}`, data: { text } });
await advance(60);
const { token } = await call('POST', '/v1/users/phone/tokens', {});

// In the middle of being sent. The clock stands still from here, so no receipt comes and nothing is
// tried again.
for (const [name, type, mode] of [
  ['throttled', 'receipt', 'throttle'],
  ['doubt-unsent', 'receipt', 'error_before_accept'],
  ['doubt-sent', 'receipt', 'error_after_accept'],
  ['doubt-reset', 'reset', 'error_before_accept'],
  ['doubt-offer', 'offer', 'error_before_accept'],
  ['crashed-unsent', 'receipt', 'crash_before_accept'],
  ['crashed-sent', 'receipt', 'crash_after_accept'],
]) {
  await fault('ses', mode);
  await emit(type, name);
}
await fault('ledger', 'error', 1000);
await emit('receipt', 'queued');

const { now } = await call('GET', '/_sandbox');
await stop();
// Opening a journal compacts it.
const { Journal } = await import(join(checkout, 'sandbox/journal.ts'));
new Journal(dataDirectory);

const folder = join(import.meta.dirname, version);
mkdirSync(folder, { recursive: true });
// The sandbox makes up the providers' keys again, so only the secret that seals links and tokens is
// kept.
const isKey = (line) =>
  /^\[\["(secrets|providers\/(signing|seeded|fcm))"/.test(line) && !line.includes('LinksSecret');
const lines = readFileSync(join(dataDirectory, 'journal.jsonl'), 'utf8').split('\n');
writeFileSync(join(folder, 'journal.jsonl'), lines.filter((line) => !isKey(line)).join('\n'));
writeFileSync(
  join(folder, 'handed-out.json'),
  `${JSON.stringify({ now, link: links.linked, token }, null, 2)}\n`,
);
rmSync(scratch, { recursive: true });
