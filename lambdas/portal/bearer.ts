import type { Problem } from '../../base/problem.ts';
import type { Operation } from '../../core/api/operation.ts';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { type Reply, type Request, refuse } from '../runtime/http.ts';
import type { UserToken } from '../tokens/user-tokens.ts';
import { readUserToken } from '../tokens/user-tokens.ts';
import type { PortalNeeds } from './portal.ts';

/** What the function of an operation with `auth: 'token'` is given. */
export interface UserNeeds {
  catalog: CompiledCatalog;
  ledger: Ledger;
  token: UserToken;
}

const HOW_TO_AUTHORIZE =
  'Send "Authorization: Bearer" with a token from POST /v1/users/{id}/tokens';

function unauthorized(detail: string): Reply {
  const reply = refuse({ status: 401, code: 'unauthorized', detail });
  return { ...reply, headers: { ...reply.headers, 'www-authenticate': 'Bearer' } };
}

/** Answers for the user whose token the request carries. */
export async function asUser(
  { catalog, ledger, secret }: PortalNeeds,
  request: Request,
  answer: (needs: UserNeeds, request: Request) => Promise<Reply>,
): Promise<Reply> {
  const [, text] = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '') ?? [];
  if (!text) return unauthorized(HOW_TO_AUTHORIZE);
  const token = await readUserToken(text, secret);
  if (!token) return unauthorized('The token is not one that this deployment made');
  if (token.expiresAt <= Date.now()) return unauthorized('The token has expired');
  const erasedAt = await ledger.erasure.erasedAt(token.owner);
  const isErasedSince = erasedAt !== undefined && erasedAt >= token.issuedAt;
  if (isErasedSince) return unauthorized('The token has been revoked');
  return answer({ catalog, ledger, token }, request);
}

export function scopeProblem({ scope }: Operation, { token }: UserNeeds): Problem | undefined {
  const { scopes = ['inbox'] } = token;
  if (scope && scopes.includes(scope)) return undefined;
  return { status: 403, code: 'forbidden', detail: `The token's scopes do not include ${scope}` };
}
