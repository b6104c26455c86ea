import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';

// Five times the usual faults, so that a small run meets each kind.
export const SLICE = '--seed 1 --notifications 150 --fault-rate 0.05';

/** Runs a simulation in a process of its own, and gives its report and exit code. */
export async function simulate(args: string): Promise<Record<string, unknown>> {
  const run = promisify(execFile)(process.execPath, [
    join(import.meta.dirname, 'main.ts'),
    '--json',
    ...args.split(' '),
  ]);
  const { stdout, stderr, code = 0 } = await run.catch((failure) => failure);
  if (stderr !== '') throw new Error(stderr);
  return { code, ...JSON.parse(stdout) };
}
