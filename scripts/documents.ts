// Writes the generated files in docs/.
import { writeFileSync } from 'node:fs';
import { CatalogSchema } from '../core/catalog/schema.ts';
import { jsonSchemaOf } from './json-schema.ts';
import { openApiDocument } from './openapi.ts';

export { openApiDocument };

/** Draft 7, for the YAML language server. */
export const catalogJsonSchema = (): object => ({
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'A Postroom catalog',
  ...jsonSchemaOf(CatalogSchema, 'draft-07'),
});

export const DOCUMENTS = {
  'docs/openapi.json': openApiDocument,
  'docs/catalog.schema.json': catalogJsonSchema,
};

if (import.meta.main) {
  for (const [path, make] of Object.entries(DOCUMENTS)) {
    const json = JSON.stringify(make(), null, 2);
    writeFileSync(new URL(`../${path}`, import.meta.url), `${json}\n`);
  }
}
