// Providers add, drop and retype fields. A receipt is read for whatever it has, since refusing it could lose a bounce.
import { bareAddress } from '../contract/address.ts';
import { isObject } from '../contract/problem.ts';
import { parseInstant } from '../contract/time.ts';

export const fieldsOf = (value: unknown): Record<string, unknown> => (isObject(value) ? value : {});

export const textOf = (value: unknown): string | undefined =>
  (typeof value === 'string' && value !== '') || typeof value === 'number' ? String(value).slice(0, 256) : undefined;

export const timeOf = (value: unknown): number | undefined => (typeof value === 'string' ? parseInstant(value) : undefined);

/** What is not an address is dropped: Postroom could not write to it either. */
export const addressesIn = (values: unknown[]): string[] => [
  ...new Set(values.flatMap((value) => (typeof value === 'string' && bareAddress(value)) || [])),
];
