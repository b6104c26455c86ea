import type { Json } from '../template.ts';
import type { World } from '../world.ts';
import type { Sqs } from './sqs.ts';

const LINES_KEPT = 20_000;

const seriesKey = (namespace: string, name: string, dimensions: [string, string][]): string =>
  JSON.stringify([namespace, name, dimensions.toSorted()]);

/** Keeps the latest log lines and the metrics that functions embed in them, and says which alarms those would raise. */
export class CloudWatch {
  readonly lines: { from: string; line: string }[] = [];
  readonly #world: World;
  readonly #sqs: Sqs;
  readonly #series = new Map<string, { at: number; value: number }[]>();

  constructor(world: World, sqs: Sqs) {
    this.#world = world;
    this.#sqs = sqs;
  }

  log(from: string, line: string): void {
    if (this.lines.push({ from, line }) > 2 * LINES_KEPT) this.lines.splice(0, LINES_KEPT);
    if (!line.startsWith('{"_aws"')) return;
    const record = JSON.parse(line);
    for (const { Namespace, Dimensions, Metrics } of record._aws.CloudWatchMetrics) {
      for (const names of Dimensions) {
        for (const { Name } of Metrics)
          this.record(
            Namespace,
            Name,
            names.map((name: string) => [name, record[name]]),
            record[Name],
          );
      }
    }
  }

  record(namespace: string, name: string, dimensions: [string, string][], value: number): void {
    const key = seriesKey(namespace, name, dimensions);
    const points = this.#series.get(key) ?? [];
    points.push({ at: this.#world.clock.now, value });
    this.#series.set(key, points);
  }

  /** The logical ids of the alarms whose metric has reached its threshold within the last period. */
  alarms(): string[] {
    return this.#world.resources
      .all('CloudWatch::Alarm')
      .filter(({ props }) => this.#level(props) >= props.Threshold)
      .map(({ id }) => id);
  }

  #level({ Namespace, MetricName, Dimensions = [], Period }: Json): number {
    if (Namespace === 'AWS/SQS' && MetricName === 'ApproximateNumberOfMessagesVisible') {
      return this.#sqs.queues.find(({ resource }) => resource.id === Dimensions[0].Value)?.depth ?? 0;
    }
    const points =
      this.#series.get(
        seriesKey(
          Namespace,
          MetricName,
          Dimensions.map(({ Name, Value }: Json) => [Name, Value]),
        ),
      ) ?? [];
    return points.filter(({ at }) => at > this.#world.clock.now - Period * 1000).reduce((sum, { value }) => sum + value, 0);
  }
}
