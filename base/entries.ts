/** Sets each entry that `changes` has, and removes those that it has as null. */
export function withEntries<Value>(
  old: Record<string, Value> | undefined,
  changes: Record<string, Value | null> | undefined,
): Record<string, Value> | undefined {
  if (!changes) return old;
  const entries = Object.entries({ ...old, ...changes });
  const kept = entries.filter((entry): entry is [string, Value] => entry[1] !== null);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
