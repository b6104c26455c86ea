export type Path = (string | number)[];

export interface CatalogFault {
  path: Path;
  cause: string;
  /** Set when the fault lies in a template's own file. */
  template?: { file: string; line: number };
}
