import { existsSync } from 'node:fs';

/** Where `postroom init` writes, and where the other commands look. */
export const USUAL_CATALOG = 'notifications/catalog.yaml';

export function catalogFile(given: string | undefined, otherwise?: string): string {
  const file = given ?? (existsSync(USUAL_CATALOG) ? USUAL_CATALOG : otherwise);
  if (file === undefined) {
    throw new Error(
      `There is no ${USUAL_CATALOG} here. ` +
        'Name a catalog with --catalog, or write one with: npx postroom init',
    );
  }
  return file;
}
