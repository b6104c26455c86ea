/** Each field that a command knows, with its other names, the likeliest first. */
export type Columns = Record<string, string[]>;

/** `User ID`, `user-id` and `userId` are one name. */
export const plainName = (name: string): string =>
  name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** Gives each name its field's, if it has one. Of several names for a field the likeliest wins, and the rest stay as they are. */
export function nameColumns(
  names: string[],
  columns: Columns,
): { fields: string[]; known: number; repeated?: string } {
  const plain = names.map(plainName);
  const fields = [...names];
  let known = 0;
  let repeated = names.find((name, index) => name !== '' && names.indexOf(name) !== index);
  for (const [field, aliases] of Object.entries(columns)) {
    const best = [field, ...aliases].map(plainName).find((name) => plain.includes(name));
    if (best === undefined) continue;
    if (plain.indexOf(best) !== plain.lastIndexOf(best)) repeated = field;
    fields[plain.indexOf(best)] = field;
    known++;
  }
  return { fields, known, repeated };
}
