import { timingSafeEqual } from 'node:crypto';

/** Compares in constant time. Only the length shows, and a signature's length is no secret. */
export function sameText(given: string, expected: string): boolean {
  const a = Buffer.from(given);
  const b = Buffer.from(expected);
  return a.length === b.length && timingSafeEqual(a, b);
}
