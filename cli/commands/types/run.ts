import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Catalog } from '../../../lib/catalog.ts';
import { catalogFile } from '../../terminal/catalog-file.ts';
import { eventTypes } from './event-types.ts';

export function types({ catalog, out }: { catalog?: string; out?: string }): void {
  const text = eventTypes(Catalog.fromFile(catalogFile(catalog)));
  if (out === undefined) return void process.stdout.write(text);
  if (!/\.[cm]?ts$/.test(out)) throw new Error(`--out must name a TypeScript file; got ${out}`);
  mkdirSync(dirname(out), { recursive: true });
  writeFileSync(out, text);
  console.log(`Wrote ${out}.`);
}
