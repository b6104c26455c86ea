import { REFUSALS } from '../../sandbox/faults.ts';
import { Random } from '../../sandbox/random.ts';
import type { Call, Fate, Mishap, Weather } from '../../sandbox/weather.ts';
import type { World } from '../../sandbox/world.ts';

const SECOND = 1000;
const MINUTE = 60 * SECOND;

export const FEEDS = ['late', 'stalled', 'dead'] as const;
export type Feed = (typeof FEEDS)[number];

/** Median milliseconds. They are assumed, not measured on AWS. */
const LATENCIES: Record<string, number> = {
  dynamodb: 6,
  sqs: 12,
  ses: 90,
  secretsmanager: 25,
  poll: 20,
  stream: 250,
  cold: 400,
  sms: 120,
  postmark: 150,
  resend: 150,
  sendgrid: 150,
  mailgun: 150,
  solapi: 150,
  webpush: 100,
  fcm: 100,
  webhook: 200,
};

/** Log-normal, with the 99th percentile at about three times the median. */
export function addLatency(weather: Weather, { fraction }: Random): void {
  weather.latency = (service): number => {
    const normal = Math.sqrt(-2 * Math.log(1 - fraction())) * Math.cos(2 * Math.PI * fraction());
    return (LATENCIES[service] ?? 10) * Math.exp(normal / 2);
  };
}

const SERVER_ERROR: Mishap = { status: 500, code: 'InternalServerError' };

function throttle({ service, operation }: Call): Mishap {
  const own = REFUSALS[service]?.throttle;
  if (own) return own;
  if (operation === 'TransactWriteItems')
    return {
      status: 400,
      code: 'TransactionCanceledException',
      fields: { CancellationReasons: [{ Code: 'TransactionConflict' }, { Code: 'None' }] },
    };
  return {
    status: 400,
    code: operation === 'PutItem' ? 'TransactionConflictException' : 'ThrottlingException',
  };
}

const failuresOf = (call: Call): Fate[] => [
  ...(['crash', 'reset', 'hang', SERVER_ERROR] as const).flatMap((mishap) => [
    { before: mishap },
    { after: mishap },
  ]),
  { after: 'cut' },
  { before: throttle(call) },
];

/** Milliseconds from the storm's start. */
type Span = readonly [number, number];

export interface Storm {
  seed: string;
  /**
   * The part of all outside calls that fail. Messages, records and receipts go astray in
   * proportion.
   */
  faultRate: number;
  feed: Feed;
  /** How long SES is down. */
  outage: number;
  /** When each provider besides SES is down. */
  outages?: Record<string, Span>;
}

/** By the simulated clock. */
export interface Outage {
  from: number;
  to: number;
}

export const USUAL_OUTAGE = 30 * MINUTE;
const OUTAGE_BEGINS = 60 * MINUTE;

/** An outage goes through these in turn, in stretches of equal length. */
const STRETCHES: Mishap[][] = [
  [SERVER_ERROR],
  ['refuse'],
  ['hang'],
  ['refuse', 'reset', 'hang', { status: 503, code: 'ServiceUnavailable' }],
];

/** When things go wrong together. All that follows SES's outage moves with its end. */
export function timetableFor(outage: number): {
  ledger: Span[];
  lateTogether: Span[];
  stall: Span;
  sendingFor: number;
} {
  const after = OUTAGE_BEGINS + outage;
  const lasting = (from: number, length: number): Span => [from, from + length];
  const longLedgerOutage = lasting(after + 85 * MINUTE, outage / 4);
  return {
    ledger: [
      lasting(15 * MINUTE, MINUTE),
      lasting(30 * MINUTE, 7 * MINUTE),
      lasting(after + 10 * MINUTE, MINUTE),
      longLedgerOutage,
    ],
    lateTogether: [lasting(48 * MINUTE, 3 * MINUTE), lasting(after + 15 * MINUTE, 3 * MINUTE)],
    stall: lasting(after + 20 * MINUTE, 60 * MINUTE),
    sendingFor: longLedgerOutage[1] + 5 * MINUTE,
  };
}

/**
 * Latency and faults, from now on. Gives the outages of SES and the ledger, which are filled in as
 * they begin.
 */
export function addStorm(
  { clock, weather }: World,
  { seed, faultRate, feed, outage, outages }: Storm,
): Outage[] {
  const chance = new Random(`weather ${seed}`);
  addLatency(weather, chance);
  const { fraction } = chance;
  const began = clock.now;
  const elapsed = (): number => clock.now - began;
  const happens = (times: number): boolean => fraction() < times * faultRate;
  const oneOf = <T>(choices: T[]): T => choices[Math.floor(fraction() * choices.length)] as T;
  const during = ([from, to]: Span): boolean => elapsed() >= from && elapsed() < to;
  const copies = (lost: number, late: number, latest: number): number[] => {
    if (happens(lost)) return [];
    const first = happens(late) ? fraction() * latest : 0;
    return happens(1) ? [first, oneOf([first, fraction() * latest])] : [first];
  };

  const { ledger, lateTogether, stall } = timetableFor(outage);
  const sesOutage: Span = [OUTAGE_BEGINS, OUTAGE_BEGINS + outage];
  const happened: Outage[] = [{ from: began + sesOutage[0], to: began + sesOutage[1] }];
  let ledgerBackAt = 0;

  /**
   * The ledger fails at the worst moment: as SES takes a mail, whose outcome and receipts then
   * cannot be recorded.
   */
  function maybeStopLedger({ service, input }: Call): void {
    const [next] = ledger;
    if (service !== 'ses' || !input.Destination || !next || elapsed() < next[0]) return;
    // Security mail is the quickest to be repeated, so that is waited for, a little.
    if (!/security/.test(`${input.ConfigurationSetName}`) && elapsed() < next[0] + 5 * MINUTE)
      return;
    ledger.shift();
    ledgerBackAt = clock.now + next[1] - next[0];
    happened.push({ from: clock.now, to: ledgerBackAt });
  }

  weather.fate = (call): Fate => {
    if (call.service === 'dynamodb' && clock.now < ledgerBackAt)
      return { before: fraction() < 0.9 ? SERVER_ERROR : 'hang' };
    const down = call.service === 'ses' ? sesOutage : outages?.[call.service];
    if (down && during(down)) {
      const stretch = Math.floor((STRETCHES.length * (elapsed() - down[0])) / (down[1] - down[0]));
      return { before: oneOf(STRETCHES[stretch] ?? []) };
    }
    maybeStopLedger(call);
    return happens(1) ? oneOf(failuresOf(call)) : {};
  };
  // SQS does not lose messages. The lanes' are lost here all the same, because they are meant to be
  // only hints.
  weather.queueCopies = (queue): number[] => copies(/Lane/.test(queue) ? 1 : 0, 1, 2 * MINUTE);
  weather.streamCopies = (): number[] => copies(1, 1, 2 * MINUTE);
  weather.indexLag = (): number => fraction() * (happens(5) ? 90 * SECOND : SECOND);
  weather.entryFails = (): boolean => happens(1);
  weather.receiptCopies = (): number[] => {
    if (feed === 'dead') return [];
    const heldUp = [...lateTogether, ...(feed === 'stalled' ? [stall] : [])].find(during);
    if (heldUp) return [heldUp[1] - elapsed() + fraction() * MINUTE];
    // An early receipt is published before SES's reply has reached the caller.
    return happens(5)
      ? [-10 * SECOND]
      : copies(0.2, 2, 4 * MINUTE).map((delay) => delay + fraction() * 3 * SECOND);
  };
  return happened;
}
