// What the loop guard counts: one user's messages of the last hour, on one channel.
// The counts take no more room as the user's traffic grows.

import { hashOfContent } from '../../base/hash.ts';
import { HOUR, MINUTE } from '../../base/time.ts';
import { namesOf, type Type } from '../catalog/compiled.ts';
import type { Decision, Notification } from '../notification/model.ts';
import type { Slot } from './slots.ts';

/** The messages of a type or, with a `fingerprint`, those of them that say the same. */
interface Counter {
  type: string;
  fingerprint?: string;
  /** For each minute that had any: the time of the last, and how many. */
  minutes: [at: number, messages: number][];
}

export interface LoopCounts {
  counters: Counter[];
  /** The ends of the latest ids, so that a message whose claim then fails is not counted twice. */
  latest: string[];
}

/** One message, as the guard sees it. */
export interface Counted {
  type: Type;
  notification: Notification;
  fingerprint?: string;
}

export const LOOP_WINDOW = HOUR;
/** This many of one type to one user in an hour raise an alarm, whatever they say. */
export const FLOOD = 500;
const MOST_FINGERPRINTS = 50;
const IDS_REMEMBERED = 20;

export const fingerprintOf = (said: unknown): string => hashOfContent(said).slice(0, 10);

const shortId = (id: string): string => id.slice(-8);

const minuteOf = (time: number): number => Math.floor(time / MINUTE);

const minutesInWindow = ({ minutes }: Counter, now: number): Counter['minutes'] =>
  minutes.filter(([at]) => at > now - LOOP_WINDOW);

function totalOf(counter: Counter, now: number): number {
  let total = 0;
  for (const [, messages] of minutesInWindow(counter, now)) total += messages;
  return total;
}

/** The type's messages of the last hour or, with a `fingerprint`, those that say the same. */
export function countOf(
  { counters }: LoopCounts,
  type: Type,
  fingerprint: string | undefined,
  now: number,
): number {
  let total = 0;
  for (const counter of counters) {
    const matches = namesOf(type).includes(counter.type) && counter.fingerprint === fingerprint;
    if (matches) total += totalOf(counter, now);
  }
  return total;
}

/** A message counts once, however many attempts it takes and devices it goes to. */
export function needsCounting({ latest }: LoopCounts, { type, notification }: Counted): boolean {
  if (type.loopLimit === undefined) return false;
  if (notification.counted || notification.parent) return false;
  return !latest.includes(shortId(notification.id));
}

/** Holds a message that would be over its type's limit, unless a person has approved it. */
export function loopHold(counts: LoopCounts, message: Counted, now: number): Decision | undefined {
  if (!needsCounting(counts, message)) return undefined;
  // A message with no fingerprint is like no other.
  const { type, notification, fingerprint = notification.id } = message;
  if (notification.decisions.some(({ verdict }) => verdict === 'approved')) return undefined;

  const sent = countOf(counts, type, type.loopsIfIdentical && fingerprint, now);
  if (sent < Number(type.loopLimit)) return undefined;
  const inputs = {
    loop_limit: type.loopLimit,
    sent_this_hour: sent,
    identical: type.loopsIfIdentical,
  };
  return { verdict: 'held', reason: 'loop_guard', detail: 'loop_limit', inputs };
}

/** Adds one to a counter, which moves to the front. Counters that have run out are dropped. */
function incremented(
  counters: Counter[],
  type: string,
  fingerprint: string | undefined,
  now: number,
): Counter[] {
  const old = counters.find(
    (counter) => counter.type === type && counter.fingerprint === fingerprint,
  );
  const minutes = old ? minutesInWindow(old, now) : [];
  const thisMinute = minutes.find(([at]) => minuteOf(at) === minuteOf(now));
  const otherMinutes = minutes.filter((minute) => minute !== thisMinute);
  const messagesSoFar = thisMinute?.[1] ?? 0;
  const next: Counter = { type, fingerprint, minutes: [...otherMinutes, [now, messagesSoFar + 1]] };

  const others = counters.filter((counter) => counter !== old && totalOf(counter, now) > 0);
  return [next, ...others];
}

/**
 * The newest fingerprint always stays. Of the rest, the most repeated stay, so that other traffic
 * cannot hide a loop.
 */
function withoutExcessFingerprints(counters: Counter[], now: number): Counter[] {
  const [newest, ...older] = counters.filter((counter) => counter.fingerprint);
  const mostRepeatedFirst = older.toSorted((a, b) => totalOf(b, now) - totalOf(a, now));
  const kept = [newest, ...mostRepeatedFirst].slice(0, MOST_FINGERPRINTS);
  return counters.filter((counter) => !counter.fingerprint || kept.includes(counter));
}

export function withCounted(
  counts: LoopCounts,
  { type, notification, fingerprint }: Counted,
  now: number,
): LoopCounts {
  let counters = incremented(counts.counters, type.name, undefined, now);
  if (type.loopsIfIdentical && fingerprint) {
    counters = incremented(counters, type.name, fingerprint, now);
  }
  return {
    counters: withoutExcessFingerprints(counters, now),
    latest: [...counts.latest, shortId(notification.id)].slice(-IDS_REMEMBERED),
  };
}

/** For a row that has only slots. A slot has no fingerprint, so these count only by type. */
export function countsFrom(slots: Slot[]): LoopCounts {
  const messages = slots.filter((slot) => !slot.of);
  let counters: Counter[] = [];
  for (const { type, at } of messages) counters = incremented(counters, type, undefined, at);
  return { counters, latest: messages.map(({ id }) => shortId(id)).slice(-IDS_REMEMBERED) };
}
