import { chunks, together } from '../../base/async.ts';
import { fault } from '../../base/fault.ts';
import { MINUTE, SECOND } from '../../base/time.ts';
import { CLASSES } from '../../core/notification/classes.ts';
import type { DueEntry } from '../ledger/ledger.ts';
import { publishOutcomes } from '../outcomes/publish.ts';
import { logFault } from '../runtime/log.ts';
import { measureQuota } from './quota.ts';
import type { Run, SweepNeeds } from './run.ts';
import { sweepLanes } from './wake.ts';
import { checkReceipts, countDeadLetters } from './watch.ts';

const MOST_OUTCOMES = 2000;
/** A step that has begun may run this far past its time. */
const MARGIN = 8 * SECOND;

/** Minutes between looks at the dead-letter queues and the receipt feed. */
const WATCH_EVERY = 5;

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
  const [erasures, recounts, owed] = await together([
    due.chores('erasure'),
    due.chores('recount'),
    due.outcomes(MOST_OUTCOMES),
  ]);
  const inTurn = async <T>(
    name: string,
    all: T[],
    work: (one: T) => Promise<void>,
  ): Promise<void> => {
    for (const one of all) if (Date.now() < stopAt) await step(name, work(one));
  };
  await together([
    inTurn('outcomes', chunks(owed, 100), (some) => publishOwed(run, some)),
    inTurn('erasure', erasures, (chore) => ledger.erasure.carryOn(chore, stopAt)),
    inTurn('recount', recounts, (chore) => ledger.campaignCounts.recount(chore, stopAt)),
  ]);
}

async function publishOwed({ ledger, audience }: SweepNeeds, entries: DueEntry[]): Promise<void> {
  const outcomes = await ledger.outcomes.owed(entries.map(({ id }) => id));
  if ((await publishOutcomes(ledger, audience, outcomes)).length > 0)
    throw fault('OutcomesNotPublished');
}
