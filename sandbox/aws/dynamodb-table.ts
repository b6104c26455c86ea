import type { Shelf } from '../journal.ts';
import type { Json, Resource } from '../template.ts';
import type { World } from '../world.ts';
import { type Item, itemSize, MAX_ITEM_BYTES, meetsCondition, passesFilter } from './dynalite.ts';
import { Invalid } from './protocol.ts';

const DAY = 86_400_000;
/** DynamoDB deletes an expired item "within a few days". Until then it can be read. */
const TTL_LAG = 2 * DAY;
const PAGE_BYTES = 1024 * 1024;
const KEY_BYTES = { HASH: 2048, RANGE: 1024 };

const scalar = (value: Json): string | number => value.S ?? Number(value.N);
const order = (a: string | number, b: string | number): number => (a < b ? -1 : a > b ? 1 : 0);
const pick = (item: Item, names: string[]): Item =>
  Object.fromEntries(names.map((name) => [name, item[name]]));

/** Equal but for the order of attributes. */
function same(a: Json, b: Json): boolean {
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return a === b;
  const names = Object.keys(a);
  return names.length === Object.keys(b).length && names.every((name) => same(a[name], b[name]));
}

/** The table itself, or one of its indexes: items in key order, by partition. */
class Index {
  readonly keys: string[];
  readonly #partitions = new Map<string | number, Item[]>();
  readonly #project: (item: Item) => Item;
  readonly #hash: string;
  readonly #range?: string;
  /** For scans, until the next write. */
  #inOrder?: Item[];

  constructor({ KeySchema, Projection }: Json, tableKeys: string[]) {
    [this.#hash, this.#range] = KeySchema.map((key: Json) => key.AttributeName);
    this.keys = [
      ...new Set<string>([...KeySchema.map((key: Json) => key.AttributeName), ...tableKeys]),
    ];
    const projected = [...this.keys, ...(Projection?.NonKeyAttributes ?? [])];
    this.#project =
      !Projection || Projection.ProjectionType === 'ALL'
        ? (item): Item => item
        : (item): Item => pick(item, projected);
  }

  #compare = (a: Item, b: Item): number =>
    this.keys.reduce((result, key) => result || order(scalar(a[key]), scalar(b[key])), 0);

  /** The position of the first item that is not before `item`. */
  #seek(items: Item[], item: Item): number {
    let [low, high] = [0, items.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#compare(items[middle] as Item, item) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  replace(old: Item | undefined, next: Item | undefined): void {
    this.#inOrder = undefined;
    for (const [item, adding] of [
      [old, false],
      [next, true],
    ] as const) {
      if (!item || this.keys.some((key) => !item[key])) continue;
      const hash = scalar(item[this.#hash]);
      const items = this.#partitions.get(hash) ?? [];
      if (adding) items.splice(this.#seek(items, item), 0, item);
      else items.splice(this.#seek(items, item), 1);
      if (items.length > 0) this.#partitions.set(hash, items);
      else this.#partitions.delete(hash);
    }
  }

  query(request: Json): Json {
    const {
      [this.#hash]: partition,
      [this.#range ?? '']: range,
      ...others
    } = request.KeyConditions;
    if (partition?.ComparisonOperator !== 'EQ' || Object.keys(others).length > 0)
      throw new Invalid('ValidationException', 'Query condition missed key schema element');
    const filtered = [this.#hash, this.#range].find(
      (name) => name && request._filter?.pathHeads[name],
    );
    if (filtered)
      throw new Invalid(
        'ValidationException',
        `Filter Expression can only contain non-primary key attributes: ${filtered}`,
      );
    const items = (this.#partitions.get(scalar(partition.AttributeValueList[0])) ?? []).filter(
      (item) => !range || meetsCondition(item[this.#range ?? ''], range),
    );
    return this.#page(
      request.ScanIndexForward === false ? items.reverse() : items,
      request,
      request.ScanIndexForward === false ? -1 : 1,
    );
  }

  scan(request: Json): Json {
    this.#inOrder ??= [...this.#partitions]
      .sort(([a], [b]) => order(a, b))
      .flatMap(([, items]) => items);
    return this.#page(this.#inOrder, request, 1);
  }

  #page(items: Iterable<Item>, request: Json, direction: number): Json {
    const start = request.ExclusiveStartKey;
    if (
      start &&
      (Object.keys(start).length !== this.keys.length || this.keys.some((key) => !start[key]))
    ) {
      throw new Invalid('ValidationException', 'The provided starting key is invalid');
    }
    const read: Item[] = [];
    let bytes = 0;
    let LastEvaluatedKey: Item | undefined;
    for (const item of items) {
      if (start && this.#compare(item, start) * direction <= 0) continue;
      const shown = this.#project(item);
      read.push(shown);
      bytes += itemSize(shown);
      // DynamoDB gives a key whenever it stops early, even if nothing follows.
      if (read.length === request.Limit || bytes >= PAGE_BYTES) {
        LastEvaluatedKey = pick(item, this.keys);
        break;
      }
    }
    const Items = read.filter((item) => passesFilter(item, request));
    return { Items, Count: Items.length, ScannedCount: read.length, LastEvaluatedKey };
  }
}

export class Table {
  readonly resource: Resource;
  readonly items: Shelf<Item>;
  onChange?: (record: Json) => void;
  readonly #world: World;
  readonly #primary: Index;
  readonly #indexes = new Map<string, Index>();
  readonly #keyLimits: [name: string, bytes: number][];
  /** Each item as the secondary indexes know it, which may be behind. */
  readonly #indexed = new Map<string, Item>();

  constructor(world: World, resource: Resource) {
    this.#world = world;
    this.resource = resource;
    this.items = world.journal.shelf(`table/${resource.id}`);
    this.#primary = new Index(resource.props, []);
    this.#keyLimits = [resource.props, ...(resource.props.GlobalSecondaryIndexes ?? [])]
      .flatMap(({ KeySchema }) => KeySchema)
      .map(({ AttributeName, KeyType }) => [AttributeName, KEY_BYTES[KeyType as 'HASH' | 'RANGE']]);
    for (const index of resource.props.GlobalSecondaryIndexes ?? [])
      this.#indexes.set(index.IndexName, new Index(index, this.#primary.keys));
    for (const [id, item] of this.items) {
      this.#primary.replace(undefined, item);
      this.#reindex(id);
    }
    if (resource.props.TimeToLiveSpecification?.Enabled)
      this.#reap(resource.props.TimeToLiveSpecification.AttributeName);
  }

  idOf(item: Item): string {
    return JSON.stringify(this.#primary.keys.map((key) => item[key]?.S ?? item[key]?.N));
  }

  get(key: Item): Item | undefined {
    return this.items.get(this.idOf(key));
  }

  index(request: Json): Index {
    const index = request.IndexName ? this.#indexes.get(request.IndexName) : this.#primary;
    if (!index)
      throw new Invalid(
        'ValidationException',
        `The table does not have the specified index: ${request.IndexName}`,
      );
    if (request.IndexName && request.ConsistentRead)
      throw new Invalid(
        'ValidationException',
        'Consistent reads are not supported on global secondary indexes',
      );
    if (request._projection || request.Select)
      throw new Invalid(
        'ValidationException',
        'The sandbox does not project the results of a query or scan',
      );
    for (const { AttributeName, AttributeType } of this.resource.props.AttributeDefinitions) {
      if (
        request.KeyConditions?.[AttributeName]?.AttributeValueList.some(
          (value: Json) => !(AttributeType in value),
        )
      )
        throw new Invalid(
          'ValidationException',
          'Condition parameter type does not match schema type',
        );
    }
    return index;
  }

  /** Refuses what DynamoDB would not store though dynalite would, and gives the item's size. */
  admit(item: Item): number {
    for (const [name, limit] of this.#keyLimits) {
      const text: string | undefined = item[name]?.S;
      if (text === '' || (text && Buffer.byteLength(text) > limit))
        throw new Invalid(
          'ValidationException',
          `The value of the key ${name} must have from 1 to ${limit} bytes`,
        );
    }
    const bytes = itemSize(item);
    if (bytes > MAX_ITEM_BYTES)
      throw new Invalid('ValidationException', 'Item size has exceeded the maximum allowed size');
    return bytes;
  }

  write(key: Item, next: Item | undefined): void {
    const id = this.idOf(key);
    const old = this.items.get(id);
    // A write that changes nothing makes no stream record.
    if (same(old, next)) return;
    if (next) this.items.set(id, next);
    else this.items.delete(id);
    this.#primary.replace(old, next);

    const lag = this.#world.weather.indexLag();
    if (lag > 0) this.#world.clock.after(lag, () => this.#reindex(id));
    else this.#reindex(id);

    const view: string | undefined = this.resource.props.StreamSpecification?.StreamViewType;
    const images = {
      NewImage: view?.includes('NEW') ? next : undefined,
      OldImage: view?.includes('OLD') ? old : undefined,
    };
    this.onChange?.({
      eventName: next ? (old ? 'MODIFY' : 'INSERT') : 'REMOVE',
      dynamodb: { Keys: pick(key, this.#primary.keys), ...images, StreamViewType: view },
    });
  }

  #reindex(id: string): void {
    const item = this.items.get(id);
    for (const index of this.#indexes.values()) index.replace(this.#indexed.get(id), item);
    if (item) this.#indexed.set(id, item);
    else this.#indexed.delete(id);
  }

  #reap(attribute: string): void {
    const { clock } = this.#world;
    clock.after(DAY, () => {
      for (const item of this.items.values())
        if (Number(item[attribute]?.N) * 1000 + TTL_LAG <= clock.now) this.write(item, undefined);
      this.#reap(attribute);
    });
  }
}
