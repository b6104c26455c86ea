import { MINUTE, SECOND } from '../../base/time.ts';
import type { Json } from '../template.ts';
import type { World } from '../world.ts';
import { Invalid, type Operations } from './protocol.ts';
import { isStatistic, Series } from './series.ts';
import type { Sqs } from './sqs.ts';

const LINES_KEPT = 20_000;

const COMPARISONS: Record<string, (level: number, threshold: number) => boolean> = {
  GreaterThanThreshold: (level, threshold) => level > threshold,
  GreaterThanOrEqualToThreshold: (level, threshold) => level >= threshold,
  LessThanThreshold: (level, threshold) => level < threshold,
  LessThanOrEqualToThreshold: (level, threshold) => level <= threshold,
};

const seriesKey = (namespace: string, name: string, dimensions: [string, string][]): string =>
  JSON.stringify([namespace, name, dimensions.toSorted()]);

/** Keeps the latest log lines and the metrics that functions embed in them, and says which alarms those would raise. */
export class CloudWatch {
  readonly lines: { from: string; line: string }[] = [];
  readonly #world: World;
  readonly #sqs: Sqs;
  readonly #series = new Map<string, Series>();
  readonly #startedAt: number;

  constructor(world: World, sqs: Sqs) {
    this.#world = world;
    this.#sqs = sqs;
    this.#startedAt = world.clock.now;
  }

  /** Every series that has had data. */
  get metrics(): { namespace: string; name: string; dimensions: Record<string, string> }[] {
    return [...this.#series.keys()].map((key) => {
      const [namespace, name, dimensions] = JSON.parse(key);
      return { namespace, name, dimensions: Object.fromEntries(dimensions) };
    });
  }

  log(from: string, line: string): void {
    if (this.lines.push({ from, line }) > 2 * LINES_KEPT) this.lines.splice(0, LINES_KEPT);
    if (!line.startsWith('{"_aws"')) return;
    const record = JSON.parse(line);
    for (const { Namespace, Dimensions, Metrics } of record._aws.CloudWatchMetrics) {
      for (const names of Dimensions) {
        const dimensions = names.map((name: string) => [name, record[name]]);
        for (const { Name } of Metrics) {
          const values = [record[Name]].flat();
          if (values.length > 100 || !values.every(Number.isFinite))
            this.#world.complain(`${from} logged ${Name} with values that CloudWatch would drop`);
          else this.record(Namespace, Name, dimensions, ...values);
        }
      }
    }
  }

  record(
    namespace: string,
    name: string,
    dimensions: [string, string][],
    ...values: number[]
  ): void {
    const key = seriesKey(namespace, name, dimensions);
    const series = this.#series.get(key) ?? new Series();
    for (const value of values) series.add(this.#world.clock.now, value);
    this.#series.set(key, series);
  }

  /** The logical ids of the alarms that breach in each of their evaluation periods, the last of which ends with this minute. */
  alarms(): string[] {
    for (const { resource, depth } of this.#sqs.queues)
      this.record(
        'AWS/SQS',
        'ApproximateNumberOfMessagesVisible',
        [['QueueName', resource.ref.replace(/.*\//, '')]],
        depth,
      );
    return this.#world.resources
      .all('CloudWatch::Alarm')
      .filter(({ props }) => this.#breaches(props))
      .map(({ id }) => id);
  }

  #find({ Namespace, MetricName, Dimensions = [] }: Json): Series | undefined {
    const dimensions = Dimensions.map(({ Name, Value }: Json) => [Name, Value]);
    return this.#series.get(seriesKey(Namespace, MetricName, dimensions));
  }

  #breaches(alarm: Json): boolean {
    const {
      Statistic,
      ExtendedStatistic,
      ComparisonOperator,
      Threshold,
      EvaluationPeriods,
      TreatMissingData,
    } = alarm;
    const [statistic, compare, period] = [
      Statistic ?? ExtendedStatistic,
      COMPARISONS[ComparisonOperator],
      alarm.Period * SECOND,
    ];
    if (!compare || !isStatistic(statistic))
      throw new Error(`The sandbox cannot judge ${statistic} ${ComparisonOperator}`);
    const series = this.#find(alarm);
    // An alarm that ignores missing data stays as its last data left it.
    const latest = TreatMissingData === 'ignore' && series ? series.lastAt : this.#world.clock.now;
    const end = (Math.floor(latest / MINUTE) + 1) * MINUTE;
    return Array.from({ length: EvaluationPeriods }, (_, back) => end - (back + 1) * period).every(
      (from) => {
        const level = series?.read(statistic, from, from + period);
        // Silence from before the sandbox started means nothing.
        return level === undefined
          ? TreatMissingData === 'breaching' && from >= this.#startedAt
          : compare(level, Threshold);
      },
    );
  }

  readonly operations: Operations = {
    GetMetricData: ({ MetricDataQueries = [], StartTime, EndTime }, authorize) => {
      authorize('cloudwatch:GetMetricData', '*');
      if (!(StartTime < EndTime))
        throw new Invalid('ValidationError', 'StartTime must be before EndTime.');
      const start = Math.floor((StartTime * SECOND) / MINUTE) * MINUTE;
      const MetricDataResults = MetricDataQueries.map(
        ({ Id, MetricStat: { Metric, Period, Stat } = {} }: Json) => {
          if (!/^[a-z]\w*$/.test(Id))
            throw new Invalid(
              'ValidationError',
              `The id ${Id} must begin with a lower-case letter.`,
            );
          if (!(Period > 0 && Period % 60 === 0) || !isStatistic(Stat))
            throw new Invalid(
              'ValidationError',
              `The sandbox cannot give ${Stat} over ${Period} seconds.`,
            );
          const series = this.#find(Metric);
          const result = {
            Id,
            Label: Metric.MetricName,
            StatusCode: 'Complete',
            Timestamps: [] as number[],
            Values: [] as number[],
          };
          const last = Math.min(EndTime * SECOND - 1, series?.lastAt ?? 0);
          for (let from = start; from <= last; from += Period * SECOND) {
            const value = series?.read(Stat, from, from + Period * SECOND);
            if (value === undefined) continue;
            // Newest first, and with no entry for a period without data.
            result.Timestamps.unshift(from / SECOND);
            result.Values.unshift(value);
          }
          return result;
        },
      );
      return { MetricDataResults, Messages: [] };
    },
  };
}
