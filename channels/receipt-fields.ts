// Providers add, drop and retype fields. A receipt is read for whatever it has, since refusing it
// could lose a bounce.

import { bareAddress } from '../base/address.ts';
import { isObject } from '../base/problem.ts';
import { parseInstant, SECOND } from '../base/time.ts';
import { ATTEMPT_TAG, DEPLOYMENT_TAG, type Receipt } from './receipt.ts';

const LONGEST_TEXT = 256;

/** In epoch seconds. The bound keeps a time a valid date. */
const LATEST_EPOCH = 1e11;

export const fieldsOf = (value: unknown): Record<string, unknown> => (isObject(value) ? value : {});

/** Reads a number, or a string that is not empty. */
export function textOf(value: unknown): string | undefined {
  if (typeof value !== 'string' && typeof value !== 'number') return undefined;
  return String(value).slice(0, LONGEST_TEXT) || undefined;
}

export const timeOf = (value: unknown): number | undefined =>
  typeof value === 'string' ? parseInstant(value) : undefined;

/** What is not an address is dropped: Postroom could not write to it either. */
export function addressesIn(values: unknown[]): string[] {
  const addresses = new Set<string>();
  for (const value of values) {
    const address = typeof value === 'string' ? bareAddress(value) : undefined;
    if (address) addresses.add(address);
  }
  return [...addresses];
}

/** Reads epoch seconds, and gives milliseconds. */
export function epochOf(value: unknown): number | undefined {
  const isInRange = typeof value === 'number' && value > 0 && value < LATEST_EPOCH;
  return isInRange ? Math.round(value * SECOND) : undefined;
}

/** A receipt's flags are either true or left out. */
export const flag = (isSet: boolean | undefined): true | undefined => isSet || undefined;

export const tagsIn = (value: unknown): Pick<Receipt, 'deployment' | 'attempt'> => ({
  deployment: textOf(fieldsOf(value)[DEPLOYMENT_TAG]),
  attempt: textOf(fieldsOf(value)[ATTEMPT_TAG]),
});
