import { hash as digest } from 'node:crypto';
import { isObject } from './problem.ts';

/** 128 bits of SHA-256 in hex. Ledger keys are made of these, so it must never change. */
export const hash = (...parts: unknown[]): string =>
  digest('sha256', JSON.stringify(parts)).slice(0, 32);

/** For what each tenant has its own of. With no tenant it is `hash`, as stored keys need. */
export const hashIn = (tenant: string | undefined, ...parts: unknown[]): string =>
  tenant === undefined ? hash(...parts) : hash({ tenant }, ...parts);

function withSortedKeys(_key: string, value: unknown): unknown {
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The same for two values that differ only in the order of their keys. */
export const hashOfContent = (value: unknown): string =>
  hash(JSON.stringify(value, withSortedKeys));
