// Providers add, drop and retype fields. A receipt is read for whatever it has, since refusing it could lose a bounce.
import { bareAddress } from '../base/address.ts';
import { isObject } from '../base/problem.ts';
import { parseInstant } from '../base/time.ts';
import { ATTEMPT_TAG, DEPLOYMENT_TAG, type Receipt } from './receipt.ts';

export const fieldsOf = (value: unknown): Record<string, unknown> => (isObject(value) ? value : {});

export const textOf = (value: unknown): string | undefined =>
  (typeof value === 'string' && value !== '') || typeof value === 'number'
    ? String(value).slice(0, 256)
    : undefined;

export const timeOf = (value: unknown): number | undefined =>
  typeof value === 'string' ? parseInstant(value) : undefined;

/** What is not an address is dropped: Postroom could not write to it either. */
export const addressesIn = (values: unknown[]): string[] => [
  ...new Set(values.flatMap((value) => (typeof value === 'string' && bareAddress(value)) || [])),
];

/** Reads epoch seconds. The bound keeps the result a valid date. */
export const epochOf = (value: unknown): number | undefined =>
  typeof value === 'number' && value > 0 && value < 1e11 ? Math.round(value * 1000) : undefined;

export const tagsIn = (value: unknown): Pick<Receipt, 'deployment' | 'attempt'> => ({
  deployment: textOf(fieldsOf(value)[DEPLOYMENT_TAG]),
  attempt: textOf(fieldsOf(value)[ATTEMPT_TAG]),
});
