import type { Api } from '../../client/api.ts';
import { CATALOG_FORMAT, type CompiledCatalog } from '../../core/catalog/compiled.ts';

/** For a command that runs the stack's rules or templates on this machine. */
export async function deployedCatalog(api: Api): Promise<CompiledCatalog> {
  const catalog = await api.getCatalog();
  if (catalog.format === CATALOG_FORMAT) return catalog;
  throw new Error(
    'The stack runs another release of Postroom, whose catalog this one would misread. ' +
      "Use that release's command, or deploy this release first.",
  );
}
