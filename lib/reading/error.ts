/** Lists every fault found, one to a line, each with its place. */
export class CatalogError extends Error {
  override readonly name = 'CatalogError';
}
