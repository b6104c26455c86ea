import type { Json } from '../template.ts';
import { type Item, itemSize, meetsCondition, passesFilter } from './dynalite.ts';
import { validationError } from './protocol.ts';

const PAGE_BYTES = 1024 * 1024;

const FORWARD = 1;
const BACKWARD = -1;

const scalar = (value: Json): string | number => value.S ?? Number(value.N);

function compareScalars(a: string | number, b: string | number): number {
  if (a < b) return -1;
  return a > b ? 1 : 0;
}

export const pick = (item: Item, names: string[]): Item =>
  Object.fromEntries(names.map((name) => [name, item[name]]));

/** The table itself, or one of its indexes: items in key order, by partition. */
export class Index {
  /** Its own keys, and then the table's. */
  readonly keys: string[];
  readonly #partitions = new Map<string | number, Item[]>();
  /** The attributes that it shows, unless it shows all. */
  readonly #projected?: string[];
  readonly #hash: string;
  readonly #range?: string;
  /** For scans, until the next write. */
  #inOrder?: Item[];

  constructor({ KeySchema, Projection }: Json, tableKeys: string[]) {
    const ownKeys = KeySchema.map((key: Json) => key.AttributeName);
    [this.#hash, this.#range] = ownKeys;
    this.keys = [...new Set<string>([...ownKeys, ...tableKeys])];
    if (Projection && Projection.ProjectionType !== 'ALL') {
      this.#projected = [...this.keys, ...(Projection.NonKeyAttributes ?? [])];
    }
  }

  replace(old: Item | undefined, next: Item | undefined): void {
    this.#inOrder = undefined;
    if (old && this.#hasKeys(old)) this.#remove(old);
    if (next && this.#hasKeys(next)) this.#add(next);
  }

  query(request: Json): Json {
    const rangeKey = this.#range ?? '';
    const { [this.#hash]: onHash, [rangeKey]: onRange, ...others } = request.KeyConditions;
    if (onHash?.ComparisonOperator !== 'EQ' || Object.keys(others).length > 0) {
      throw validationError('Query condition missed key schema element');
    }
    const filteredKey = [this.#hash, rangeKey].find(
      (key) => key && request._filter?.pathHeads[key],
    );
    if (filteredKey) {
      throw validationError(
        `Filter Expression can only contain non-primary key attributes: ${filteredKey}`,
      );
    }
    const partition = this.#partitions.get(scalar(onHash.AttributeValueList[0])) ?? [];
    const items = partition.filter((item) => !onRange || meetsCondition(item[rangeKey], onRange));
    if (request.ScanIndexForward === false) return this.#page(items.reverse(), request, BACKWARD);
    return this.#page(items, request, FORWARD);
  }

  scan(request: Json): Json {
    this.#inOrder ??= [...this.#partitions]
      .sort(([a], [b]) => compareScalars(a, b))
      .flatMap(([, items]) => items);
    return this.#page(this.#inOrder, request, FORWARD);
  }

  #hasKeys(item: Item): boolean {
    return this.keys.every((key) => item[key]);
  }

  #add(item: Item): void {
    const hash = scalar(item[this.#hash]);
    const items = this.#partitions.get(hash) ?? [];
    items.splice(this.#seek(items, item), 0, item);
    this.#partitions.set(hash, items);
  }

  #remove(item: Item): void {
    const hash = scalar(item[this.#hash]);
    const items = this.#partitions.get(hash) ?? [];
    items.splice(this.#seek(items, item), 1);
    if (items.length === 0) this.#partitions.delete(hash);
  }

  #compare(a: Item, b: Item): number {
    for (const key of this.keys) {
      const order = compareScalars(scalar(a[key]), scalar(b[key]));
      if (order !== 0) return order;
    }
    return 0;
  }

  /** The position of the first item that is not before `item`. */
  #seek(items: Item[], item: Item): number {
    let low = 0;
    let high = items.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#compare(items[middle] as Item, item) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #isKey(key: Item): boolean {
    return Object.keys(key).length === this.keys.length && this.#hasKeys(key);
  }

  #page(items: Item[], request: Json, direction: number): Json {
    const start = request.ExclusiveStartKey;
    if (start && !this.#isKey(start)) throw validationError('The provided starting key is invalid');
    const read: Item[] = [];
    let bytes = 0;
    let LastEvaluatedKey: Item | undefined;
    for (const item of items) {
      const isPastStart = !start || this.#compare(item, start) * direction > 0;
      if (!isPastStart) continue;
      const shown = this.#projected ? pick(item, this.#projected) : item;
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
