// An address that only ever bounces softly is as dead as one that bounced hard, and as bad for the
// sender's reputation.

import { DAY } from '../../base/time.ts';

/** An address has this from its first soft bounce until a delivery has made it moot. */
export interface SoftBounces {
  /** The last bounce of each of the latest days that had one. */
  days: number[];
  /** The latest deliveries. A bounce that says that the mail failed after all takes one back. */
  deliveries: { mail: string; at: number }[];
  /** The latest mails that failed, whose delivery receipt may be still to come. */
  failed: string[];
}

/** An address is bouncing once it has bounced on this many days, with no delivery since. */
const BOUNCING_DAYS = 5;
/** It stays so for this long after its last bounce. */
const BOUNCING_LASTS = 30 * DAY;
/** How many deliveries, and how many failed mails, are kept. */
const REMEMBERED = 5;

const dayOf = (time: number): number => Math.floor(time / DAY);

export function isBouncing(record: SoftBounces | undefined, now: number): boolean {
  const { days = [], deliveries = [] } = record ?? {};
  const deliveredAt = Math.max(0, ...deliveries.map(({ at }) => at));
  const bouncesSince = days.filter((at) => at > deliveredAt);
  if (bouncesSince.length < BOUNCING_DAYS) return false;
  return now < Math.max(...bouncesSince) + BOUNCING_LASTS;
}

export function withBounce(
  old: SoftBounces | undefined,
  mail: string,
  at: number,
  hasFailed: boolean,
): SoftBounces {
  const { days = [], deliveries = [], failed = [] } = old ?? {};
  const bounces = [...days, at].sort((a, b) => a - b);
  const lastOfEachDay = new Map(bounces.map((time) => [dayOf(time), time]));
  const latestDays = [...lastOfEachDay.values()].slice(-BOUNCING_DAYS);
  if (!hasFailed) return { days: latestDays, deliveries, failed };
  return {
    days: latestDays,
    deliveries: deliveries.filter((delivery) => delivery.mail !== mail),
    failed: [...new Set([...failed, mail])].slice(-REMEMBERED),
  };
}

/** A delivery that is no longer remembered is final, and wipes out the bounces before it. */
export function withDelivery(old: SoftBounces, mail: string, at: number): SoftBounces | undefined {
  const isDuplicate = old.deliveries.some((delivery) => delivery.mail === mail);
  if (isDuplicate || old.failed.includes(mail)) return old;

  const deliveries = [...old.deliveries, { mail, at }].sort((a, b) => a.at - b.at);
  const newestForgotten = deliveries.at(-REMEMBERED - 1);
  const days = old.days.filter((time) => time > (newestForgotten?.at ?? 0));
  if (days.length === 0) return undefined;
  return { ...old, days, deliveries: deliveries.slice(-REMEMBERED) };
}
