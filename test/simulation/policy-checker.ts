// Invariants 4 and 6, judged from what SES was asked to send. Like checker.ts, it shares no code with the product.
import type { Evidence, Observations, ProviderCall } from './record.ts';

export interface Asked {
  key: string;
  type: 'offer' | 'reply' | 'reminder';
  user: string;
  campaign?: string;
}

/** An opt-out, cancel, pause or erasure, from when it was acknowledged until somebody asked to lift it. */
export interface Stop {
  what: string;
  covers(asked: Asked): boolean;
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
}

export const CAPS = { offer: 2, reply: 3 };
const OPEN = ['ready', 'deferred', 'held', 'sending', 'unknown'];

/** A mail's subject is its key. A digest's is "digest" and its total, and its first line lists its items' keys. */
const isDigest = (call: ProviderCall): boolean => call.subject.startsWith('digest');
const keysIn = (call: ProviderCall): string[] =>
  isDigest(call) ? (call.text.split('\n')[0] ?? '').trim().split(' ') : [call.subject];

export function judgePolicy(
  run: Observations,
  { asked, stops, digests, remembered }: PolicyObservations,
): { duplicates: string[]; lost: string[]; violations: string[] } {
  const byKey = new Map(asked.map((one) => [one.key, one]));
  const accepted = run.calls.filter(({ messageId }) => messageId);
  const carriers = Map.groupBy(
    accepted.flatMap((call) => keysIn(call).map((key) => ({ key, call }))),
    ({ key }) => key,
  );
  const violations = remembered.map((user) => `4: ${user} was erased, and is still in the ledger`);

  for (const call of run.calls) {
    const carried = keysIn(call).flatMap((key) => byKey.get(key) ?? []);
    const broken = stops.find(({ covers, from, until }) => call.at >= from + 5000 && call.at < until && carried.some(covers));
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
      if (sent.length > cap) violations.push(`6: ${user} was sent ${sent.length} of ${type}, over the cap of ${cap}`);
    }
  }

  const [duplicates, lost]: [string[], string[]] = [[], []];
  for (const one of asked) {
    const mails = carriers.get(one.key) ?? [];
    const [evidence] = run.events.get(one.key)?.notifications ?? [];
    const final = evidence?.reason === 'digested' ? (digests.get(one.key) ?? evidence) : evidence;
    if (new Set(mails.map(({ call }) => call.notification)).size > 1) violations.push(`6: ${one.key} is in two different mails`);
    else if (mails.length > 1) duplicates.push(one.key);
    if (!final || OPEN.includes(final.status)) violations.push(`1: ${one.key} ended ${final?.status ?? 'with no evidence'}`);
    if (mails.length > 0) continue;

    const stopped = stops.some(({ covers, until }) => until === Number.POSITIVE_INFINITY && covers(one));
    if (!stopped && final?.reason !== 'frequency_cap') lost.push(one.key);
    if (final && ['sent', 'delivered'].includes(final.status))
      violations.push(`6: ${one.key} is said to have gone, and is in no mail`);
  }
  if (run.deadLetters > 0) violations.push(`1: ${run.deadLetters} messages were dead-lettered`);
  return { duplicates, lost, violations: [...violations, ...run.leaks.map((leak) => `8: ${leak}`), ...run.complaints] };
}
