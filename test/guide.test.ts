// Follows docs/tracker.md as a reader would: it saves each file, and runs each command.

import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { PACKAGE_ROOT } from '../lib/package-root.ts';
import { project } from './project.ts';

const PYTHON = '/usr/bin/python3';
const hasBoto = spawnSync(PYTHON, ['-c', 'import boto3']).status === 0;
if (!hasBoto) console.warn("Skipping the guide: it needs Debian's python3-boto3.");

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

(hasBoto ? test : test.skip)(
  "the guide builds a tracker's notifications from nothing",
  async () => {
    const port = await freePort();
    const page = readFileSync(join(PACKAGE_ROOT, 'docs', 'tracker.md'), 'utf8');
    const blocks = [...page.replaceAll('4599', `${port}`).matchAll(/^```(\w+)\n(.*?)^```/gms)];
    const app = project();
    const commands = [];
    for (const [, language, code] of blocks) {
      if (language === 'sh') commands.push(code);
      else app.write(/^(?:#|\/\/) (\S+)/.exec(code)[1], code);
    }
    const launch = join(PACKAGE_ROOT, 'bin', 'launch.js');
    const programs = { npx: `shift; exec node ${launch} "$@"`, python3: `exec ${PYTHON} "$@"` };
    for (const [name, script] of Object.entries(programs)) {
      app.write(`bin/${name}`, `#!/bin/sh\n${script}\n`);
      chmodSync(join(app.folder, 'bin', name), 0o755);
    }
    const PATH = [join(app.folder, 'bin'), dirname(process.execPath), process.env.PATH].join(':');
    const options = { cwd: app.folder, env: { ...process.env, PATH } };
    const run = (script) => promisify(execFile)('bash', ['-ec', script], options);

    const [check, dev, ...rest] = commands;
    await run(check);
    const quiet = { code: 0, stdout: '', stderr: '' };
    expect([await app.typecheck(), await app.typecheckPages('react')]).toEqual([quiet, quiet]);

    const sandbox = spawn('bash', ['-c', `exec ${dev}`], options);
    try {
      await once(sandbox.stdout, 'data');
      const { stdout } = await run(rest.join('\n'));
      expect(stdout).toMatch(/The list issue:7 had 3 members.*their frequency is daily.*pass 1/s);
      const sent = await (await fetch(`http://127.0.0.1:${port}/_sandbox/sent`)).json();
      const mails = sent.filter(({ channel }) => channel === 'email');
      expect(mails.map(({ from, to, subject }) => `${from} ${to} ${subject}`).sort()).toEqual([
        'Acme Rockets <no-reply@example.com> ana@example.com Issue #7',
        'Acme Rockets <no-reply@example.com> ben@example.com Issue #7',
        'Acme Rockets <no-reply@example.com> cy@example.com New comments in Acme Rockets: 2',
      ]);
    } finally {
      sandbox.kill();
    }
  },
  180_000,
);
