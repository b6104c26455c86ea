import { createHmac, hkdfSync, timingSafeEqual } from 'node:crypto';
import type { TokenScope } from '../../core/api/operation.ts';
import type { Handle } from '../ledger/ledger.ts';
import type { SigningSecret } from '../runtime/secret.ts';

/** What a user's browser holds to reach their inbox or their preferences. */
export interface UserToken {
  owner: Handle;
  /** Only with the scope `preferences`, whose opt-outs are announced under the user's id. */
  userId?: string;
  tenant?: string;
  /** @default ['inbox'] */
  scopes?: TokenScope[];
  issuedAt: number;
  expiresAt: number;
}

/** The claims and their SHA-256 HMAC, both in base64url. */
const TOKEN = /^([\w-]{1,3000})\.[\w-]{43}$/;

function withSignature(claims: string, secret: string): string {
  // Links use the same secret. The key is derived from it, so that neither a token nor a link can
  // stand in for the other.
  const key = Buffer.from(hkdfSync('sha256', secret, '', 'postroom user token 1', 32));
  return `${claims}.${createHmac('sha256', key).update(claims).digest('base64url')}`;
}

export const signUserToken = (token: UserToken, secret: string): string =>
  withSignature(Buffer.from(JSON.stringify(token)).toString('base64url'), secret);

/** Gives a genuine token, even one that has expired. */
export async function readUserToken(
  text: string,
  secret: SigningSecret,
): Promise<UserToken | undefined> {
  const [, claims] = TOKEN.exec(text) ?? [];
  if (!claims) return undefined;
  const isGenuine = await secret.verifies((value) =>
    timingSafeEqual(Buffer.from(withSignature(claims, value)), Buffer.from(text)),
  );
  return isGenuine ? JSON.parse(Buffer.from(claims, 'base64url').toString()) : undefined;
}
