// Reads the stream of an app's own table, and puts each outbox item on an events queue.

import type { DynamoDBBatchItemFailure, DynamoDBBatchResponse, DynamoDBRecord } from 'aws-lambda';
import { fault } from '../../base/fault.ts';
import { isObject } from '../../base/problem.ts';
import { iso, SECOND } from '../../base/time.ts';
import { type CompiledCatalog, trackOf } from '../../core/catalog/compiled.ts';
import type { EventIdentity } from '../../core/events/event.ts';
import { type Envelope, identityOf } from '../../core/events/event.ts';
import { MAX_EVENT_TYPE_LENGTH } from '../../core/events/limits.ts';
import { OUTBOX_ATTRIBUTE, VIEWS_WITHOUT_NEW_IMAGE } from '../../core/events/outbox.ts';
import type { Track } from '../../core/notification/classes.ts';
import type { Queue } from '../queues/queue.ts';
import { logFault } from '../runtime/log.ts';

interface OutboxNeeds {
  catalog: CompiledCatalog;
  queues: Record<Track, Queue>;
}

type UntimedEnvelope = Omit<Envelope, 'time'>;

/**
 * More than a DynamoDB item holds, but an event can grow when it is serialised again, as the number
 * `1e20` does. Escaping can then double it, and SQS takes 1 MiB.
 */
const MOST_BYTES = 450 * 1024;

/** Intake drops repeats, so the records after one that fails are simply taken again. */
export async function forward(
  needs: OutboxNeeds,
  records: DynamoDBRecord[],
): Promise<DynamoDBBatchResponse> {
  if (records.some(lacksNewImages)) throw fault('StreamHasNoNewImages');
  const failed = await Promise.all(records.map((record) => forwardRecord(needs, record)));
  return { batchItemFailures: failed.filter((failure) => failure !== undefined) };
}

const lacksNewImages = ({ dynamodb }: DynamoDBRecord): boolean =>
  VIEWS_WITHOUT_NEW_IMAGE.includes(`${dynamodb?.StreamViewType}`);

async function forwardRecord(
  { catalog, queues }: OutboxNeeds,
  { eventID, eventSourceARN, dynamodb = {} }: DynamoDBRecord,
): Promise<DynamoDBBatchItemFailure | undefined> {
  const { NewImage, Keys, SequenceNumber = '', ApproximateCreationDateTime: writtenAt } = dynamodb;
  const envelope: Envelope = {
    ...readItem(NewImage?.[OUTBOX_ATTRIBUTE]?.S),
    time: iso(writtenAt ? writtenAt * SECOND : Date.now()),
  };
  // `outbox` leads from a message in the rejected queue back to its item.
  const origin = { id: eventID, outbox: { stream: eventSourceARN, key: Keys } };
  try {
    const track = trackOf(catalog, envelope['detail-type']);
    await queues[track].send({ ...envelope, ...origin });
    return undefined;
  } catch (error) {
    logFault('An outbox item could not be queued and will come back', error, {
      sequence_number: SequenceNumber,
    });
    return { itemIdentifier: SequenceNumber };
  }
}

/** Always gives something that SQS will take: a record that keeps failing holds up its shard. */
function readItem(text: string | undefined): UntimedEnvelope {
  if (text === undefined) return malformed('must be a string that holds JSON');
  try {
    const event: unknown = JSON.parse(text);
    if (!isObject(event)) return malformed('must hold a JSON object');
    const { event_type: type, ...detail } = event;
    if (typeof type !== 'string' || type === '' || type.length > MAX_EVENT_TYPE_LENGTH) {
      const cause = `needs an event_type of 1 to ${MAX_EVENT_TYPE_LENGTH} characters`;
      return malformed(cause, identityOf(event));
    }
    const isTooLarge = Buffer.byteLength(JSON.stringify(detail)) > MOST_BYTES;
    if (isTooLarge) return malformed('is too large', identityOf(event));
    return { 'detail-type': type, detail };
  } catch {
    return malformed('is not JSON, or is nested too deeply');
  }
}

/** Stands in for an item that cannot be read. No catalog has this event, so intake rejects it. */
const malformed = (
  cause: string,
  { eventId, tenant }: Partial<EventIdentity> = {},
): UntimedEnvelope => ({
  'detail-type': 'postroom.malformed_outbox_item',
  detail: { event_id: eventId, tenant, data: { cause: `${OUTBOX_ATTRIBUTE} ${cause}` } },
});
