import { createHash } from 'node:crypto';
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import type { Tally } from './tally.ts';

export interface Checkpoint {
  path: string;
  saved?: Tally;
  save(tally: Tally): void;
  remove(): void;
}

async function identify(file: string, settings: unknown): Promise<string> {
  const hash = createHash('sha256').update(JSON.stringify(settings));
  const handle = await open(file);
  // One buffer, since a stream's chunks would pile up faster than they are collected.
  const buffer = Buffer.alloc(256 * 1024);
  for (let read = await handle.read(buffer); read.bytesRead > 0; read = await handle.read(buffer))
    hash.update(buffer.subarray(0, read.bytesRead));
  await handle.close();
  return hash.digest('hex').slice(0, 24);
}

/** Starting again is harmless, so a checkpoint that cannot be read counts as none. */
function load(path: string): Tally | undefined {
  try {
    const tally = JSON.parse(readFileSync(path, 'utf8'));
    return tally.line > 0 && tally.counts.rows > 0 && Array.isArray(tally.problems)
      ? tally
      : undefined;
  } catch {
    return undefined;
  }
}

/** A file in the working directory, named after the input's content and `settings`, so that no other import finds it. */
export async function openCheckpoint(file: string, settings: unknown): Promise<Checkpoint> {
  const path = `.postroom-import-${await identify(file, settings)}.json`;
  return {
    path,
    saved: load(path),
    save(tally) {
      try {
        writeFileSync(`${path}.new`, JSON.stringify(tally));
        renameSync(`${path}.new`, path);
      } catch (error) {
        throw new Error(
          `Cannot keep a checkpoint. Run the import in a folder that you can write to. ${(error as Error).message}`,
        );
      }
    },
    remove: () => rmSync(path, { force: true }),
  };
}
