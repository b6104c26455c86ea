// Keeps campaigns' counts and the week's baseline, and pauses a campaign whose counts are bad.

import { together } from '../../base/async.ts';
import type { Outcome } from '../../core/notification/outcomes.ts';
import { moved, reasonToPause } from '../../core/policy/campaign.ts';
import { log, logFault } from '../runtime/log.ts';
import type { Increment } from './campaigns.ts';
import type { Ledger } from './ledger.ts';

/** An increment, and the `source` to give back if it cannot be counted. */
export interface Counted<Source> {
  source: Source;
  increment: Increment;
  key?: string;
  /** A link knows its campaign only by key. */
  id?: string;
  isMarketing: boolean;
}

export function countUnsubscribes(ledger: Ledger, outcomes: Outcome[]): Promise<Outcome[]> {
  const counted = outcomes.flatMap((source): Counted<Outcome>[] => {
    const { id, mail } = source;
    const increment = {
      pk: id,
      rev: id.slice(-8),
      round: mail?.round,
      reactions: { unsubscribed: 1 },
    };
    return mail
      ? [{ source, increment, key: mail.campaignKey, isMarketing: mail.isMarketing }]
      : [];
  });
  return countAll(ledger, counted);
}

/** Gives the sources of those that could not be counted. */
export async function countAll<Source>(
  ledger: Ledger,
  counted: Counted<Source>[],
): Promise<Source[]> {
  const failures = (some: Counted<Source>[], work: Promise<void>): Promise<Source[]> =>
    work.then(
      () => [],
      (error: unknown) => {
        logFault('Changes could not be counted', error);
        return some.map(({ source }) => source);
      },
    );
  // Campaigns go first, so that a new one's baseline does not hold its own mail.
  const failed = await together(
    [...Map.groupBy(counted, ({ key }) => key)].map(([key, some]) => {
      const increments = some.map(({ increment }) => increment);
      return key
        ? failures(some, countCampaign(ledger, key, some.find(({ id }) => id)?.id, increments))
        : [];
    }),
  );
  const weekly = counted.filter(
    ({ isMarketing, increment: { reactions } }) =>
      isMarketing && (reactions?.sent || reactions?.unsubscribed),
  );
  const increments = weekly.map(({ increment: { pk, rev, reactions } }) => ({
    pk,
    rev,
    reactions,
  }));
  return [
    ...failed.flat(),
    ...(await failures(weekly, ledger.campaigns.countDay(Date.now(), increments))),
  ];
}

export async function countCampaign(
  { campaigns, recounts }: Ledger,
  key: string,
  givenId: string | undefined,
  increments: Increment[],
): Promise<void> {
  const known = await campaigns.get(key);
  const id = known?.id ?? givenId ?? (await recounts.get(key))?.campaign;
  if (id === undefined) return;
  const baseline = known?.baseline ?? (await campaigns.lastWeek(Date.now()));
  const campaign = known?.baseline
    ? known
    : await campaigns.change(id, (latest) => (latest.baseline ? latest : { ...latest, baseline }));
  await campaigns.count(key, increments);

  const badNews = increments.some(
    ({ reactions }) => reactions?.unsubscribed || reactions?.bounced || reactions?.complained,
  );
  const why =
    badNews &&
    campaign.status === 'running' &&
    reasonToPause((await campaigns.totals(key, campaign.round)).reactions, baseline);
  if (!why) return;
  await campaigns.change(id, (latest) =>
    latest.round === campaign.round ? moved(latest, 'paused', Date.now(), why) : latest,
  );
  log.warn('A campaign paused itself', { campaign_key: key, reason: why.reason });
}
