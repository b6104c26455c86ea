import type { Table } from '../aws/dynamodb-table.ts';
import { matchesPattern } from '../aws/pattern.ts';
import type { Queue } from '../aws/sqs.ts';
import { type Json, REGION } from '../template.ts';
import type { World } from '../world.ts';
import { failedItems } from './failures.ts';
import type { LambdaFunction } from './functions.ts';

/** Lambda's event source mapping for a table's stream, with one shard: a batch that fails holds up all behind it. */
export function pollStream(
  { clock, weather, journal }: World,
  mapping: Json,
  table: Table,
  target: LambdaFunction,
  onFailure?: Queue,
): void {
  target.needs(
    [
      'dynamodb:DescribeStream',
      'dynamodb:GetRecords',
      'dynamodb:GetShardIterator',
      'dynamodb:ListStreams',
    ],
    mapping.EventSourceArn,
  );
  if (onFailure) target.needs(['sqs:SendMessage'], onFailure.resource.arn);
  const filters: Json[] = (mapping.FilterCriteria?.Filters ?? []).map(({ Pattern }: Json) =>
    JSON.parse(Pattern),
  );
  if (filters.length > 5)
    throw new Error(
      `The stream source of ${target.resource.id} has more than Lambda's five filters`,
    );
  const unread = journal.shelf<Json>(`stream/${target.resource.id}`);
  let sequence = Number([...unread.keys()].at(-1) ?? 0);
  let retries = 0;
  let busy = false;

  function append(record: Json): void {
    const SequenceNumber = `${++sequence}`.padStart(21, '0');
    const dynamodb = {
      ...record.dynamodb,
      SequenceNumber,
      ApproximateCreationDateTime: Math.floor(clock.now / 1000),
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

  async function work(): Promise<void> {
    const ids = unread
      .keys()
      .take(mapping.BatchSize ?? 100)
      .toArray();
    // Lambda measures the last record of the batch.
    target.report(
      'IteratorAge',
      clock.now - unread.get(ids.at(-1) ?? '').dynamodb.ApproximateCreationDateTime * 1000,
    );
    const failed = failedItems(
      mapping,
      await target.invoke(JSON.stringify({ Records: ids.map((id) => unread.get(id)) })),
      ids,
    );
    const checkpoint = ids.findIndex((id) => failed.includes(id));
    retries = checkpoint < 0 ? 0 : retries + 1;
    const age =
      checkpoint < 0
        ? 0
        : clock.now / 1000 - unread.get(ids[checkpoint] ?? '').dynamodb.ApproximateCreationDateTime;
    const tooOld = age > (mapping.MaximumRecordAgeInSeconds ?? Number.POSITIVE_INFINITY);
    if (tooOld || retries > (mapping.MaximumRetryAttempts ?? Number.POSITIVE_INFINITY)) {
      onFailure?.send(
        JSON.stringify({
          DDBStreamBatchInfo: {
            startSequenceNumber: ids[checkpoint],
            endSequenceNumber: ids.at(-1),
          },
        }),
      );
      retries = 0;
    }
    for (const id of retries > 0 ? ids.slice(0, checkpoint) : ids) unread.delete(id);
    busy = false;
    poll();
  }

  function poll(): void {
    if (busy || unread.size === 0) return;
    busy = true;
    clock.after(
      retries > 0 ? 100 * 2 ** Math.min(retries, 9) : weather.latency('stream'),
      () => void work(),
    );
  }

  table.onChange = (record): void => {
    if (filters.length > 0 && !filters.some((filter) => matchesPattern(filter, record))) return;
    for (const delay of weather.streamCopies()) {
      if (delay > 0) clock.after(delay, () => append(record));
      else append(record);
    }
  };
  poll();
}
