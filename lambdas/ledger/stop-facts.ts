// Reads what can stop a notification even once it is in a digest. Reads that are asked for at one
// moment share a call, so this takes two at most, for any number of notifications at once.

import { together } from '../../base/async.ts';
import type { Stoppable } from '../../core/notification/model.ts';
import type { Campaign } from '../../core/policy/campaign.ts';
import { campaignOf } from '../../core/policy/campaign.ts';
import type { StopFacts } from '../../core/policy/facts.ts';
import type { CancelRow, NewestRow } from './cancellations.ts';
import { lastCancelledAt } from './cancellations.ts';
import { readTimeOf } from './inbox.ts';
import { campaignKey, keys } from './keys.ts';
import { isOnAny } from './list-rows.ts';
import type { Row, Table } from './table.ts';

export interface StopQuery {
  stoppable: Stoppable;
  /** Its type's name, and any former ones. */
  typeNames: string[];
  owner: string | undefined;
  tenant: string | undefined;
}

export async function readStopFacts(table: Table, query: StopQuery): Promise<StopFacts> {
  const { owner, tenant } = query;
  const { lists, inboxId } = query.stoppable;
  const campaignName = campaignOf({ campaign: query.stoppable.campaign, tenant });
  const [cancellation, campaign, isOnList, readAt] = await together([
    readCancellation(table, query),
    campaignName && table.get<Campaign & Row>(keys.campaign(campaignKey(campaignName))),
    owner && lists ? isOnAny(table, owner, lists) : undefined,
    owner && inboxId ? readTimeOf(table, owner, inboxId) : undefined,
  ]);
  return { ...cancellation, campaign, hasLeftLists: isOnList === false, readAt };
}

async function readCancellation(
  table: Table,
  { stoppable: { cancelKey }, typeNames, owner }: StopQuery,
): Promise<Pick<StopFacts, 'cancelledAt' | 'newest'>> {
  if (!cancelKey) return {};
  const newestKeys = owner ? typeNames.map((name) => keys.newest(owner, name, cancelKey)) : [];
  const [cancelRow, newestRows] = await together([
    table.get<CancelRow & Row>(keys.cancel(cancelKey)),
    table.getAll<NewestRow & Row>(newestKeys),
  ]);
  const [newest] = newestRows.map((row) => row.newest).sort((a, b) => b.happenedAt - a.happenedAt);
  return { cancelledAt: lastCancelledAt(cancelRow, typeNames), newest };
}
