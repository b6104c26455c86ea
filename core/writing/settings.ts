import type { Context } from 'liquidjs';

/** By language, and then by key. Each is in ICU MessageFormat. */
export type Messages = Record<string, Record<string, string>>;

/** What all of a catalog's templates share. */
export interface Library {
  /** The language of the templates outside `locales`, and of a message that another lacks. */
  locale: string;
  messages: Messages;
  /** By the name that `render` gives. */
  partials: Record<string, string>;
}

/** Whom a text is for, and in which language. */
export interface Reader {
  /** The language of the text. */
  language: string;
  /** The user's own, whose region may decide how dates and numbers look. */
  locale?: string;
  timeZone: string;
}

/** All that one rendering depends on, besides its template and its variables. */
export interface Settings {
  /** Where the output goes decides how a value is printed. */
  medium: 'text' | 'html' | 'key';
  refusesNull?: boolean;
  library: Library;
  reader: Reader;
  /** By `performance.now()`. */
  deadline: number;
}

/** For all the messages of one event, and again for each when it is sent. */
export const SECONDS_TO_RENDER = 3;

export const newDeadline = (): number => performance.now() + SECONDS_TO_RENDER * 1000;

/** The settings travel in Liquid's options, which a partial's context inherits. */
export interface Rendering extends Settings {
  /** How many characters its values have come to so far. */
  printed: number;
}

export const renderingOf = ({ opts }: Context): Rendering =>
  (opts as unknown as { rendering: Rendering }).rendering;
