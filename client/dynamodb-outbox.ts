import { OUTBOX_ATTRIBUTE } from '../core/events/outbox.ts';
import type { PostroomEvent } from './event.ts';
import { entryOf } from './outbox-entry.ts';

export interface DynamoDbOutboxOptions {
  /** The name of a table that was given to `addOutbox`. */
  table: string;
  /**
   * The table's TTL attribute. With it, outbox items are deleted after 14 days.
   * @default none, so they stay
   */
  ttlAttribute?: string;
}

type Key = Record<string, string | number | Uint8Array>;

/** One of the `TransactItems` of the document client's `TransactWriteCommand`. */
export interface OutboxPut {
  Put: {
    TableName: string;
    Item: Key;
    ConditionExpression: string;
    ExpressionAttributeNames: Record<string, string>;
  };
}

/** Long past the stream's 24 hours, since the items are what a replay reads. */
const KEPT_SECONDS = 14 * 86_400;

const isPlainValue = (value: unknown): boolean =>
  typeof value === 'string' || typeof value === 'number' || ArrayBuffer.isView(value);

/** Makes the items that carry events out of the app's own transactions. */
export class DynamoDbOutbox<Event extends PostroomEvent = PostroomEvent> {
  readonly #table: string;
  readonly #ttlAttribute?: string;

  constructor({ table, ttlAttribute }: DynamoDbOutboxOptions) {
    if (!table) {
      throw new Error(
        "A DynamoDbOutbox needs its table's name. Is an environment variable not set?",
      );
    }
    this.#table = table;
    this.#ttlAttribute = ttlAttribute;
  }

  /** `key` is the new item's whole primary key. Throws an `EmitError` if the event is refused. */
  put(key: Key, event: Event): OutboxPut {
    const names = Object.keys(key);
    const hasOneOrTwo = names.length === 1 || names.length === 2;
    if (!hasOneOrTwo || !Object.values(key).every(isPlainValue)) {
      throw new Error(
        "An outbox item's key is one or two plain values, " +
          "such as { pk: 'order#1', sk: 'outbox#paid' }",
      );
    }
    const expiry = this.#ttlAttribute && {
      [this.#ttlAttribute]: Math.floor(Date.now() / 1000) + KEPT_SECONDS,
    };
    return {
      Put: {
        TableName: this.#table,
        Item: { ...expiry, ...key, [OUTBOX_ATTRIBUTE]: entryOf(event) },
        // It may replace an outbox item, whose event is already in the stream, but never one of
        // the app's own items.
        ConditionExpression: 'attribute_not_exists(#key) OR attribute_exists(#event)',
        ExpressionAttributeNames: { '#key': names[0] as string, '#event': OUTBOX_ATTRIBUTE },
      },
    };
  }
}
