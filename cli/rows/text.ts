/** Writes out the characters by which a file could move a terminal's cursor, or reorder what it shows. */
export const printable = (text: string): string =>
  text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) =>
    character
      .split('')
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .join(''),
  );

/** A file's own words, for a message. */
export const quoted = (text: string): string =>
  `"${printable(text.length > 60 ? `${text.slice(0, 60)}…` : text)}"`;
