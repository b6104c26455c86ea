export type { CatalogDefinition } from '../lambdas/catalog/schema.ts';
export { Catalog, CatalogError, type CatalogOverrides } from './catalog.ts';
export { Feed } from './feed.ts';
export { Postroom, type PostroomProps } from './postroom.ts';
