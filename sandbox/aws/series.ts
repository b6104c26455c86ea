import { DAY, HOUR, MINUTE } from '../../base/time.ts';

/**
 * Values are kept to three figures, with how often each came, so a bucket's size does not grow with
 * the traffic.
 */
interface Bucket {
  sum: number;
  max: number;
  values: Map<number, number>;
}

class Buckets {
  readonly #all = new Map<number, Bucket>();
  readonly #width: number;
  readonly #keptFor: number;

  constructor(width: number, keptFor: number) {
    this.#width = width;
    this.#keptFor = keptFor;
  }

  add(at: number, value: number): void {
    const index = Math.floor(at / this.#width);
    let bucket = this.#all.get(index);
    if (!bucket) {
      bucket = { sum: 0, max: value, values: new Map() };
      this.#all.set(index, bucket);
      this.#dropBefore(index - this.#keptFor / this.#width);
    }
    const rounded = Number(value.toPrecision(3));
    bucket.sum += value;
    bucket.max = Math.max(bucket.max, value);
    bucket.values.set(rounded, (bucket.values.get(rounded) ?? 0) + 1);
  }

  #dropBefore(oldestKept: number): void {
    for (const index of this.#all.keys()) {
      if (index >= oldestKept) break;
      this.#all.delete(index);
    }
  }

  between(from: number, to: number): Bucket[] {
    const found: Bucket[] = [];
    for (let index = Math.ceil(from / this.#width); index < to / this.#width; index++) {
      const bucket = this.#all.get(index);
      if (bucket) found.push(bucket);
    }
    return found;
  }
}

export const isStatistic = (name: string): boolean =>
  /^(Sum|Average|Maximum|SampleCount|p\d\d?(\.\d+)?)$/.test(name);

/** One metric with one set of dimensions: three days of it by the minute, and 93 by the hour. */
export class Series {
  lastAt = 0;
  readonly #minutes = new Buckets(MINUTE, 3 * DAY);
  readonly #hours = new Buckets(HOUR, 93 * DAY);

  add(at: number, value: number): void {
    this.lastAt = at;
    this.#minutes.add(at, value);
    this.#hours.add(at, value);
  }

  /** Nothing, if the period has no data. */
  read(statistic: string, from: number, to: number): number | undefined {
    const isWholeHours = from % HOUR === 0 && to % HOUR === 0;
    const buckets = (isWholeHours ? this.#hours : this.#minutes).between(from, to);
    if (buckets.length === 0) return undefined;
    const sum = buckets.reduce((total, bucket) => total + bucket.sum, 0);
    if (statistic === 'Sum') return sum;
    if (statistic === 'Maximum') return Math.max(...buckets.map(({ max }) => max));
    const values = buckets.flatMap((bucket) => [...bucket.values]).sort(([a], [b]) => a - b);
    const samples = values.reduce((total, [, times]) => total + times, 0);
    if (statistic === 'SampleCount') return samples;
    if (statistic === 'Average') return sum / samples;
    const percentile = Number(statistic.slice(1));
    return valueAtRank(values, (samples * percentile) / 100);
  }
}

/** `values` are in rising order. */
function valueAtRank(values: [value: number, times: number][], rank: number): number | undefined {
  let remaining = rank;
  for (const [value, times] of values) {
    remaining -= times;
    if (remaining <= 0) return value;
  }
  return undefined;
}
