const NAME = 'Unprintable';

/**
 * For a value that would print as nonsense. `cause` ends the sentence "It prints {{ … }}, which",
 * and never holds the value.
 *
 * It is known by its name and not by a class, since each of filters/ is bundled by itself.
 */
export const unprintable = (cause: string): Error =>
  Object.assign(new Error(cause), { name: NAME });

export const isUnprintable = (error: Error | undefined): boolean => error?.name === NAME;

/** Too large to be exact, or NaN. */
export const isUnsafeNumber = (value: unknown): boolean =>
  typeof value === 'number' && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER);
