// How soon mail goes again after an outage.
import type { Observations } from './record.ts';
import type { Outage } from './storm.ts';

/** Shorter ones leave too few mails waiting to judge. */
const JUDGED_FROM = 5 * 60_000;
const [SECURITY_GOAL, OTHERS_GOAL] = [120, 300];

export interface Recovery {
  /**
   * Seconds from an outage's end until the security mail that waited for it had gone: the middle
   * one, and the last.
   */
  security_median: number;
  security_worst: number;
  /** The same for the first transactional mail that waited. */
  transactional_first: number;
}

/**
 * Each figure is the worst of any outage. The storm goes on after one, so a single mail can be late
 * for other causes.
 */
export function recoveryIn(
  run: Observations,
  outages: Outage[],
): { recovery: Recovery; violations: string[] } {
  const sentAt = new Map(
    run.calls
      .toReversed()
      .flatMap(({ subject, at, messageId }) => (messageId ? [[subject, at]] : [])),
  );
  const delaysAfter = ({ from, to }: Outage, kind: string): number[] =>
    run.submissions
      .filter(({ at }) => at >= from && at < to)
      .flatMap(({ wanted }) =>
        wanted
          .filter((one) => one.kind === kind)
          .map(({ key }) => Math.round((Number(sentAt.get(key)) - to) / 1000)),
      )
      .filter((seconds) => seconds >= 0)
      .sort((a, b) => a - b);
  const judged = outages.filter(({ from, to }) => to - from >= JUDGED_FROM);
  const worstOf = (
    kind: string,
    pick: (delays: number[]) => number | undefined,
    least = 1,
  ): number =>
    Math.max(
      0,
      ...judged
        .map((outage) => delaysAfter(outage, kind))
        .map((delays) => (delays.length < least ? 0 : (pick(delays) ?? 0))),
    );
  const recovery = {
    security_median: worstOf('security', (delays) => delays[Math.floor(delays.length / 2)], 3),
    security_worst: worstOf('security', (delays) => delays.at(-1)),
    transactional_first: worstOf('transactional', (delays) => delays[0], 3),
  };
  const violations = [
    ...(recovery.security_median > SECURITY_GOAL
      ? [`9: security mail took ${recovery.security_median} s to go after an outage`]
      : []),
    ...(recovery.transactional_first > OTHERS_GOAL
      ? [`9: other mail took ${recovery.transactional_first} s to start after an outage`]
      : []),
  ];
  return { recovery, violations };
}
