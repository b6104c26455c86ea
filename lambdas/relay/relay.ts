import type { DynamoDBBatchResponse, DynamoDBRecord } from 'aws-lambda';
import { CLASSES, type Class } from '../contract/classes.ts';
import type { LaneMessage } from '../contract/notification.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { together } from '../runtime/async.ts';
import type { Queue } from '../runtime/queue.ts';
import { countChanges } from './campaigns.ts';
import { type Change, readChange } from './change.ts';
import { type Outcomes, publishOutcomes } from './outcomes.ts';

export interface RelayNeeds {
  lanes: Record<Class, Queue>;
  ledger: Ledger;
  outcomes: Outcomes;
}

/** Each of the three jobs can be repeated, so a record that fails at one is simply taken again. */
export async function relay({ lanes, ledger, outcomes }: RelayNeeds, records: DynamoDBRecord[]): Promise<DynamoDBBatchResponse> {
  const changes = records.flatMap(readChange);
  const failed = await together([
    ...CLASSES.map((klass) =>
      hint(
        lanes[klass],
        changes.filter((change) => needsLane(change, klass)),
      ),
    ),
    publishOutcomes(outcomes, changes),
    countChanges(ledger, changes),
  ]);
  return { batchItemFailures: [...new Set(failed.flat())].map(({ sequence }) => ({ itemIdentifier: sequence })) };
}

/** It has become ready, or is new and has only a short wait. */
function needsLane(change: Change, klass: Class): boolean {
  if (change.kind !== 'notification' || change.row.class !== klass) return false;
  const { row, old } = change;
  return row.status === 'ready' ? old?.status !== 'ready' : !old && row.status === 'deferred' && !row.parked;
}

async function hint(lane: Queue, changes: Change[]): Promise<Change[]> {
  const messages = new Map(changes.map((change): [LaneMessage, Change] => [{ v: 1, id: change.row.pk }, change]));
  return (await lane.trySendAll([...messages.keys()])).flatMap((message) => messages.get(message) ?? []);
}
