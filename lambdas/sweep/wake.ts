// Puts on its lane each notification that is due, or whose message seems to be lost.

import { chunks, together } from '../../base/async.ts';
import { MINUTE } from '../../base/time.ts';
import type { Class } from '../../core/notification/classes.ts';
import { LANES, type Lane, laneMessage } from '../../core/notification/lanes.ts';
import { allowedRate, dailyRoom, type Quota } from '../../core/sending/allowance.ts';
import { isFailing, type LaneHealth } from '../../core/sending/health.ts';
import type { DueEntry } from '../ledger/ledger.ts';
import { log } from '../runtime/log.ts';
import type { Run } from './run.ts';
import { timeOldest } from './watch.ts';

const FILL_SECONDS = 300;
const MOST_WOKEN = 50_000;
/** What a lane that cannot send is still given each minute, so that trial calls are made and expired mail is closed. */
const TRICKLE = 100;
/** What is woken each minute for a provider whose rate we do not know. */
const UNPACED = 10_000;

/** Long enough for a worker that read the pause to have parked its notification, and for the index to show it. */
const WATCHED_AFTER_RELEASE = 10 * MINUTE;

/** A campaign that notifications may be waiting for. */
interface Watched {
  entry: DueEntry;
  isPaused: boolean;
  isEmpty: boolean;
}

/** Every lane's due mail is woken before anything else is read, so that a sweep which dies early has still sent it. */
export async function sweepLanes(run: Run): Promise<void> {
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
  // A lane whose step failed may still hold notifications that wait for a campaign.
  const hasReadAll = lanes.every((lane) => roomForLost.has(lane));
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
  const sendable = blocked
    ? 0
    : Math.min(allowedRate(quota, klass) * FILL_SECONDS, dailyRoom(quota, klass), MOST_WOKEN);
  return Math.max(TRICKLE, Math.floor(sendable));
}

/** A row is marked before its message is sent. If the send then fails, the row is presumed lost two minutes later. */
async function wake(
  { ledger, queues, stopAt }: Run,
  lane: Lane,
  entries: DueEntry[],
): Promise<void> {
  for (const batch of chunks(entries, 50)) {
    // A row whose mark failed is sent too: a spare message does no harm.
    const rows = await together(
      batch.map((entry) =>
        ledger.due.markQueued(lane, entry, Date.now()).catch(() => ({ device: undefined })),
      ),
    );
    await queues[lane].sendAll(
      batch.flatMap(({ id }, index) =>
        rows[index] ? laneMessage(lane, id, rows[index].device) : [],
      ),
    );
    if (Date.now() > stopAt) return;
  }
}
