// Takes one recipient's notifications on one channel through the product's own rules, in time order.

import type { CompiledCatalog } from '../../../core/catalog/compiled.ts';
import type { Notification } from '../../../core/notification/model.ts';
import { approve } from '../../../core/notification/operator.ts';
import { statusOf } from '../../../core/notification/status.ts';
import { withDecision } from '../../../core/notification/transitions.ts';
import { decide, type NextStep } from '../../../core/policy/decide.ts';
import type { Facts } from '../../../core/policy/facts.ts';
import { countsFrom, LOOP_WINDOW } from '../../../core/policy/loop-counts.ts';
import { poolOf, type Slot, slotFor, slotLife } from '../../../core/policy/slots.ts';
import type { Doubt } from './doubts.ts';
import { decisionOf, inputOf, keepsSlot, lookAt, type Outcome, recorded } from './evidence.ts';
import { born, type Case, factsOf, rulesFor } from './facts.ts';
import type { History } from './history.ts';

export interface Entry extends Case {
  /** It is not replayed, and counts towards the others' caps as it really did. */
  pinned?: boolean;
  doubt?: Doubt;
}

/** A mail that went at `slot.at` or, if it has `until`, may have gone at some time up to then. */
type Taken = { pool: string; slot: Slot; until?: number };
type Waiting = { entry: Entry; notification: Notification; at: number };

/** The fates that the rules reach before they need each fact. */
const BEFORE_CHOICE = ['expired', 'cancelled', 'no_address', 'not_allowed', 'suppressed'];
const SETTLED_WITHOUT: Partial<Record<Doubt, string[]>> = {
  cancel: ['expired'],
  complaint: BEFORE_CHOICE,
  choice: BEFORE_CHOICE,
  time_zone: [...BEFORE_CHOICE, 'unsubscribed'],
};

const reasonIn = (step: NextStep): string =>
  step.kind === 'stop' ? `${step.decision.reason}` : step.kind === 'digest' ? 'digested' : 'sent';

/** Evidence has no data, so messages count as alike only for one that really was held for that. */
function sentBefore(
  slots: Slot[],
  { evidence }: Entry,
): Pick<Facts, 'slots' | 'loops' | 'fingerprint'> {
  const loops = countsFrom(slots);
  const alike = inputOf(evidence, 'identical')
    ? loops.counters.map((counter) => ({ ...counter, fingerprint: 'alike' }))
    : [];
  return {
    slots,
    loops: { ...loops, counters: [...loops.counters, ...alike] },
    fingerprint: 'alike',
  };
}

/** With the deployed catalog it raises no doubts, since its outcomes can be held against the evidence. */
export function replay(
  entries: Entry[],
  catalog: CompiledCatalog,
  history: History,
): Map<Entry, Outcome> {
  const isBaseline = catalog === history.deployed;
  const outcomes = new Map<Entry, Outcome>();
  const queue: Waiting[] = [];
  const due: Taken[] = [];
  let taken: Taken[] = [];

  const slotOf = (
    { evidence, type }: Entry,
    notification: Notification,
    at: number,
    until?: number,
  ): Taken => ({
    pool: poolOf(type),
    slot: slotFor(notification, '', at),
    // Masked addresses that look alike may be different people's.
    until: until ?? (isBaseline || evidence.user_id ? undefined : at),
  });
  const giveUp = ({ entry, notification, at }: Waiting, doubt: Doubt): Taken => {
    outcomes.set(entry, { fate: 'cannot tell', at, doubt });
    return slotOf(entry, notification, at, notification.expiresAt);
  };
  const schedule = (entry: Entry, waiting: Notification, now: number): void => {
    const { status, reason } = statusOf(waiting);
    const approval = status === 'held' ? decisionOf(entry.evidence, 'approved') : undefined;
    if (status === 'held' && !approval) {
      outcomes.set(entry, { fate: `held: ${reason}`, at: now });
      return;
    }
    const approved = approval && approve(waiting, '', Math.max(now, Date.parse(approval.at)));
    const notification =
      approved && approved.refusal === undefined ? approved.notification : waiting;
    const at = lookAt(entry.evidence, Math.max(now, notification.dueAt));
    queue.splice(queue.findLastIndex((other) => other.at > at) + 1, 0, { entry, notification, at });
  };

  // Both lists are kept latest first, so that the next is the last.
  for (const entry of entries.toSorted((a, b) =>
    b.evidence.created_at.localeCompare(a.evidence.created_at),
  )) {
    const { notification, doubt = entry.doubt } = born(entry);
    const real = recorded(entry.evidence);
    if (entry.pinned) {
      if (real?.fate === 'sent' && keepsSlot(entry.evidence))
        due.push(slotOf(entry, notification, real.at));
    } else if (doubt)
      due.push(giveUp({ entry, notification, at: notification.createdAt }, entry.doubt ?? doubt));
    else schedule(entry, notification, notification.createdAt);
  }
  due.sort((a, b) => b.slot.at - a.slot.at);
  const life = Math.max(LOOP_WINDOW, ...catalog.types.map((type) => slotLife(catalog, type)));

  for (let next = takeNext(queue); next; next = takeNext(queue)) {
    const { entry, notification, at: now } = next;
    taken.push(...due.splice(due.findLastIndex(({ slot }) => slot.at > now) + 1));
    taken = taken.filter(({ slot, until = slot.at }) => until > now - life);
    const { facts, unknown } = factsOf(entry, notification, catalog, history, now);
    const rules = rulesFor(entry.evidence);
    const pool = taken.filter((one) => one.pool === poolOf(entry.type));
    const sure = pool.flatMap(({ slot, until }) => (until === undefined ? slot : []));
    const step = decide({ ...facts, ...sentBefore(sure, entry) }, rules);
    const reason = reasonIn(step);

    // More slots can only stop more, so if the fewest and the most agree, so does everything between.
    const most = pool.map(({ slot, until = slot.at }) => ({ ...slot, at: Math.min(now, until) }));
    if (
      most.length > sure.length &&
      reasonIn(decide({ ...facts, ...sentBefore(most, entry) }, rules)) !== reason
    )
      unknown.push('count');
    const { cap, repeatWindow, loopLimit } = entry.type;
    if (
      history.cutShort &&
      reason === 'sent' &&
      (cap || repeatWindow || (loopLimit && loopLimit !== entry.old.loopLimit))
    )
      unknown.push('limit');
    const doubt = isBaseline
      ? undefined
      : unknown.find((fact) => !SETTLED_WITHOUT[fact]?.includes(reason));

    if (doubt) taken.push(giveUp(next, doubt));
    else if (step.kind !== 'stop') {
      outcomes.set(entry, { fate: reason === 'sent' ? reason : `skipped: ${reason}`, at: now });
      if (reason === 'sent' && keepsSlot(entry.evidence))
        taken.push(slotOf(entry, notification, now));
    } else if (step.decision.verdict === 'deferred' || step.decision.verdict === 'held')
      schedule(entry, withDecision(notification, step.decision, now), now);
    else outcomes.set(entry, { fate: `${step.decision.verdict}: ${reason}`, at: now });
  }
  return outcomes;
}

/** Of those due at one moment, the ones that really went come first: they won the race for the cap. */
function takeNext(queue: Waiting[]): Waiting | undefined {
  const at = queue.at(-1)?.at;
  const winner = queue.findLastIndex(
    (one) => one.at !== at || one.entry.evidence.attempts.length > 0,
  );
  return queue[winner]?.at === at ? queue.splice(winner, 1)[0] : queue.pop();
}
