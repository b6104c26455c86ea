// MJML is asynchronous and a construct cannot wait, so MJML runs in a process of its own.

import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import type { MjmlDocument, MjmlResult } from '../../../core/catalog/files.ts';
import { PACKAGE_ROOT } from '../../package-root.ts';
import type { MjmlJob } from './main.ts';

/** It is large, so it is installed only by those who use it. */
export function findMjml(directory: string): string | undefined {
  try {
    return createRequire(import.meta.url).resolve('mjml', { paths: [directory, PACKAGE_ROOT] });
  } catch {
    return undefined;
  }
}

/** `directory` is the catalog's. */
export function compileMjml(documents: MjmlDocument[], directory: string): MjmlResult[] {
  const library = findMjml(directory);
  if (!library) {
    throw new Error('is MJML, which needs the package mjml. Run: npm install --save-dev mjml');
  }
  const job: MjmlJob = {
    library,
    directory,
    documents: documents.map(({ text, file }) => ({
      text,
      folder: file === undefined ? directory : dirname(resolve(directory, file)),
    })),
  };
  const output = execFileSync(process.execPath, [join(PACKAGE_ROOT, 'dist', 'mjml.cjs')], {
    input: JSON.stringify(job),
    encoding: 'utf8',
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  return JSON.parse(output.slice(output.lastIndexOf('\n') + 1));
}
