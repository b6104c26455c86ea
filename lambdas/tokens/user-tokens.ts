import { createHmac, hkdfSync, timingSafeEqual } from 'node:crypto';
import type { Handle } from '../ledger/ledger.ts';
import type { SigningSecret } from '../runtime/secret.ts';

/** What a user's browser holds to reach their inbox. */
interface UserToken {
  owner: Handle;
  issuedAt: number;
  expiresAt: number;
}

/** The key is derived from the links secret, so that neither a token nor a link can stand in for the other. */
function signed(claims: string, secret: string): string {
  const key = Buffer.from(hkdfSync('sha256', secret, '', 'postroom user token 1', 32));
  return `${claims}.${createHmac('sha256', key).update(claims).digest('base64url')}`;
}

export const signUserToken = (token: UserToken, secret: string): string =>
  signed(Buffer.from(JSON.stringify(token)).toString('base64url'), secret);

/** Gives a genuine token, even one that has expired. */
export async function readUserToken(
  text: string,
  secret: SigningSecret,
): Promise<UserToken | undefined> {
  const [, claims] = /^([\w-]{1,400})\.[\w-]{43}$/.exec(text) ?? [];
  if (!claims) return undefined;
  const genuine = await secret.verifies((value) =>
    timingSafeEqual(Buffer.from(signed(claims, value)), Buffer.from(text)),
  );
  return genuine ? JSON.parse(Buffer.from(claims, 'base64url').toString()) : undefined;
}
