// List prices in us-east-1, in US dollars, before free tiers. They are as third parties quoted them
// in December 2026.
const MILLION = 1e6;

/** For one of each thing that the meter counts. */
export const PRICES = {
  bus_events: 1 / MILLION,
  sqs_requests: 0.4 / MILLION,
  /** On top of that, for a request whose messages have a group. */
  sqs_fair_requests: 0.1 / MILLION,
  sns_publishes: 0.5 / MILLION,
  write_units: 0.625 / MILLION,
  read_units: 0.125 / MILLION,
  table_gb_months: 0.25 + 0.2,
  index_gb_months: 0.25,
  invocations: 0.2 / MILLION,
  gb_seconds: 0.0000133334,
  log_gb: 0.5 + 0.03,
  secret_reads: 0.05 / 10_000,
  metric_months: 0.3,
};

export type Usage = Record<keyof typeof PRICES, number>;

/** For a month, whether or not it is used. An alarm is billed for each metric that it reads. */
export const RENTS: Record<string, number> = {
  'CloudWatch::Alarm': 0.1,
  'CloudWatch::Dashboard': 3,
  'KMS::Key': 1,
  'SecretsManager::Secret': 0.4,
};

export const MONTH = 730 * 3_600_000;

export const mapUsage = (
  usage: Usage,
  change: (amount: number, name: keyof Usage) => number,
): Usage =>
  Object.fromEntries(
    Object.entries(usage).map(([name, amount]) => [name, change(amount, name as keyof Usage)]),
  ) as Usage;

export const priced = (usage: Usage): Usage =>
  mapUsage(usage, (amount, name) => amount * PRICES[name]);

export const total = (amounts: Record<string, number>): number =>
  Object.values(amounts).reduce((sum, one) => sum + one, 0);
