// Takes one recipient's notifications on one channel through the real rules, in time order.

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
import { decisionOf, inputOf, keepsSlot, type Result, recorded, whenRulesRun } from './evidence.ts';
import { asAtIntake, type Case, factsOf, rulesFor } from './facts.ts';
import type { History } from './history.ts';

export interface Entry extends Case {
  /** It is not replayed, and counts towards the others' caps as it really did. */
  pinned?: boolean;
  /** Why it is known beforehand that the evidence cannot tell. */
  doubt?: Doubt;
}

/** A mail that went at `slot.at` or, if it has `until`, may have gone at some time up to then. */
type TakenSlot = { pool: string; slot: Slot; until?: number };
/** A notification for which the rules will run at `at`. */
type Waiting = { entry: Entry; notification: Notification; at: number };

const BEFORE_CHOICE = [
  'expired',
  'cancelled',
  'left_list',
  'already_read',
  'no_address',
  'not_allowed',
  'suppressed',
];
/** For each fact that may be unknown, the reasons that the rules reach before they need it. */
const SETTLED_WITHOUT: Partial<Record<Doubt, string[]>> = {
  cancel: ['expired'],
  list: ['expired', 'cancelled'],
  read: ['expired', 'cancelled', 'left_list'],
  complaint: BEFORE_CHOICE,
  choice: BEFORE_CHOICE,
  frequency: [...BEFORE_CHOICE, 'unsubscribed'],
  time_zone: [...BEFORE_CHOICE, 'unsubscribed', 'digested'],
};

/** With the deployed catalog it raises no doubts, since the evidence can check those results. */
export function replay(
  entries: Entry[],
  catalog: CompiledCatalog,
  history: History,
): Map<Entry, Result> {
  return new Replay(catalog, history).run(entries);
}

class Replay {
  readonly #catalog: CompiledCatalog;
  readonly #history: History;
  readonly #isBaseline: boolean;
  readonly #results = new Map<Entry, Result>();
  /** Latest first, so that the next is the last. */
  readonly #queue: Waiting[] = [];
  /** The slots of entries that are not replayed, until their time comes. Also latest first. */
  readonly #upcoming: TakenSlot[] = [];
  /** The slots that count at the time that the replay has reached. */
  #taken: TakenSlot[] = [];

  constructor(catalog: CompiledCatalog, history: History) {
    this.#catalog = catalog;
    this.#history = history;
    this.#isBaseline = catalog === history.deployed;
  }

  run(entries: Entry[]): Map<Entry, Result> {
    const latestFirst = entries.toSorted((a, b) =>
      b.evidence.created_at.localeCompare(a.evidence.created_at),
    );
    for (const entry of latestFirst) this.#admit(entry);
    this.#upcoming.sort((a, b) => b.slot.at - a.slot.at);

    const catalog = this.#catalog;
    const lookBack = Math.max(LOOP_WINDOW, ...catalog.types.map((type) => slotLife(catalog, type)));
    for (let next = takeNext(this.#queue); next; next = takeNext(this.#queue)) {
      this.#moveSlotsTo(next.at, lookBack);
      this.#runRules(next);
    }
    return this.#results;
  }

  #admit(entry: Entry): void {
    const { notification, doubt: intakeDoubt } = asAtIntake(entry);
    if (entry.pinned) {
      const real = recorded(entry.evidence);
      if (real?.fate === 'sent' && keepsSlot(entry.evidence)) {
        this.#upcoming.push(this.#slotOf({ entry, notification, at: real.at }));
      }
      return;
    }
    const waiting = { entry, notification, at: notification.createdAt };
    const doubt = entry.doubt ?? intakeDoubt;
    if (doubt) this.#upcoming.push(this.#giveUp(waiting, doubt));
    else this.#schedule(entry, notification, notification.createdAt);
  }

  /** Queues it for when it is next due. One that is held goes on only if it really was approved. */
  #schedule(entry: Entry, given: Notification, now: number): void {
    let notification = given;
    const { status, reason } = statusOf(notification);
    if (status === 'held') {
      const approval = decisionOf(entry.evidence, 'approved');
      if (!approval) {
        this.#results.set(entry, { fate: `held: ${reason}`, at: now });
        return;
      }
      const approved = approve(notification, '', Math.max(now, Date.parse(approval.at)));
      if (approved.refusal === undefined) notification = approved.notification;
    }
    const at = whenRulesRun(entry.evidence, Math.max(now, notification.dueAt));
    const place = this.#queue.findLastIndex((other) => other.at > at) + 1;
    this.#queue.splice(place, 0, { entry, notification, at });
  }

  /** Takes in the slots whose time has come, and drops those too old for any rule to count. */
  #moveSlotsTo(now: number, lookBack: number): void {
    const firstReached = this.#upcoming.findLastIndex(({ slot }) => slot.at > now) + 1;
    this.#taken.push(...this.#upcoming.splice(firstReached));
    this.#taken = this.#taken.filter(({ slot, until = slot.at }) => until > now - lookBack);
  }

  #runRules(waiting: Waiting): void {
    const { entry, notification, at: now } = waiting;
    const { step, doubt } = this.#decide(waiting);
    if (doubt) {
      this.#taken.push(this.#giveUp(waiting, doubt));
    } else if (step.kind === 'stop') {
      const { verdict, reason } = step.decision;
      const waits = verdict === 'deferred' || verdict === 'held';
      if (waits) this.#schedule(entry, withDecision(notification, step.decision, now), now);
      else this.#results.set(entry, { fate: `${verdict}: ${reason}`, at: now });
    } else if (step.kind === 'digest') {
      this.#results.set(entry, { fate: 'skipped: digested', at: now, into: step.into });
    } else {
      this.#results.set(entry, { fate: 'sent', at: now });
      if (keepsSlot(entry.evidence)) this.#taken.push(this.#slotOf(waiting));
    }
  }

  /** The next step, and a doubt if it rests on a fact that is not known. */
  #decide({ entry, notification, at: now }: Waiting): { step: NextStep; doubt?: Doubt } {
    const history = this.#history;
    const catalog = this.#catalog;
    const { facts, unknown } = factsOf(entry, notification, { catalog, history, now });
    const rules = rulesFor(entry.evidence);
    const decideWith = (slots: Slot[]): NextStep =>
      decide({ ...facts, ...countsFor(entry, slots) }, rules);

    const pool = this.#taken.filter((one) => one.pool === poolOf(entry.type));
    const fewest = pool.filter(({ until }) => until === undefined).map(({ slot }) => slot);
    const step = decideWith(fewest);
    if (this.#isBaseline) return { step };
    const reason = reasonIn(step);

    // More slots can only stop more, so if the fewest and the most agree, so does all between.
    const most = pool.map(({ slot, until = slot.at }) => ({ ...slot, at: Math.min(now, until) }));
    if (most.length > fewest.length && reasonIn(decideWith(most)) !== reason) unknown.push('count');
    if (history.cutShort && reason === 'sent' && dependsOnOthers(entry)) unknown.push('limit');
    return { step, doubt: unknown.find((fact) => !SETTLED_WITHOUT[fact]?.includes(reason)) };
  }

  /** Records that it cannot be told. It may have gone at any time until it expired. */
  #giveUp(waiting: Waiting, doubt: Doubt): TakenSlot {
    this.#results.set(waiting.entry, { fate: 'cannot tell', at: waiting.at, doubt });
    return { ...this.#slotOf(waiting), until: waiting.notification.expiresAt };
  }

  #slotOf({ entry, notification, at }: Waiting): TakenSlot {
    // With no user id it may be another person's, whose masked address looks the same.
    const isCertain = this.#isBaseline || Boolean(entry.evidence.user_id);
    const slot = slotFor(notification, '', at);
    return { pool: poolOf(entry.type), slot, until: isCertain ? undefined : at };
  }
}

function reasonIn(step: NextStep): string {
  if (step.kind === 'stop') return `${step.decision.reason}`;
  return step.kind === 'digest' ? 'digested' : 'sent';
}

/** Whether notifications that were left unread could have stopped it. */
function dependsOnOthers({ type, old }: Entry): boolean {
  const hasNewLoopLimit = type.loopLimit && type.loopLimit !== old.loopLimit;
  return Boolean(type.cap || type.repeatWindow || hasNewLoopLimit);
}

/**
 * The facts about what was sent before. Evidence has no data, so the earlier messages count as
 * identical only for a notification that really was held for that.
 */
function countsFor(
  { evidence }: Entry,
  slots: Slot[],
): Pick<Facts, 'slots' | 'loops' | 'fingerprint'> {
  const fingerprint = 'alike';
  const loops = countsFrom(slots);
  if (!inputOf(evidence, 'identical')) return { slots, loops, fingerprint };
  const identical = loops.counters.map((counter) => ({ ...counter, fingerprint }));
  return { slots, loops: { ...loops, counters: [...loops.counters, ...identical] }, fingerprint };
}

/** Of those due at one moment, any that really went come first: they won the race for the cap. */
function takeNext(queue: Waiting[]): Waiting | undefined {
  const at = queue.at(-1)?.at;
  // The search ends at the first that really went, or else at the first that is due later.
  const index = queue.findLastIndex(
    (one) => one.at !== at || one.entry.evidence.attempts.length > 0,
  );
  const hasWinner = queue[index]?.at === at;
  return hasWinner ? queue.splice(index, 1)[0] : queue.pop();
}
