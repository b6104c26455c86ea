const MOST_QUOTED = 60;

function escaped(character: string): string {
  const units = character.split('').map((unit) => unit.charCodeAt(0));
  return units.map((unit) => `\\u${unit.toString(16).padStart(4, '0')}`).join('');
}

/** Persian and emoji need the joiners, and an amount in Arabic has a mark of direction. */
const PART_OF_WRITING = /[\u061c\u200c-\u200f]/;

/** Escapes the characters that could move a terminal's cursor, or reverse what it shows. */
export const printable = (text: string): string =>
  text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (one) =>
    PART_OF_WRITING.test(one) ? one : escaped(one),
  );

/** A file's own words, made short and safe for a message. */
export function quoted(text: string): string {
  const short = text.length > MOST_QUOTED ? `${text.slice(0, MOST_QUOTED)}…` : text;
  return `"${printable(short)}"`;
}
