import { iso, SECOND } from '../../base/time.ts';
import { TokenBody } from '../../core/api/inbox.ts';
import type { Token } from '../../core/api/replies.ts';
import { owners } from '../ledger/keys.ts';
import { json, type Reply, type Request, refuse } from '../runtime/http.ts';
import type { SigningSecret } from '../runtime/secret.ts';
import { signUserToken } from '../tokens/user-tokens.ts';
import { readBody } from './body.ts';

/** A stack with no inbox does not give the API the secret. */
export async function createToken(
  secret: SigningSecret | undefined,
  userId: string,
  request: Request,
): Promise<Reply> {
  if (!secret)
    return refuse({
      status: 404,
      code: 'not_found',
      detail: 'Tokens open the inbox, and no type in the catalog has that channel',
    });
  const body = readBody(TokenBody, request);
  if (body.problem) return refuse(body.problem);
  const issuedAt = Date.now();
  const expiresAt = issuedAt + body.value.expires_in * SECOND;
  const token = signUserToken(
    { owner: owners.user(userId), issuedAt, expiresAt },
    await secret.current(),
  );
  return json(200, { token, expires_at: iso(expiresAt) } satisfies Token);
}
