import { addressHash } from '../../base/address.ts';
import type { Status } from '../../core/notification/model.ts';
import { campaignOf } from '../../core/policy/campaign.ts';
import type { IndexName } from '../../core/stack/table.ts';
import { campaignKey, everyShard, indexKeys, NOTIFICATION, prefixes } from './keys.ts';
import { type Listing, listNewest, type Paging } from './listing.ts';
import type { Stored } from './notification-row.ts';
import { UNINDEXED_STATUSES } from './notification-row.ts';
import { isLive, type Table } from './table.ts';

export interface Filter {
  userId?: string;
  address?: string;
  /** It also says whose `campaign` is meant. */
  tenant?: string;
  campaign?: string;
  status?: Status;
}

/** Gives nothing if no index serves the filter. */
function narrowestIndex(filter: Filter): { index: IndexName; partitions: string[] } | undefined {
  const { userId, address, status } = filter;
  const campaign = campaignOf(filter);
  if (userId) return { index: 'user', partitions: [indexKeys.user(userId)] };
  if (address) return { index: 'address', partitions: [addressHash(address)] };
  if (campaign) return { index: 'campaign', partitions: everyShard(campaignKey(campaign)) };
  if (status && !UNINDEXED_STATUSES.includes(status)) {
    return { index: 'status', partitions: everyShard(prefixes.status(status)) };
  }
  return undefined;
}

export async function searchNotifications(
  table: Table,
  filter: Filter,
  paging: Paging,
): Promise<Listing<Stored>> {
  const matches = (row: Stored): boolean =>
    (!filter.userId || row.userId === filter.userId) &&
    (!filter.address || row.addressHash === addressHash(filter.address)) &&
    (!filter.campaign || row.campaign === filter.campaign) &&
    ((!filter.tenant && !filter.campaign) || row.tenant === filter.tenant) &&
    (!filter.status || row.status === filter.status);
  const narrowest = narrowestIndex(filter);
  if (!narrowest) return scanTable(table, matches, paging);
  const { index, partitions } = narrowest;
  const { items, cursor } = await listNewest<Stored>(table, index, partitions, paging);
  return { items: items.filter(matches), cursor };
}

/** One page of the table itself, in no useful order. */
async function scanTable(
  table: Table,
  matches: (row: Stored) => boolean,
  { limit, cursor }: Paging,
): Promise<Listing<Stored>> {
  const [pk, sk] = cursor?.split('/') ?? [];
  const { rows, next } = await table.scan<Stored>({
    FilterExpression: 'sk = :notification',
    ExpressionAttributeValues: { ':notification': NOTIFICATION },
    ExclusiveStartKey: sk ? { pk, sk } : undefined,
  });
  const found = rows.filter((row) => isLive(row) && matches(row));
  const last = found.length > limit ? found[limit - 1] : next;
  return { items: found.slice(0, limit), cursor: last && `${last.pk}/${last.sk}` };
}
