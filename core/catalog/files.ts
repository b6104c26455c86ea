/** How a catalog reaches what is beside it. Paths are relative to it, with / between folders. */
export interface CatalogFiles {
  /** Throws an error whose message says why it cannot. */
  read(file: string): string;
  /** The names in a folder, or nothing if there is no such folder. */
  list(folder: string): string[] | undefined;
  /** Gives a result for each. Throws an error whose message says why it cannot. */
  compileMjml(documents: MjmlDocument[]): MjmlResult[];
}

export interface MjmlDocument {
  text: string;
  /** Absent if the catalog holds it inline. */
  file?: string;
}

export interface MjmlResult {
  /** With its Liquid in place. */
  html: string;
  problems: MjmlProblem[];
}

export interface MjmlProblem {
  cause: string;
  line: number;
  isWarning?: boolean;
}
