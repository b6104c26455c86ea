import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Catalog } from '../../lib/index.ts';
import { synthesize } from '../../sandbox/synthesize.ts';
import { scratch, stackOf, start } from '../journeys/room.ts';

const ROOT = join(import.meta.dirname, '..', '..');

async function smoke(room, args, env = {}) {
  // The journeys sign with the real time, so the sandbox's clock keeps close to it.
  const ticking = setInterval(() => void room.cloud.world.clock.advance(200), 100);
  const result = await promisify(execFile)(
    process.execPath,
    [join(ROOT, 'bin', 'smoke.ts'), ...args],
    {
      env: { ...process.env, ...env },
    },
  ).catch((failure) => failure);
  clearInterval(ticking);
  return result;
}

test("given a stack's outputs file, the smoke test passes and writes only to the mailbox simulator", async () => {
  const room = await start(
    synthesize(Catalog.fromFile(join(ROOT, 'example', 'catalog.yaml')), scratch()),
    {
      now: new Date().toISOString(),
    },
  );
  const file = join(scratch(), 'outputs.json');
  writeFileSync(file, JSON.stringify({ Postroom: (await room.state()).outputs }));
  const { code, stdout } = await smoke(room, ['--outputs', file], { AWS_ENDPOINT_URL: room.url });
  expect([code, stdout.match(/^\w+/gm)]).toEqual([undefined, ['ok', 'ok', 'ok', 'ok']]);
  expect((await room.sent()).map(({ to }) => to.split('@')[1])).toEqual(
    Array(5).fill('simulator.amazonses.com'),
  );
  expect(await room.suppressed()).toEqual([]);
});

test('against a stack that cannot send its events, it exits 1 and says why', async () => {
  const room = await start(stackOf(), { now: new Date().toISOString() });
  expect(await smoke(room, ['--url', room.url])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('The event was rejected'),
  });
});
