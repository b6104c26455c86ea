// A hundred campaigns through the whole pipeline would take hours, so this drives the product's
// pausing rule alone.
import { NO_REACTIONS, type Reactions, reasonToPause } from '../../core/policy/campaign.ts';
import type { Random } from '../../sandbox/random.ts';

export const WEEK = 100_000;
export const MEAN_REACTION_SECONDS = 120;
const MAILS_A_SECOND = 11.2;
const ORDINARY = { bounced: 0.01, complained: 0.0002 };

/**
 * How many of `size` mails had gone when the campaign paused, or nothing if it did not. Its week is
 * drawn by chance too.
 */
export function pausedAfter(
  { fraction }: Random,
  size: number,
  usualRate: number,
  multiple: number,
): number | undefined {
  const hitsIn = (mails: number, rate: number): number[] => {
    const hits: number[] = [];
    const gap = (): number => Math.ceil(Math.log(1 - fraction()) / Math.log(1 - rate));
    for (let mail = gap(); mail <= mails; mail += gap()) hits.push(mail);
    return hits;
  };
  const baseline = { sent: WEEK, unsubscribed: hitsIn(WEEK, usualRate).length };
  const arrivals = Object.entries({ ...ORDINARY, unsubscribed: usualRate * multiple }).flatMap(
    ([kind, rate]) =>
      hitsIn(size, rate).map((mail) => ({
        kind: kind as keyof Reactions,
        at: mail - Math.log(1 - fraction()) * MEAN_REACTION_SECONDS * MAILS_A_SECOND,
      })),
  );

  const reactions = { ...NO_REACTIONS };
  for (const { kind, at } of arrivals.sort((a, b) => a.at - b.at)) {
    reactions[kind]++;
    reactions.sent = Math.min(size, Math.floor(at));
    if (reasonToPause(reactions, baseline)) return reactions.sent;
  }
  return undefined;
}
