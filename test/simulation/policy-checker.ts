// Invariants 4 and 6, judged from what SES was asked to send. Like checker.ts, it shares no code
// with the product.
import { closedAt, silences } from './checker.ts';
import type { Evidence, Observations, ProviderCall } from './record.ts';

export interface Asked {
  key: string;
  type: 'offer' | 'reply' | 'reminder' | 'tip' | 'twin';
  user: string;
  campaign?: string;
  /** A newer event has the same cancelKey, so this one must not go. */
  isReplaced?: boolean;
}

/**
 * An opt-out, cancel, pause or erasure, from when it was acknowledged until somebody asked to lift
 * it.
 */
export interface Stop {
  what: string;
  /** Whose opt-out it is. */
  user?: string;
  covers(asked: Asked): boolean;
  askedAt: number;
  from: number;
  until: number;
}

export interface PolicyObservations {
  asked: Asked[];
  stops: Stop[];
  /** The evidence of each digest that an item names. */
  digests: Map<string, Evidence>;
  /** Erased users whose id or address is still in the table. */
  remembered: string[];
  /** What the races left wrong in the ledger, as violations. */
  disagreements: string[];
}

export const CAPS = { offer: 2, reply: 3 };
const OPEN = ['ready', 'deferred', 'held', 'sending', 'unknown'];

/**
 * A mail's subject is its key. A digest's is "digest" and its total, and its first line lists its
 * items' keys.
 */
const isDigest = (call: ProviderCall): boolean => call.subject.startsWith('digest');
const keysIn = (call: ProviderCall): string[] =>
  isDigest(call) ? (call.text.split('\n')[0] ?? '').trim().split(' ') : [call.subject];

export function judgePolicy(
  run: Observations,
  { asked, stops, digests, remembered, disagreements }: PolicyObservations,
): { duplicates: string[]; lost: string[]; violations: string[] } {
  const byKey = new Map(asked.map((one) => [one.key, one]));
  const accepted = run.calls.filter(({ messageId }) => messageId);
  const carriers = Map.groupBy(
    accepted.flatMap((call) => keysIn(call).map((key) => ({ key, call }))),
    ({ key }) => key,
  );
  const violations = [
    ...remembered.map((user) => `4: ${user} was erased, and is still in the ledger`),
    ...disagreements,
  ];

  for (const call of run.calls) {
    const carried = keysIn(call).flatMap((key) => byKey.get(key) ?? []);
    const broken = stops.find(
      ({ covers, from, until }) =>
        call.at >= from + 5000 && call.at < until && carried.some(covers),
    );
    if (broken) violations.push(`4: SES was called for ${keysIn(call)} after the ${broken.what}`);
    if (isDigest(call) && call.subject !== `digest ${keysIn(call).length}`)
      violations.push(`6: "${call.subject}" holds ${keysIn(call).length} items`);
  }

  // A run is shorter than the caps' day, so each user has one window.
  const alone = asked.filter(({ key }) => carriers.get(key)?.some(({ call }) => !isDigest(call)));
  for (const [type, cap] of Object.entries(CAPS)) {
    for (const [user, sent] of Map.groupBy(
      alone.filter((one) => one.type === type),
      ({ user }) => user,
    )) {
      if (sent.length > cap)
        violations.push(`6: ${user} was sent ${sent.length} of ${type}, over the cap of ${cap}`);
    }
  }

  // A mail that was claimed holds a place in the cap, even if its worker died before the call.
  const wasClaimed = ({ key }: Asked): boolean =>
    Number(run.events.get(key)?.notifications[0]?.attempts.length) > 0 || called.has(key);
  const called = new Set(run.calls.map(({ subject }) => subject));
  const isCapFull = ({ user }: Asked): boolean =>
    asked.filter((other) => other.user === user && other.type === 'offer' && wasClaimed(other))
      .length >= CAPS.offer;

  const [duplicates, lost]: [string[], string[]] = [[], []];
  for (const one of asked) {
    const mails = carriers.get(one.key) ?? [];
    const [evidence] = run.events.get(one.key)?.notifications ?? [];
    const final = evidence?.reason === 'digested' ? (digests.get(one.key) ?? evidence) : evidence;
    if (new Set(mails.map(({ call }) => call.notification)).size > 1)
      violations.push(`6: ${one.key} is in two different mails`);
    else if (mails.length > 1) duplicates.push(one.key);
    if (!final || OPEN.includes(final.status))
      violations.push(`1: ${one.key} ended ${final?.status ?? 'with no evidence'}`);
    if (one.isReplaced && mails.length > 0)
      violations.push(`4: ${one.key} was sent although a newer event had replaced it`);
    if (mails.length > 0 || one.isReplaced) continue;

    const stopped = stops.some(
      ({ covers, askedAt, until }) =>
        until === Number.POSITIVE_INFINITY && covers(one) && final && askedAt <= closedAt(final),
    );
    if (!stopped && !(final?.reason === 'frequency_cap' && isCapFull(one))) lost.push(one.key);
    if (final && ['sent', 'delivered'].includes(final.status))
      violations.push(`6: ${one.key} is said to have gone, and is in no mail`);
  }
  violations.push(
    ...silences(
      [...run.events.values()].flatMap(({ notifications }) => notifications),
      run,
    ),
  );
  const heard = new Set(
    run.outcomes
      .filter(({ type }) => type === 'user.unsubscribed')
      .map(({ detail }) => detail.user_id),
  );
  for (const { what, user } of stops)
    if (what === 'opt-out' && !heard.has(user))
      violations.push(`10: ${user} opted out, and no outcome was published`);
  if (run.deadLetters > 0) violations.push(`1: ${run.deadLetters} messages were dead-lettered`);
  return {
    duplicates,
    lost,
    violations: [...violations, ...run.leaks.map((leak) => `8: ${leak}`), ...run.defects],
  };
}
