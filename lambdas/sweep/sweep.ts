// What is done each minute, in order.

import { chunks, together } from '../../base/async.ts';
import { fault } from '../../base/fault.ts';
import { MINUTE, SECOND } from '../../base/time.ts';
import { fanOutMessage } from '../../core/events/fan-out.ts';
import { CLASSES } from '../../core/notification/classes.ts';
import type { DueEntry } from '../ledger/ledger.ts';
import { handleOfFanOut } from '../ledger/ledger.ts';
import { publishOutcomes } from '../outcomes/publish.ts';
import { logFault } from '../runtime/log.ts';
import { measureQuota } from './quota.ts';
import type { Run, SweepNeeds } from './run.ts';
import { sweepLanes } from './wake.ts';
import { checkReceipts, countDeadLetters } from './watch.ts';

const MOST_OUTCOMES = 2000;
const OUTCOMES_AT_ONCE = 100;
const MOST_FAN_OUTS = 1000;
const FAN_OUTS_AT_ONCE = 50;

/** A step that has begun may run this far past `stopAt`. */
const MARGIN = 8 * SECOND;

/** Minutes between looks at the dead-letter queues and the receipt feed. */
const WATCH_EVERY = 5;

/** A step that fails does not stop the rest, and the next sweep makes up for it. */
export async function sweep(needs: SweepNeeds, timeLeft: () => number): Promise<void> {
  let hasFailed = false;
  const step: Run['step'] = (name, work) =>
    work.catch((error: unknown) => {
      hasFailed = true;
      logFault('A step of the sweep failed', error, { step: name });
    });

  // 1. Read what is due and SES's quota. Every few minutes, also look for silent trouble.
  const { ledger } = needs;
  const isTimeToWatch = Math.floor(Date.now() / MINUTE) % WATCH_EVERY === 0;
  const [due] = await together([
    ledger.due.view(Date.now()),
    step('quota', measureQuota(ledger, needs.rateShare)),
    isTimeToWatch ? watch(needs, step) : undefined,
  ]);

  // 2. Wake mail and do the chores, side by side, so that a backlog of one cannot delay the other.
  const run = { ...needs, due, step, stopAt: Date.now() + timeLeft() - MARGIN };
  await together([step('lanes', sweepLanes(run)), step('chores', doChores(run))]);
  if (hasFailed) throw fault('SweepIncomplete');
}

async function watch({ ledger, deadLetters }: SweepNeeds, step: Run['step']): Promise<void> {
  await together([
    step('dead letters', countDeadLetters(deadLetters)),
    ...CLASSES.map((klass) => step('receipts', checkReceipts(ledger, klass))),
  ]);
}

/** Takes up the outcomes and fan-outs that relay missed, finishes deleting, and recounts. */
async function doChores(run: Run): Promise<void> {
  const { ledger, due, stopAt } = run;
  const [erasures, lists, recounts, owed, stalled] = await together([
    due.chores('erasure'),
    due.chores('list'),
    due.chores('recount'),
    due.outcomes(MOST_OUTCOMES),
    due.fanOuts(MOST_FAN_OUTS),
  ]);
  await together([
    oneByOne(run, 'outcomes', chunks(owed, OUTCOMES_AT_ONCE), (batch) => publishOwed(run, batch)),
    oneByOne(run, 'fan-outs', chunks(stalled, FAN_OUTS_AT_ONCE), (some) => wakeFanOuts(run, some)),
    oneByOne(run, 'list', lists, (chore) => ledger.lists.resumeDeleting(chore, stopAt)),
    oneByOne(run, 'erasure', erasures, (chore) => ledger.erasure.resume(chore, stopAt)),
    oneByOne(run, 'recount', recounts, (chore) => ledger.campaignCounts.recount(chore, stopAt)),
  ]);
}

/** Makes a step of each item, for as long as there is time. */
async function oneByOne<Item>(
  { step, stopAt }: Run,
  name: string,
  items: Item[],
  work: (item: Item) => Promise<void>,
): Promise<void> {
  for (const item of items) {
    if (Date.now() < stopAt) await step(name, work(item));
  }
}

async function publishOwed({ ledger, audience }: SweepNeeds, entries: DueEntry[]): Promise<void> {
  const outcomes = await ledger.outcomes.owed(entries.map(({ id }) => id));
  const unpublished = await publishOutcomes(ledger, audience, outcomes);
  if (unpublished.length > 0) throw fault('OutcomesNotPublished');
}

async function wakeFanOuts({ ledger, events }: SweepNeeds, entries: DueEntry[]): Promise<void> {
  const marked = await together(entries.map((entry) => ledger.fanOuts.markQueued(entry)));
  const fanOuts = marked.filter((fanOut) => fanOut !== undefined);
  await events.sendAll(fanOuts.map((fanOut) => fanOutMessage(handleOfFanOut(fanOut), fanOut)));
}
