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
import type { Ledger } from '../ledger/ledger.ts';
import { type Change, readChange } from '../ledger/ledger.ts';
import { type Audience, publishOutcomes } from '../outcomes/publish.ts';
import type { Queue } from '../queues/queue.ts';

interface RelayNeeds {
  lanes: Record<Lane, Queue>;
  ledger: Ledger;
  audience: Audience;
  /** The statuses that make an outcome. */
  statuses: Status[];
}

/** Each of its jobs can be repeated, so a record that fails at one is simply taken again. */
export async function relay(
  needs: RelayNeeds,
  records: DynamoDBRecord[],
): Promise<DynamoDBBatchResponse> {
  const changes = records.flatMap(readChange);
  const failed = await together([
    ...LANES.map((lane) => hint(needs.lanes[lane], lane, changes)),
    announce(needs, changes),
    needs.ledger.campaignCounts.countChanges(changes),
  ]);
  return {
    batchItemFailures: [...new Set(failed.flat())].map(({ sequence }) => ({
      itemIdentifier: sequence,
    })),
  };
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

async function announce(
  { ledger, audience, statuses }: RelayNeeds,
  changes: Change[],
): Promise<Change[]> {
  const causes = new Map(changes.map((change) => [outcomeOf(change, statuses), change]));
  const outcomes = [...causes.keys()].filter((outcome) => outcome !== undefined);
  return (await publishOutcomes(ledger, audience, outcomes)).flatMap(
    (outcome) => causes.get(outcome) ?? [],
  );
}

/** It has become ready on this lane, or is new and has only a short wait. */
function needsHint({ row, old }: Change & { kind: 'notification' }): boolean {
  if (row.status === 'ready') return old?.status !== 'ready' || laneOf(old) !== laneOf(row);
  return !old && row.status === 'deferred' && !row.parked;
}

async function hint(queue: Queue, lane: Lane, changes: Change[]): Promise<Change[]> {
  const wanted = changes
    .filter((change) => change.kind === 'notification')
    .filter((change) => laneOf(change.row) === lane && needsHint(change));
  const messages = new Map(
    wanted.map((change) => [laneMessage(lane, change.row.id, change.row.device), change]),
  );
  return (await queue.trySendAll([...messages.keys()])).flatMap(
    (message) => messages.get(message) ?? [],
  );
}
