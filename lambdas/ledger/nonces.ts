// Mailgun's signature does not cover the report that it comes with, so it could be reused for
// another. The ledger ties each signature to the first report that came under it.

import { DAY } from '../../base/time.ts';
import type { Receipt } from '../../channels/receipt.ts';
import { keys } from './keys.ts';
import { type Table, toTtl } from './table.ts';

/** Longer than a receipt can wait in its queue and then in its dead-letter queue. */
const IN_QUEUES = 15 * DAY;

/** False if another report has already come under this signature. */
export async function claimNonce(
  table: Table,
  { id, digest, until }: NonNullable<Receipt['nonce']>,
): Promise<boolean> {
  const { row } = await table.swap(undefined, {
    ...keys.nonce(id),
    digest,
    ttl: toTtl(until + IN_QUEUES),
  });
  return row?.digest === digest;
}
