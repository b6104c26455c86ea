// Reads the partials that a catalog's templates name.

import { posix } from 'node:path';
import { suggestion } from '../../base/suggestion.ts';
import type { CatalogFault } from './fault.ts';
import type { CatalogFiles } from './files.ts';
import { strayComponentIn } from './mjml.ts';
import { type MessageUse, type Outline, outlineOf, type Use } from './outline.ts';
import { faultIn, inlineSource, type Source } from './source.ts';

/** All that a template uses, itself or through its partials. */
export interface Reach {
  messages: MessageUse[];
  /** By name. */
  partials: Map<string, Source>;
  faults: CatalogFault[];
}

const EXTENSION = /\.(liquid|html?|txt|mjml)$/;

export class Partials {
  readonly #folder: string | undefined;
  readonly #files: CatalogFiles;
  /** Each that has been read, by name. */
  readonly sources = new Map<string, Source>();
  readonly #outlines = new Map<Source, Outline>();

  constructor(folder: string | undefined, files: CatalogFiles) {
    this.#folder = folder;
    this.#files = files;
  }

  reachOf(sources: Iterable<Source>): Reach {
    const reach: Reach = { messages: [], partials: new Map(), faults: [] };
    for (const source of sources) this.#follow(source, [], reach);
    return reach;
  }

  /** `through` has the names of the partials that led here. */
  #follow(source: Source, through: string[], reach: Reach): void {
    const outline = this.#outlines.get(source) ?? outlineOf(source);
    this.#outlines.set(source, outline);
    reach.messages.push(...outline.messages);
    reach.faults.push(...outline.faults);

    for (const use of outline.partials) {
      const { name = '' } = use;
      try {
        if (through.includes(name)) throw new Error(`renders ${name}, which is already rendering.`);
        if (reach.partials.has(name)) continue;
        const partial = this.#read(use);
        reach.partials.set(name, partial);
        reach.faults.push(...strayComponentIn(partial));
        this.#follow(partial, [...through, name], reach);
      } catch (error) {
        reach.faults.push(faultIn(source, (error as Error).message, use.offset));
      }
    }
  }

  /** Throws an error whose message says what is wrong. */
  #read({ name }: Use): Source {
    if (name === undefined) {
      throw new Error("must name its partial in quotes, as in {% render 'button' %}.");
    }
    let source = this.sources.get(name);
    if (!source) {
      const file = this.#fileFor(name);
      source = { ...inlineSource(['partials', name], this.#files.read(file)), file };
      this.sources.set(name, source);
    }
    return source;
  }

  #fileFor(name: string): string {
    if (this.#folder === undefined) {
      throw new Error(`renders ${name}, and the catalog names no folder of partials.`);
    }
    if (name.split(/[/\\]/).includes('..')) {
      throw new Error(`renders ${name}, which is outside ${this.#folder}.`);
    }
    const { dir, base } = posix.parse(posix.join(this.#folder, name));
    const all = this.#files.list(dir) ?? [];
    const bare = (file: string): string => file.replace(EXTENSION, '');
    const matches = all.filter((file) => EXTENSION.test(file) && [file, bare(file)].includes(base));
    const [file, another] = matches;
    if (another) {
      throw new Error(`renders ${name}, which could be ${matches.join(' or ')}. Say which.`);
    }
    if (!file) {
      const didYouMean = suggestion(base, all.map(bare));
      throw new Error(`renders ${name}, and ${dir} has no ${base}.liquid.${didYouMean}`);
    }
    return posix.join(dir, file);
  }
}
