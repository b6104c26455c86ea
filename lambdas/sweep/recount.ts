import { STATUSES } from '../../core/notification/model.ts';
import { countCampaign } from '../ledger/campaign-counts.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { newRev } from '../ledger/table.ts';

/** Adds to a campaign's counts whatever they lack, or have too much, against its notifications. */
export async function recount(ledger: Ledger, key: string, stopAt: number): Promise<void> {
  const round = (await ledger.campaigns.get(key))?.round ?? 0;
  await ledger.recounts.carryOn(key, round, stopAt, async (found) => {
    const kept = await ledger.campaigns.totals(key, round);
    const counts = nonZero(
      STATUSES,
      (status) => (found.counts[status] ?? 0) - (kept.counts[status] ?? 0),
    );
    // A reaction is never undone. Fewer are found only because old notifications have expired.
    const reactions = nonZero(['sent', 'bounced', 'complained'], (name) =>
      Math.max(0, found.reactions[name] - kept.reactions[name]),
    );
    const isRight = Object.keys({ ...counts, ...reactions }).length === 0;
    if (!isRight)
      await countCampaign(ledger, key, undefined, [
        { pk: key, rev: newRev(), round, counts, reactions },
      ]);
  });
}

const nonZero = <Name extends string>(
  names: readonly Name[],
  difference: (name: Name) => number,
): Record<string, number> =>
  Object.fromEntries(names.filter(difference).map((name) => [name, difference(name)]));
