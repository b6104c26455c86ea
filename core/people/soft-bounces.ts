// An address that only ever bounces softly is as dead as one that bounced hard, and as bad for the sender's reputation.
import { DAY } from '../../base/time.ts';

/** An address has this from its first soft bounce until a delivery has made it moot. */
export interface SoftBounces {
  /** The last bounce of each of the latest days that had one. */
  days: number[];
  /** The latest deliveries. Each can be taken back, by a bounce that says that its mail failed after all. */
  deliveries: { mail: string; at: number }[];
  /** The latest mails that failed, whose delivery receipt may be still to come. */
  failed: string[];
}

const DAYS = 5;
const LASTS = 30 * DAY;
const REMEMBERED = 5;

const dayOf = (time: number): number => Math.floor(time / DAY);

export function isBouncing(record: SoftBounces | undefined, now: number): boolean {
  const deliveredAt = Math.max(0, ...(record?.deliveries ?? []).map(({ at }) => at));
  const since = record?.days.filter((at) => at > deliveredAt) ?? [];
  return since.length >= DAYS && now < Math.max(...since) + LASTS;
}

export function withBounce(
  old: SoftBounces | undefined,
  mail: string,
  at: number,
  hasFailed: boolean,
): SoftBounces {
  const { days = [], deliveries = [], failed = [] } = old ?? {};
  const byDay = new Map([...days, at].sort((a, b) => a - b).map((time) => [dayOf(time), time]));
  return {
    days: [...byDay.values()].slice(-DAYS),
    deliveries: deliveries.filter((delivery) => !hasFailed || delivery.mail !== mail),
    failed: hasFailed ? [...new Set([...failed, mail])].slice(-REMEMBERED) : failed,
  };
}

/** A delivery that is no longer remembered is final, and wipes out the bounces before it. */
export function withDelivery(old: SoftBounces, mail: string, at: number): SoftBounces | undefined {
  if (old.failed.includes(mail) || old.deliveries.some((delivery) => delivery.mail === mail))
    return old;
  const deliveries = [...old.deliveries, { mail, at }].sort((a, b) => a.at - b.at);
  const finalAt = deliveries.at(-REMEMBERED - 1)?.at ?? 0;
  const days = old.days.filter((time) => time > finalAt);
  return days.length > 0 ? { ...old, days, deliveries: deliveries.slice(-REMEMBERED) } : undefined;
}
