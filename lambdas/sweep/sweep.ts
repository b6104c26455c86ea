import { CLASSES, type Class } from '../contract/classes.ts';
import { LANES, type Lane, laneMessage } from '../contract/lanes.ts';
import { MINUTE, SECOND } from '../contract/time.ts';
import { campaignKeyIn, type DueEntry, type DueView } from '../ledger/due.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { type Audience, publishOutcomes } from '../outcomes/publish.ts';
import { allowedRate, dailyRoom, type Quota } from '../policy/allowance.ts';
import { isFailing, type LaneHealth } from '../policy/health.ts';
import { chunks, together } from '../runtime/async.ts';
import type { DeadLetterQueues } from '../runtime/dead-letters.ts';
import { fault, log, logFault } from '../runtime/log.ts';
import type { Queue } from '../runtime/queue.ts';
import { measureQuota } from './quota.ts';
import { recount } from './recount.ts';
import { checkReceipts, countDeadLetters, timeOldest } from './watch.ts';

interface SweepNeeds {
  ledger: Ledger;
  audience: Audience;
  queues: Record<Lane, Queue>;
  deadLetters: DeadLetterQueues;
  /** The classes whose mail has another provider. */
  beyondSes: Class[];
  rateShare: number;
}

const FILL_SECONDS = 300;
const MOST_WOKEN = 50_000;
/** What a lane that cannot send is still given each minute, so that trial calls are made and expired mail is closed. */
const TRICKLE = 100;
/** What is woken each minute for a provider whose rate we do not know. */
const UNPACED = 10_000;

const MOST_OUTCOMES = 2000;
/** A step that has begun may run this far past its time. */
const MARGIN = 8 * SECOND;

/** Minutes between looks at the dead-letter queues and the receipt feed. */
const WATCH_EVERY = 5;

/** Long enough for a worker that read the pause to have parked its notification, and for the index to show it. */
const WATCHED_AFTER_RELEASE = 10 * MINUTE;

/** A campaign that notifications may be waiting for. */
interface Watched {
  entry: DueEntry;
  isPaused: boolean;
  isEmpty: boolean;
}

/** One run of the function. */
interface Run extends SweepNeeds {
  due: DueView;
  stopAt: number;
  /** Logs a failure and goes on. */
  step(name: string, work: Promise<void>): Promise<void>;
}

/** Each step stands alone: one that fails does not stop the rest, and the next sweep makes up for it. */
export async function sweep(needs: SweepNeeds, timeLeft: () => number): Promise<void> {
  let failed = false;
  const step: Run['step'] = (name, work) =>
    work.catch((error: unknown) => {
      failed = true;
      logFault('A step of the sweep failed', error, { step: name });
    });

  const { ledger } = needs;
  const watches = Math.floor(Date.now() / MINUTE) % WATCH_EVERY === 0;
  const [due] = await together([
    ledger.due.view(Date.now()),
    step('quota', measureQuota(ledger, needs.rateShare)),
    watches && step('dead letters', countDeadLetters(needs.deadLetters)),
    watches && together(CLASSES.map((klass) => step('receipts', checkReceipts(ledger, klass)))),
  ]);
  const run = { ...needs, due, step, stopAt: Date.now() + timeLeft() - MARGIN };
  // Side by side, so that a backlog of mail cannot put off the chores, nor they the mail.
  await together([step('lanes', sweepLanes(run)), step('chores', doChores(run))]);
  if (failed) throw fault('SweepIncomplete');
}

async function doChores(run: Run): Promise<void> {
  const { ledger, due, step, stopAt } = run;
  const [erasures, recounts, owed] = await together([due.chores('erasure'), due.chores('recount'), due.outcomes(MOST_OUTCOMES)]);
  const inTurn = async <T>(name: string, all: T[], work: (one: T) => Promise<void>): Promise<void> => {
    for (const one of all) if (Date.now() < stopAt) await step(name, work(one));
  };
  await together([
    inTurn('outcomes', chunks(owed, 100), (some) => publishOwed(run, some)),
    inTurn('erasure', erasures, ({ pk }) => ledger.erasure.carryOn(pk, stopAt)),
    inTurn('recount', recounts, (entry) => recount(ledger, campaignKeyIn(entry), stopAt)),
  ]);
}

async function publishOwed({ ledger, audience }: SweepNeeds, entries: DueEntry[]): Promise<void> {
  const outcomes = await ledger.outcomes.owed(entries.map(({ pk }) => pk));
  if ((await publishOutcomes(ledger, audience, outcomes)).length > 0) throw fault('OutcomesNotPublished');
}

/** Every lane's due mail is woken before anything else is read, so that a sweep which dies early has still sent it. */
async function sweepLanes(run: Run): Promise<void> {
  const { ledger, due, step } = run;
  const [paused, released] = await together([due.chores('paused'), due.chores('released')]);
  const campaigns = [
    ...paused.map((entry) => ({ entry, isPaused: true, isEmpty: false })),
    ...released.map((entry) => ({ entry, isPaused: false, isEmpty: true })),
  ];
  const lanes = LANES.filter((lane) => due.hasOpen(lane));
  const roomForLost = new Map<Lane, number>();
  for (const [index, lane] of lanes.entries()) {
    // A share of the time each, so that a backlog in one lane cannot starve the lanes after it.
    const stopAt = Date.now() + (run.stopAt - Date.now()) / (lanes.length - index);
    await step(
      lane,
      wakeDue({ ...run, stopAt }, lane, campaigns).then((room) => void roomForLost.set(lane, room)),
    );
  }
  for (const lane of lanes) {
    // Before the rescue, which takes what it finds off the overdue list.
    if (lane !== 'webhook') await step('delay', timeOldest(ledger, lane, due));
    await step(lane, rescue(run, lane, roomForLost.get(lane) ?? 0));
  }
  const hasReadAll = roomForLost.size === lanes.length;
  for (const { entry, isEmpty } of campaigns)
    if (hasReadAll && isEmpty && entry.wakeAt + WATCHED_AFTER_RELEASE < Date.now())
      await step('campaign', ledger.due.dropChore(entry));
}

/** Gives how many notifications the lane could still take, of those whose message seems to be lost. */
async function wakeDue(run: Run, lane: Lane, campaigns: Watched[]): Promise<number> {
  const { ledger, due } = run;
  const now = Date.now();
  const [quota, health, { waiting: depth }] = await together([
    ledger.pace.quota(),
    ledger.lanes.health(lane),
    run.queues[lane].counts(),
  ]);
  const klass = lane === 'webhook' ? undefined : lane;
  const byOthers = !klass || run.beyondSes.includes(klass) ? UNPACED : 0;
  const room = Math.max(klass ? capacity(klass, quota, health) : 0, byOthers) - depth;
  const parked = room > 0 ? await due.overdue(lane, 'parked', now, room) : [];
  for (const campaign of campaigns) {
    // While it is paused, only what has expired is woken. One entry is read even with no room, to learn whether any is left.
    const waiting = await due.waitingFor(
      lane,
      campaign.entry,
      campaign.isPaused ? now : Number.MAX_SAFE_INTEGER,
      Math.max(1, room - parked.length),
    );
    campaign.isEmpty &&= waiting.length === 0;
    parked.push(...waiting);
  }
  // Other channels do not wait for room at SES.
  const all = [...(await due.overdue(lane, 'unpaced', now, UNPACED)), ...parked];
  if (all.length > 0) log.info('Waking', { lane, due: all.length });
  await wake(run, lane, all);
  // Behind a backlog, a message that is merely waiting cannot be told from one that was lost.
  const nearlyEmpty = depth <= Math.max(10, klass ? allowedRate(quota, klass) : 0);
  return nearlyEmpty ? room - parked.length : 0;
}

async function rescue(run: Run, lane: Lane, room: number): Promise<void> {
  const lost = room > 0 ? await run.due.overdue(lane, 'queued', Date.now(), room) : [];
  if (lost.length > 0) log.info('Waking', { lane, presumed_lost: lost.length });
  await wake(run, lane, lost);
}

function capacity(klass: Class, quota: Quota, health: LaneHealth): number {
  const blocked = klass !== 'security' && (!quota.enabled || isFailing(health));
  const sendable = blocked ? 0 : Math.min(allowedRate(quota, klass) * FILL_SECONDS, dailyRoom(quota, klass), MOST_WOKEN);
  return Math.max(TRICKLE, Math.floor(sendable));
}

/** A row is marked before its message is sent. If the send then fails, the row is presumed lost two minutes later. */
async function wake({ ledger, queues, stopAt }: Run, lane: Lane, entries: DueEntry[]): Promise<void> {
  for (const batch of chunks(entries, 50)) {
    // A row whose mark failed is sent too: a spare message does no harm.
    const rows = await together(
      batch.map((entry) => ledger.due.markQueued(lane, entry, Date.now()).catch(() => ({ device: undefined }))),
    );
    await queues[lane].sendAll(batch.flatMap(({ pk }, index) => (rows[index] ? laneMessage(lane, pk, rows[index].device) : [])));
    if (Date.now() > stopAt) return;
  }
}
