import { SECOND } from '../../base/time.ts';
import type { Table } from '../aws/dynamodb-table.ts';
import { matchesPattern } from '../aws/pattern.ts';
import type { Queue } from '../aws/sqs-queue.ts';
import { type Json, REGION } from '../template.ts';
import type { World } from '../world.ts';
import { failedItems } from './failures.ts';
import type { LambdaFunction } from './functions.ts';

const READ_ACTIONS = [
  'dynamodb:DescribeStream',
  'dynamodb:GetRecords',
  'dynamodb:GetShardIterator',
  'dynamodb:ListStreams',
];

function filtersOf(mapping: Json, target: LambdaFunction): Json[] {
  const written: Json[] = mapping.FilterCriteria?.Filters ?? [];
  const filters = written.map(({ Pattern }) => JSON.parse(Pattern));
  if (filters.length > 5) {
    throw new Error(
      `The stream source of ${target.resource.id} has more than Lambda's five filters`,
    );
  }
  return filters;
}

/** Doubles with each failure, up to 51 seconds. */
const backoff = (retries: number): number => 100 * 2 ** Math.min(retries, 9);

/**
 * Lambda's event source mapping for a table's stream, with one shard: a batch that fails holds up
 * all behind it.
 */
export function pollStream(
  { clock, weather, journal }: World,
  mapping: Json,
  table: Table,
  target: LambdaFunction,
  onFailure?: Queue,
): void {
  target.requireGrants(READ_ACTIONS, mapping.EventSourceArn);
  if (onFailure) target.requireGrants(['sqs:SendMessage'], onFailure.resource.arn);
  const filters = filtersOf(mapping, target);
  const batchSize: number = mapping.BatchSize ?? 100;
  const mostSecondsOld: number = mapping.MaximumRecordAgeInSeconds ?? Number.POSITIVE_INFINITY;
  const mostRetries: number = mapping.MaximumRetryAttempts ?? Number.POSITIVE_INFINITY;
  const unread = journal.shelf<Json>(`stream/${target.resource.id}`);
  let sequence = Number([...unread.keys()].at(-1) ?? 0);
  let retries = 0;
  let busy = false;

  function append(record: Json): void {
    sequence++;
    const SequenceNumber = `${sequence}`.padStart(21, '0');
    const dynamodb = {
      ...record.dynamodb,
      SequenceNumber,
      ApproximateCreationDateTime: Math.floor(clock.now / SECOND),
    };
    unread.set(SequenceNumber, {
      ...record,
      dynamodb,
      eventID: SequenceNumber,
      eventSource: 'aws:dynamodb',
      eventSourceARN: mapping.EventSourceArn,
      awsRegion: REGION,
    });
    poll();
  }

  /** In seconds since 1970. */
  const createdAt = (id = ''): number => unread.get(id).dynamodb.ApproximateCreationDateTime;

  async function work(): Promise<void> {
    const ids = unread.keys().take(batchSize).toArray();
    // Lambda measures the last record of the batch.
    target.report('IteratorAge', clock.now - createdAt(ids.at(-1)) * SECOND);
    const result = await target.invoke(
      JSON.stringify({ Records: ids.map((id) => unread.get(id)) }),
    );
    const failed = failedItems(mapping, result, ids);

    const firstFailure = ids.findIndex((id) => failed.includes(id));
    const hasFailed = firstFailure >= 0;
    retries = hasFailed ? retries + 1 : 0;
    const secondsOld = hasFailed ? clock.now / SECOND - createdAt(ids[firstFailure]) : 0;
    const givesUp = secondsOld > mostSecondsOld || retries > mostRetries;
    if (givesUp) {
      const range = { startSequenceNumber: ids[firstFailure], endSequenceNumber: ids.at(-1) };
      onFailure?.send(JSON.stringify({ DDBStreamBatchInfo: range }));
      retries = 0;
    }
    const finished = retries > 0 ? ids.slice(0, firstFailure) : ids;
    for (const id of finished) unread.delete(id);
    busy = false;
    poll();
  }

  function poll(): void {
    if (busy || unread.size === 0) return;
    busy = true;
    const delay = retries > 0 ? backoff(retries) : weather.latency('stream');
    clock.after(delay, () => void work());
  }

  table.onChange = (record): void => {
    const isWanted = filters.length === 0 || filters.some((one) => matchesPattern(one, record));
    if (!isWanted) return;
    for (const delay of weather.streamCopies()) {
      if (delay > 0) clock.after(delay, () => append(record));
      else append(record);
    }
  };
  poll();
}
