// Acts on the ledger's stream: sends hints for notifications and fan-outs, publishes outcomes, and
// keeps the counts of campaigns.

import type { DynamoDBBatchResponse, DynamoDBRecord } from 'aws-lambda';
import { together } from '../../base/async.ts';
import type { FanOutMessage } from '../../core/events/fan-out.ts';
import { fanOutMessage, listInHand } from '../../core/events/fan-out.ts';
import type { LaneMessage } from '../../core/notification/lanes.ts';
import { LANES, type Lane, laneMessage, laneOf } from '../../core/notification/lanes.ts';
import type { Status } from '../../core/notification/model.ts';
import {
  campaignOutcome,
  notificationOutcome,
  type Outcome,
  unsubscribeOutcome,
} from '../../core/notification/outcomes.ts';
import { type Change, handleOfFanOut, type Ledger, readChange } from '../ledger/ledger.ts';
import { type Audience, publishOutcomes } from '../outcomes/publish.ts';
import type { Queue } from '../queues/queue.ts';

interface RelayNeeds {
  lanes: Record<Lane, Queue>;
  /** The standard track's, which takes the hints of fan-outs. */
  events: Queue;
  ledger: Ledger;
  audience: Audience;
  /** The statuses that make an outcome. */
  statuses: Status[];
}

type NotificationChange = Change & { kind: 'notification' };

/**
 * Each job gives the changes for which it failed. Each can be repeated, so those records are simply
 * taken again.
 */
export async function relay(
  needs: RelayNeeds,
  records: DynamoDBRecord[],
): Promise<DynamoDBBatchResponse> {
  const changes = records.flatMap(readChange);
  const failedByJob = await together([
    ...LANES.map((lane) => sendHints(needs.lanes[lane], changes, (one) => laneHint(lane, one))),
    sendHints(needs.events, changes, fanOutHint),
    publishOutcomesOf(needs, changes),
    needs.ledger.campaignCounts.countChanges(changes),
  ]);
  const failed = [...new Set(failedByJob.flat())];
  return { batchItemFailures: failed.map(({ sequence }) => ({ itemIdentifier: sequence })) };
}

async function sendHints(
  queue: Queue,
  changes: Change[],
  hintFor: (change: Change) => object | undefined,
): Promise<Change[]> {
  const changeByHint = new Map<object, Change>();
  for (const change of changes) {
    const hint = hintFor(change);
    if (hint) changeByHint.set(hint, change);
  }
  const unsent = await queue.trySendAll([...changeByHint.keys()]);
  return unsent.flatMap((hint) => changeByHint.get(hint) ?? []);
}

function laneHint(lane: Lane, change: Change): LaneMessage | undefined {
  if (change.kind !== 'notification' || laneOf(change.row) !== lane) return undefined;
  return needsHint(change) ? laneMessage(lane, change.row) : undefined;
}

/** A change that keeps the `rev` is sweep's, which sends a hint of its own. */
function fanOutHint(change: Change): FanOutMessage | undefined {
  if (change.kind !== 'fanOut' || change.row.rev === change.old?.rev) return undefined;
  const { row } = change;
  return listInHand(row) && fanOutMessage(handleOfFanOut(row), row);
}

function needsHint({ row, old }: NotificationChange): boolean {
  if (row.status === 'ready') {
    const wasReadyOnThisLane = old?.status === 'ready' && laneOf(old) === laneOf(row);
    return !wasReadyOnThisLane;
  }
  const hasShortWait = row.status === 'deferred' && !row.parked;
  const isNew = !old;
  return isNew && hasShortWait;
}

async function publishOutcomesOf(
  { ledger, audience, statuses }: RelayNeeds,
  changes: Change[],
): Promise<Change[]> {
  const changeByOutcome = new Map<Outcome, Change>();
  for (const change of changes) {
    const outcome = outcomeOf(change, statuses);
    if (outcome) changeByOutcome.set(outcome, change);
  }
  const unpublished = await publishOutcomes(ledger, audience, [...changeByOutcome.keys()]);
  return unpublished.flatMap((outcome) => changeByOutcome.get(outcome) ?? []);
}

function outcomeOf(change: Change, statuses: Status[]): Outcome | undefined {
  switch (change.kind) {
    case 'notification':
      return notificationOutcome(change.old, change.row, statuses);
    case 'preferences':
      return unsubscribeOutcome(change.row);
    case 'campaign':
      return campaignOutcome(change.old, change.row);
    case 'fanOut':
      return undefined;
  }
}
