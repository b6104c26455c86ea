import { hash as digest } from 'node:crypto';

/** 128 bits of SHA-256 in hex. Ledger keys are made of these, so it must never change. */
export const hash = (...parts: unknown[]): string =>
  digest('sha256', JSON.stringify(parts)).slice(0, 32);
