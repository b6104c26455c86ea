import { Command } from 'commander';
import { USUAL_CATALOG } from '../../terminal/catalog-file.ts';
import type { TypesOptions } from './run.ts';

export const typesCommand = (): Command =>
  new Command('types')
    .description("write a TypeScript type for the catalog's events")
    .option('--catalog <file>', `a catalog in YAML or JSON (default: ${USUAL_CATALOG})`)
    .option('--out <file>', 'where to write it (default: standard output)')
    .action(async (options: TypesOptions) => (await import('./run.ts')).runTypes(options));
