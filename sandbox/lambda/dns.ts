import type { LookupAddress } from 'node:dns';

// These addresses are only ever compared. Nothing connects to either.
const PUBLIC = '93.184.215.14';
const PRIVATE = '10.0.0.1';

/**
 * Stands in for `dns.lookup` with `all`. A name under `.invalid` does not exist, and one that
 * begins `private.` has a private address too.
 */
export function lookup(
  host: string,
  _: object,
  done: (error: Error | null, found?: LookupAddress[]) => void,
): void {
  const addresses = host.startsWith('private.') ? [PUBLIC, PRIVATE] : [PUBLIC];
  const found = addresses.map((address) => ({ address, family: 4 }));
  const exists = !host.endsWith('.invalid');
  const error = exists ? null : Object.assign(new Error('ENOTFOUND'), { code: 'ENOTFOUND' });
  done(error, found);
}
