import { together } from '../../base/async.ts';
import { countedAs, reactionsTo } from '../../core/policy/campaign.ts';
import { type Counted, countAll } from '../ledger/campaign-counts.ts';
import { campaignKey } from '../ledger/keys.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Change } from '../ledger/stream.ts';
import { logFault } from '../runtime/log.ts';

function countedFor(change: Change): Counted<Change>[] {
  if (change.kind !== 'notification') return [];
  const { row, old } = change;
  const [now, before] = [reactionsTo(row), reactionsTo(old)];
  const reactions = {
    sent: now.sent - before.sent,
    bounced: now.bounced - before.bounced,
    complained: now.complained - before.complained,
  };
  const movedOn = !old || countedAs(old.status) !== countedAs(row.status);
  if (!movedOn && !Object.values(reactions).some(Boolean)) return [];
  const counts = movedOn
    ? { [countedAs(row.status)]: 1, ...(old && { [countedAs(old.status)]: -1 }) }
    : {};
  return [
    {
      source: change,
      increment: { pk: row.pk, rev: row.rev ?? '', counts, round: row.round, reactions },
      key: row.campaign && campaignKey(row.campaign),
      id: row.campaign,
      isMarketing: row.class === 'marketing',
    },
  ];
}

/** Gives the changes that could not be counted. */
export async function countChanges(ledger: Ledger, changes: Change[]): Promise<Change[]> {
  const counted = changes.flatMap(countedFor);
  // A record that comes after its campaign's recount is counted twice, so it calls for another.
  await together(counted.map(({ id }) => ledger.recounts.request(id))).catch((error: unknown) =>
    logFault('A recount could not be requested', error),
  );
  return countAll(ledger, counted);
}
