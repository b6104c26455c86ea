// What the loop guard counts: one user's messages of the last hour, on one channel. Its size does not grow with their traffic.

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

const totalOf = ({ minutes }: Counter, now: number): number =>
  minutes.reduce((total, [at, messages]) => (at > now - LOOP_WINDOW ? total + messages : total), 0);

export const countOf = (
  { counters }: LoopCounts,
  type: Type,
  fingerprint: string | undefined,
  now: number,
): number =>
  counters
    .filter(
      (counter) => namesOf(type).includes(counter.type) && counter.fingerprint === fingerprint,
    )
    .reduce((total, counter) => total + totalOf(counter, now), 0);

/** A message counts once, however many attempts it takes and devices it goes to. */
export const needsCounting = ({ latest }: LoopCounts, { type, notification }: Counted): boolean =>
  type.loopLimit !== undefined &&
  !notification.counted &&
  !notification.parent &&
  !latest.includes(notification.id.slice(-8));

export function loopHold(counts: LoopCounts, message: Counted, now: number): Decision | undefined {
  const { type, notification, fingerprint = notification.id } = message;
  if (
    !needsCounting(counts, message) ||
    notification.decisions.some(({ verdict }) => verdict === 'approved')
  )
    return undefined;
  const sent = countOf(counts, type, type.loopsIfIdentical && fingerprint, now);
  if (sent < Number(type.loopLimit)) return undefined;
  const inputs = {
    loop_limit: type.loopLimit,
    sent_this_hour: sent,
    identical: type.loopsIfIdentical,
  };
  return { verdict: 'held', reason: 'loop_guard', detail: 'loop_limit', inputs };
}

function adding(
  counters: Counter[],
  type: string,
  fingerprint: string | undefined,
  now: number,
): Counter[] {
  const own = counters.find(
    (counter) => counter.type === type && counter.fingerprint === fingerprint,
  );
  const minutes = own?.minutes.filter(([at]) => at > now - LOOP_WINDOW) ?? [];
  const current = minutes.find(([at]) => Math.floor(at / MINUTE) === Math.floor(now / MINUTE));
  const counter: Counter = {
    type,
    fingerprint,
    minutes: [...minutes.filter((one) => one !== current), [now, (current?.[1] ?? 0) + 1]],
  };
  return [counter, ...counters.filter((other) => other !== own && totalOf(other, now) > 0)];
}

export function withCounted(
  counts: LoopCounts,
  { type, notification, fingerprint }: Counted,
  now: number,
): LoopCounts {
  const withType = adding(counts.counters, type.name, undefined, now);
  const all =
    type.loopsIfIdentical && fingerprint ? adding(withType, type.name, fingerprint, now) : withType;
  // The newest always stays. Of the rest, the most repeated stay, so that other traffic cannot hide a loop.
  const [newest, ...older] = all.filter((counter) => counter.fingerprint);
  const kept = [newest, ...older.sort((a, b) => totalOf(b, now) - totalOf(a, now))].slice(
    0,
    MOST_FINGERPRINTS,
  );
  return {
    counters: all.filter((counter) => !counter.fingerprint || kept.includes(counter)),
    latest: [...counts.latest, notification.id.slice(-8)].slice(-IDS_REMEMBERED),
  };
}

/** For a row that has only slots. Those say nothing of what each message said. */
export function countsFrom(slots: Slot[]): LoopCounts {
  const messages = slots.filter((slot) => !slot.of);
  return {
    counters: messages.reduce(
      (counters: Counter[], { type, at }) => adding(counters, type, undefined, at),
      [],
    ),
    latest: messages.map(({ id }) => id.slice(-8)).slice(-IDS_REMEMBERED),
  };
}
