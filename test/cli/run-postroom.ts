import { execFile } from 'node:child_process';
import { join } from 'node:path';

const CLI = join(import.meta.dirname, '..', '..', 'bin', 'postroom.ts');

/** Runs the CLI. The promise never rejects, and carries the process as `child`. */
export function postroom(args, { cwd, env } = {}) {
  const { promise, resolve } = Promise.withResolvers();
  const child = execFile(
    process.execPath,
    [CLI, ...args],
    { cwd, env: { ...process.env, ...env } },
    (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
  );
  return Object.assign(promise, { child });
}
