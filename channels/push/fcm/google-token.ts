import { sign } from 'node:crypto';
import { HOUR, MINUTE, SECOND } from '../../../base/time.ts';
import type { Post } from '../../http.ts';
import { jsonOf } from '../../http.ts';

/** Not the key file's `token_uri`, so that no secret can send a signed assertion elsewhere. */
const TOKEN_URL = 'https://oauth2.googleapis.com/token';
const SCOPE = 'https://www.googleapis.com/auth/firebase.messaging';
const RENEW_BEFORE = 5 * MINUTE;

type Account = Record<'client_email' | 'private_key', string>;

interface CachedToken {
  privateKey: string;
  token: Promise<string>;
  until: number;
}

interface TokenCache {
  get(account: Account): Promise<string>;
  forget(): void;
}

const encoded = (json: object): string => Buffer.from(JSON.stringify(json)).toString('base64url');

function signedAssertion(account: Account): string {
  const iat = Math.floor(Date.now() / SECOND);
  const claims = {
    iss: account.client_email,
    scope: SCOPE,
    aud: TOKEN_URL,
    iat,
    exp: iat + HOUR / SECOND,
  };
  const signed = `${encoded({ alg: 'RS256', typ: 'JWT' })}.${encoded(claims)}`;
  const signature = sign('sha256', Buffer.from(signed), account.private_key);
  return `${signed}.${signature.toString('base64url')}`;
}

const noToken = (name: string): Error =>
  Object.assign(new Error('Google gave no access token for the service account'), { name });

/** Trades a signed assertion for an access token, as in RFC 7523. */
async function exchange(post: Post, account: Account): Promise<{ token: string; lasts: number }> {
  const form = new URLSearchParams({
    grant_type: 'urn:ietf:params:oauth:grant-type:jwt-bearer',
    assertion: signedAssertion(account),
  });
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  const reply = await post(TOKEN_URL, headers, form.toString());
  if ('error' in reply) throw noToken(`Token${reply.error}`);
  const { access_token, expires_in } = jsonOf(reply);
  if (typeof access_token !== 'string') throw noToken(`TokenHttp${reply.status}`);
  return { token: access_token, lasts: (Number(expires_in) || 0) * SECOND };
}

/** A service account's access token. Sends that need one at the same time share an exchange. */
export function googleToken(post: Post): TokenCache {
  let cached: CachedToken | undefined;
  return {
    get(account) {
      if (cached?.privateKey === account.private_key && cached.until > Date.now()) {
        return cached.token;
      }
      cached = startExchange(post, account);
      return cached.token;
    },
    forget() {
      cached = undefined;
    },
  };
}

function startExchange(post: Post, account: Account): CachedToken {
  const entry: CachedToken = {
    privateKey: account.private_key,
    // It cannot expire while the exchange is under way.
    until: Number.POSITIVE_INFINITY,
    token: exchange(post, account).then(
      ({ token, lasts }): string => {
        entry.until = Date.now() + lasts - RENEW_BEFORE;
        return token;
      },
      (error): never => {
        entry.until = 0;
        throw error;
      },
    ),
  };
  return entry;
}
