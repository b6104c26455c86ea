import * as v from 'valibot';
import { parsedString } from '../../base/problem.ts';
import { shaped } from '../../base/shape.ts';

/** The `limit` in the query of every list. */
export const PageSize = v.optional(
  shaped(
    v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(100)),
    parsedString(
      (text) => (/^([1-9]\d?|100)$/.test(text) ? Number(text) : undefined),
      'must be a whole number from 1 to 100',
    ),
  ),
  '50',
);
