// How a value becomes text, HTML or a key.

import { Drop, toValue } from 'liquidjs';
import { textOf } from './filters/tags.ts';
import { isUnsafeNumber, unprintable } from './unprintable.ts';

/** Text that is already HTML. */
export class Markup extends Drop {
  readonly html: string;

  constructor(html: string) {
    super();
    this.html = html;
  }

  get size(): number {
    return this.valueOf().length;
  }

  /** What a condition, a `case` or an index sees. With no tags, that is the text it was made of. */
  override valueOf(): string {
    const isEscapedText = this.html.includes('&') && !this.html.includes('<');
    return isEscapedText ? textOf(this.html) : this.html;
  }

  override toString(): string {
    return this.html;
  }
}

export function printText(input: unknown): string {
  if (input instanceof Markup) return textOf(input.html);
  const value: unknown = toValue(input);
  if (value === null || value === undefined) return '';
  if (Array.isArray(value)) return value.map(printText).join('');
  if (typeof value === 'object') throw unprintable('is an object, which cannot be printed');
  if (isUnsafeNumber(value)) {
    throw unprintable('is not a number that can be printed exactly; send large numbers as strings');
  }
  return String(value);
}

const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&#34;',
  "'": '&#39;',
};

export function printHtml(value: unknown): string {
  if (value instanceof Markup) return value.html;
  if (Array.isArray(value)) return value.map(printHtml).join('');
  return printText(value).replace(/[&<>"']/g, (character) => ENTITIES[character] ?? character);
}

export function printKey(value: unknown): string {
  if (Array.isArray(value) || printText(value).trim() === '') {
    throw unprintable('is empty or a list, where one value is needed');
  }
  return printText(value);
}

export const oneLine = (text: string): string =>
  text.replace(/[\p{Cc}\u2028\u2029]+/gu, ' ').trim();
