import type { DynamoDBBatchResponse, DynamoDBRecord } from 'aws-lambda';
import { fault } from '../../base/fault.ts';
import { isObject } from '../../base/problem.ts';
import { iso, SECOND } from '../../base/time.ts';
import { type CompiledCatalog, trackOf } from '../../core/catalog/compiled.ts';
import { type Envelope, eventIdOf } from '../../core/events/event.ts';
import { MAX_EVENT_TYPE_LENGTH } from '../../core/events/limits.ts';
import { BLIND_VIEWS, OUTBOX_ATTRIBUTE } from '../../core/events/outbox.ts';
import type { Track } from '../../core/notification/classes.ts';
import type { Queue } from '../queues/queue.ts';
import { logFault } from '../runtime/log.ts';

interface OutboxNeeds {
  catalog: CompiledCatalog;
  queues: Record<Track, Queue>;
}

type Content = Omit<Envelope, 'time'>;

/** More than an item holds, though `1e20` grows when it is written again. Escaping can double it, and SQS takes 1 MiB. */
const MOST_BYTES = 450 * 1024;

/** No catalog has this event, so intake rejects it. */
const malformed = (cause: string, event_id?: string): Content => ({
  'detail-type': 'postroom.malformed_outbox_item',
  detail: { event_id, data: { cause: `${OUTBOX_ATTRIBUTE} ${cause}` } },
});

/** Always gives something that SQS will take, since a record that keeps failing holds up its shard. */
function contentOf(text: string | undefined): Content {
  if (text === undefined) return malformed('must be a string that holds JSON');
  try {
    const event: unknown = JSON.parse(text);
    if (!isObject(event)) return malformed('must hold a JSON object');
    const { event_type: type, ...detail } = event;
    if (typeof type !== 'string' || type === '' || type.length > MAX_EVENT_TYPE_LENGTH)
      return malformed(
        `needs an event_type of 1 to ${MAX_EVENT_TYPE_LENGTH} characters`,
        eventIdOf(event),
      );
    if (Buffer.byteLength(JSON.stringify(detail)) > MOST_BYTES)
      return malformed('is too large', eventIdOf(event));
    return { 'detail-type': type, detail };
  } catch {
    return malformed('is not JSON, or is nested too deeply');
  }
}

/** Intake drops repeats, so the records after one that fails are simply taken again. */
export async function forward(
  { catalog, queues }: OutboxNeeds,
  records: DynamoDBRecord[],
): Promise<DynamoDBBatchResponse> {
  if (records.some(({ dynamodb }) => BLIND_VIEWS.includes(`${dynamodb?.StreamViewType}`)))
    throw fault('StreamHasNoNewImages');
  const failed = await Promise.all(
    records.map(async ({ eventID, eventSourceARN, dynamodb = {} }) => {
      const {
        NewImage,
        Keys,
        SequenceNumber = '',
        ApproximateCreationDateTime: writtenAt,
      } = dynamodb;
      const content = contentOf(NewImage?.[OUTBOX_ATTRIBUTE]?.S);
      const envelope: Envelope = {
        ...content,
        time: iso(writtenAt ? writtenAt * SECOND : Date.now()),
      };
      try {
        // `outbox` leads from a message in the rejected queue back to its item.
        const origin = { id: eventID, outbox: { stream: eventSourceARN, key: Keys } };
        await queues[trackOf(catalog, content['detail-type'])].send({ ...envelope, ...origin });
        return [];
      } catch (error) {
        logFault('An outbox item could not be queued and will come back', error, {
          sequence_number: SequenceNumber,
        });
        return [{ itemIdentifier: SequenceNumber }];
      }
    }),
  );
  return { batchItemFailures: failed.flat() };
}
