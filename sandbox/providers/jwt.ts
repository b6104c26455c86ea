import { type KeyObject, verify } from 'node:crypto';
import type { Json } from '../template.ts';

/** A JWT's claims, if `key` signed it with `alg`. */
export function claimsOf(jwt: string, alg: 'ES256' | 'RS256', key: KeyObject): Json | undefined {
  const [, header = '', claims = '', signature = ''] =
    /^([\w-]+)\.([\w-]+)\.([\w-]+)$/.exec(jwt) ?? [];
  const decoded = (part: string): Json => JSON.parse(Buffer.from(part, 'base64url').toString());
  try {
    const signed = verify(
      'sha256',
      Buffer.from(`${header}.${claims}`),
      { key, dsaEncoding: 'ieee-p1363' },
      Buffer.from(signature, 'base64url'),
    );
    return signed && decoded(header).alg === alg ? decoded(claims) : undefined;
  } catch {
    return undefined;
  }
}
