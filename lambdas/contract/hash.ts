import { createHash } from 'node:crypto';

/** 128 bits of SHA-256 in hex. Ledger keys are made of these, so it must never change. */
export const hash = (...parts: unknown[]): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);
