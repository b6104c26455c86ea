import { iso, SECOND } from '../../base/time.ts';
import { handleOfUser } from '../ledger/ledger.ts';
import { Refusal } from '../runtime/http.ts';
import { signUserToken } from '../tokens/user-tokens.ts';
import type { ApiAnswer } from './answer.ts';

export const createToken: ApiAnswer<'createToken'> = async ({ tokenSecret }, { params, body }) => {
  if (!tokenSecret) {
    const detail = 'Tokens open the inbox, and no type in the catalog has that channel';
    return new Refusal({ status: 404, code: 'not_found', detail });
  }
  const issuedAt = Date.now();
  const expiresAt = issuedAt + body.expires_in * SECOND;
  const claims = { owner: handleOfUser(params.id), issuedAt, expiresAt };
  return { token: signUserToken(claims, await tokenSecret.current()), expires_at: iso(expiresAt) };
};
