import type { Problem } from '../../base/problem.ts';
import { count } from '../runtime/metrics.ts';

/** Also counts the refusal in a metric. */
export function badSignature(detail = 'The signature does not match the body'): Problem {
  count('BadSignatures');
  return { status: 401, code: 'bad_signature', detail };
}
