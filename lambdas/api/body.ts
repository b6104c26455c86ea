import type * as v from 'valibot';
import { type Checked, check, invalid, isObject, parseJson } from '../../base/problem.ts';
import { tooLarge } from '../../core/events/event.ts';
import { type Request, rawBody } from '../runtime/http.ts';

const MAX_BODY_BYTES = 16 * 1024;

/** No body counts as `{}`. */
export function readBody<S extends v.GenericSchema>(
  schema: S,
  request: Request,
  most = MAX_BODY_BYTES,
): Checked<v.InferOutput<S>> {
  const bytes = rawBody(request);
  if (bytes.length > most) return { problem: tooLarge('body', most) };
  const parsed = bytes.length > 0 ? parseJson(bytes) : { value: {} };
  if (parsed.problem) return parsed;
  return isObject(parsed.value)
    ? check(schema, parsed.value)
    : { problem: invalid('body', 'must be an object') };
}
