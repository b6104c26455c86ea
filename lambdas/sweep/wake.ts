// Sends a hint for each notification that is due, or whose hint seems to be lost.

import { chunks, together } from '../../base/async.ts';
import { MINUTE } from '../../base/time.ts';
import type { Hinted } from '../../core/notification/lanes.ts';
import { LANES, type Lane, laneMessage } from '../../core/notification/lanes.ts';
import type { DueEntry, DueView } from '../ledger/ledger.ts';
import { log } from '../runtime/log.ts';
import { measureRoom, UNPACED } from './room.ts';
import type { Run } from './run.ts';
import { timeOldest } from './watch.ts';

const WOKEN_AT_ONCE = 50;

/**
 * How long a campaign is still watched once its pause has ended. It is long enough for a worker
 * that read the pause to have parked its notification, and for the index to show it.
 */
const WATCHED_AFTER_RELEASE = 10 * MINUTE;

/** A campaign under which notifications may be parked. It is paused, or its pause has ended. */
interface WatchedCampaign {
  entry: DueEntry;
  isPaused: boolean;
  /** Set once this sweep has found a notification that waits for it. */
  hasWaiting: boolean;
}

export async function sweepLanes(run: Run): Promise<void> {
  const { ledger, due, step } = run;
  const campaigns = await watchedCampaigns(due);
  const lanes = LANES.filter((lane) => due.hasOpen(lane));

  // 1. Wake what is due. This comes first, so that a sweep which dies early has still sent it.
  const roomForLost = await wakeLanes(run, lanes, campaigns);

  // 2. Send another hint where one seems to be lost.
  for (const lane of lanes) {
    // The delay is measured first, since the rescue takes what it finds off the overdue list.
    if (lane !== 'webhook') await step('delay', timeOldest(ledger, lane, due));
    await step(lane, rescue(run, lane, roomForLost.get(lane) ?? 0));
  }

  // 3. Stop watching campaigns that nothing waits for. If a lane's step failed, that is not known.
  const hasReadEveryLane = lanes.every((lane) => roomForLost.has(lane));
  if (!hasReadEveryLane) return;
  for (const campaign of campaigns) {
    if (canStopWatching(campaign)) await step('campaign', ledger.due.dropChore(campaign.entry));
  }
}

async function watchedCampaigns(due: DueView): Promise<WatchedCampaign[]> {
  const [paused, released] = await together([due.chores('paused'), due.chores('released')]);
  return [
    ...paused.map((entry) => ({ entry, isPaused: true, hasWaiting: false })),
    ...released.map((entry) => ({ entry, isPaused: false, hasWaiting: false })),
  ];
}

const canStopWatching = ({ entry, isPaused, hasWaiting }: WatchedCampaign): boolean =>
  !isPaused && !hasWaiting && entry.wakeAt + WATCHED_AFTER_RELEASE < Date.now();

/** Gives what `wakeDue` gave for each lane. A lane whose step failed is left out. */
async function wakeLanes(
  run: Run,
  lanes: Lane[],
  campaigns: WatchedCampaign[],
): Promise<Map<Lane, number>> {
  const roomForLost = new Map<Lane, number>();
  const wakeLane = async (lane: Lane, stopAt: number): Promise<void> => {
    roomForLost.set(lane, await wakeDue({ ...run, stopAt }, lane, campaigns));
  };
  for (const [index, lane] of lanes.entries()) {
    // Each has a share of the time, so that a backlog in one lane cannot starve the lanes after it.
    const lanesLeft = lanes.length - index;
    const stopAt = Date.now() + (run.stopAt - Date.now()) / lanesLeft;
    await run.step(lane, wakeLane(lane, stopAt));
  }
  return roomForLost;
}

/** Gives the room that the lane has left for notifications whose hint seems to be lost. */
async function wakeDue(run: Run, lane: Lane, campaigns: WatchedCampaign[]): Promise<number> {
  const { due } = run;
  const now = Date.now();
  const { room, isNearlyEmpty } = await measureRoom(run, lane);

  const parked = room > 0 ? await due.overdue(lane, 'parked', now, room) : [];
  for (const campaign of campaigns) {
    // While a campaign is paused, only what has expired is woken.
    const dueBy = campaign.isPaused ? now : Number.MAX_SAFE_INTEGER;
    // One entry is read even with no room, to learn whether any is left.
    const limit = Math.max(1, room - parked.length);
    const waiting = await due.waitingFor(lane, campaign.entry, dueBy, limit);
    if (waiting.length > 0) campaign.hasWaiting = true;
    parked.push(...waiting);
  }
  // Other channels do not wait for room at SES.
  const unpaced = await due.overdue(lane, 'unpaced', now, UNPACED);

  const entries = [...unpaced, ...parked];
  if (entries.length > 0) log.info('Waking', { lane, due: entries.length });
  await wake(run, lane, entries);

  // Behind a backlog, a hint that is merely waiting cannot be told from one that was lost.
  return isNearlyEmpty ? room - parked.length : 0;
}

async function rescue(run: Run, lane: Lane, room: number): Promise<void> {
  const lost = room > 0 ? await run.due.overdue(lane, 'queued', Date.now(), room) : [];
  if (lost.length > 0) log.info('Waking', { lane, presumed_lost: lost.length });
  await wake(run, lane, lost);
}

/**
 * A row is marked as queued before its hint is sent. If the send then fails, the hint is presumed
 * lost two minutes later.
 */
async function wake(run: Run, lane: Lane, entries: DueEntry[]): Promise<void> {
  const { ledger, queues, stopAt } = run;
  // A row whose mark fails gets its hint all the same, since a spare hint does no harm.
  const mark = (entry: DueEntry): Promise<Hinted | undefined> =>
    ledger.due.markQueued(lane, entry, Date.now()).catch(() => ({ id: entry.id }));

  for (const batch of chunks(entries, WOKEN_AT_ONCE)) {
    const rows = await together(batch.map(mark));
    // With no row, the index's entry was stale.
    const hints = rows.flatMap((row) => (row ? laneMessage(lane, row) : []));
    await queues[lane].sendAll(hints);
    if (Date.now() > stopAt) return;
  }
}
