import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CATALOG_FILE, type CompiledCatalog } from '../../core/catalog/compiled.ts';
import { env } from './environment.ts';

export const loadCatalog = (): CompiledCatalog =>
  JSON.parse(readFileSync(join(env('LAMBDA_TASK_ROOT'), CATALOG_FILE), 'utf8'));
