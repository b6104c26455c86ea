import { iso, SECOND } from '../../base/time.ts';
import { handleOfUser } from '../ledger/ledger.ts';
import { signUserToken } from '../tokens/user-tokens.ts';
import type { ApiAnswer } from './answer.ts';

export const createToken: ApiAnswer<'createToken'> = async ({ tokenSecret }, { params, body }) => {
  const { tenant, scopes } = body;
  const issuedAt = Date.now();
  const expiresAt = issuedAt + body.expires_in * SECOND;
  const userId = scopes.includes('preferences') ? params.id : undefined;
  const owner = handleOfUser(params.id);
  const claims = { owner, userId, tenant, scopes: [...new Set(scopes)], issuedAt, expiresAt };
  return { token: signUserToken(claims, await tokenSecret.current()), expires_at: iso(expiresAt) };
};
