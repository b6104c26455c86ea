import type { Problem } from '../contract/problem.ts';

export const badSignature = (detail = 'The signature does not match the body'): Problem => ({
  status: 401,
  code: 'bad_signature',
  detail,
});
