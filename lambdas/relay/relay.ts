// Acts on the ledger's stream: sends hints to the lanes, publishes outcomes, and keeps the counts
// of campaigns.

import type { DynamoDBBatchResponse, DynamoDBRecord } from 'aws-lambda';
import { together } from '../../base/async.ts';
import { LANES, type Lane, laneMessage, laneOf } from '../../core/notification/lanes.ts';
import type { Status } from '../../core/notification/model.ts';
import {
  campaignOutcome,
  notificationOutcome,
  type Outcome,
  unsubscribeOutcome,
} from '../../core/notification/outcomes.ts';
import { type Change, type Ledger, readChange } from '../ledger/ledger.ts';
import { type Audience, publishOutcomes } from '../outcomes/publish.ts';
import type { Queue } from '../queues/queue.ts';

interface RelayNeeds {
  lanes: Record<Lane, Queue>;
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
    ...LANES.map((lane) => sendHints(needs.lanes[lane], lane, changes)),
    publishOutcomesOf(needs, changes),
    needs.ledger.campaignCounts.countChanges(changes),
  ]);
  const failed = [...new Set(failedByJob.flat())];
  return { batchItemFailures: failed.map(({ sequence }) => ({ itemIdentifier: sequence })) };
}

async function sendHints(queue: Queue, lane: Lane, changes: Change[]): Promise<Change[]> {
  const toHint = changes
    .filter((change) => change.kind === 'notification')
    .filter((change) => laneOf(change.row) === lane && needsHint(change));
  const changeByHint = new Map(
    toHint.map((change) => [laneMessage(lane, change.row.id, change.row.device), change]),
  );
  const unsent = await queue.trySendAll([...changeByHint.keys()]);
  return unsent.flatMap((hint) => changeByHint.get(hint) ?? []);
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
  }
}
