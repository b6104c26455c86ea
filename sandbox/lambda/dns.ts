import type { LookupAddress } from 'node:dns';

/** Only ever compared. Nothing connects to either. */
const [PUBLIC, PRIVATE] = ['93.184.215.14', '10.0.0.1'];

/** Stands in for `dns.lookup` with `all`. A name under `.invalid` does not exist, and one that begins `private.` has a private address too. */
export function lookup(
  host: string,
  _: object,
  done: (error: Error | null, found?: LookupAddress[]) => void,
): void {
  const found = [PUBLIC, ...(host.startsWith('private.') ? [PRIVATE] : [])].map((address) => ({
    address,
    family: 4,
  }));
  done(
    host.endsWith('.invalid') ? Object.assign(new Error('ENOTFOUND'), { code: 'ENOTFOUND' }) : null,
    found,
  );
}
