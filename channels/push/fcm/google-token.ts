import { sign } from 'node:crypto';
import { HOUR, MINUTE, SECOND } from '../../../base/time.ts';
import type { Post } from '../../http.ts';
import { fieldsIn } from '../../http.ts';

/** Not the key file's `token_uri`, so that no secret can send a signed assertion elsewhere. */
const TOKEN_URL = 'https://oauth2.googleapis.com/token';
const SCOPE = 'https://www.googleapis.com/auth/firebase.messaging';
const RENEW_BEFORE = 5 * MINUTE;

type Account = Record<'client_email' | 'private_key', string>;

const encoded = (json: object): string => Buffer.from(JSON.stringify(json)).toString('base64url');

/** RFC 7523. */
async function exchange(post: Post, account: Account): Promise<{ token: string; lasts: number }> {
  const iat = Math.floor(Date.now() / SECOND);
  const claims = {
    iss: account.client_email,
    scope: SCOPE,
    aud: TOKEN_URL,
    iat,
    exp: iat + HOUR / SECOND,
  };
  const signed = `${encoded({ alg: 'RS256', typ: 'JWT' })}.${encoded(claims)}`;
  const form = new URLSearchParams({
    grant_type: 'urn:ietf:params:oauth:grant-type:jwt-bearer',
    assertion: `${signed}.${sign('sha256', Buffer.from(signed), account.private_key).toString('base64url')}`,
  });
  const answer = await post(
    TOKEN_URL,
    { 'content-type': 'application/x-www-form-urlencoded' },
    `${form}`,
  );
  const { access_token, expires_in } = 'error' in answer ? {} : fieldsIn(answer);
  if (typeof access_token === 'string')
    return { token: access_token, lasts: (Number(expires_in) || 0) * SECOND };
  const name = `Token${'error' in answer ? answer.error : `Http${answer.status}`}`;
  throw Object.assign(new Error('Google gave no access token for the service account'), { name });
}

/** A service account's access token. Sends that need one at the same time share an exchange. */
export function googleToken(post: Post): {
  get(account: Account): Promise<string>;
  forget(): void;
} {
  let kept: { key: string; until: number; token: Promise<string> } | undefined;
  return {
    get(account) {
      if (kept?.key === account.private_key && kept.until > Date.now()) return kept.token;
      const fresh = {
        key: account.private_key,
        until: Number.POSITIVE_INFINITY,
        token: exchange(post, account).then(
          ({ token, lasts }): string => {
            fresh.until = Date.now() + lasts - RENEW_BEFORE;
            return token;
          },
          (error): never => {
            fresh.until = 0;
            throw error;
          },
        ),
      };
      kept = fresh;
      return fresh.token;
    },
    forget() {
      kept = undefined;
    },
  };
}
