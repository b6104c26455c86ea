// The process that run.ts starts. It reads a job, and prints the results as its last line.

import { createRequire } from 'node:module';
import { json } from 'node:stream/consumers';
import type { MjmlResult } from '../../../core/catalog/files.ts';
import { compileDocument, type Mjml } from './compile.ts';

export interface MjmlJob {
  /** The path of the package mjml. */
  library: string;
  /** The catalog's. A document can include any file within it. */
  directory: string;
  documents: { text: string; folder: string }[];
}

async function main(): Promise<void> {
  const { library, directory, documents } = (await json(process.stdin)) as MjmlJob;
  const mjml: Mjml = createRequire(import.meta.url)(library);
  const results: MjmlResult[] = [];
  for (const { text, folder } of documents) {
    results.push(await compileDocument(mjml, text, { filePath: folder, includePath: directory }));
  }
  process.stdout.write(`\n${JSON.stringify(results)}`);
}

void main();
