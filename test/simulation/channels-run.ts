import type { MailerName } from '../../channels/specs.ts';
import { Random } from '../../sandbox/random.ts';
import { Weather } from '../../sandbox/weather.ts';
import { Backend } from './backend.ts';
import { judgeChannels } from './channels-checker.ts';
import { observeChannels, readLedger } from './channels-observe.ts';
import { type ChannelObservations, OUTCOMES_URL, TOLD } from './channels-record.ts';
import {
  countOf,
  enrol,
  newBrowser,
  SENDING_FOR,
  scheduleRequests,
  TYPES,
} from './channels-workload.ts';
import type { FaultsOptions } from './faults-run.ts';
import { collectEvidence, drain, observe } from './observe.ts';
import { plant } from './planted.ts';
import { countBy, kindsOf, type Report, verdictOf } from './report.ts';
import { startCloud, synthesizePostroom } from './stack.ts';
import { addStorm } from './storm.ts';

const MINUTE = 60_000;

/**
 * SES is third, and down from minute 60 to 90. The others fail round it, so that each of the five
 * has a turn.
 */
function lineUp({ fraction }: Random): {
  mailers: MailerName[];
  outages: Record<string, [number, number]>;
} {
  const left: MailerName[] = ['postmark', 'resend', 'sendgrid', 'mailgun'];
  const draw = (): MailerName =>
    left.splice(Math.floor(fraction() * left.length), 1)[0] as MailerName;
  const [first, second, fourth, fifth] = [draw(), draw(), draw(), draw()];
  return {
    mailers: [first, second, 'ses', fourth, fifth],
    outages: {
      [first]: [20 * MINUTE, 105 * MINUTE],
      [second]: [40 * MINUTE, 95 * MINUTE],
      [fourth]: [75 * MINUTE, 90 * MINUTE],
    },
  };
}

/** Two hours on every channel, class and provider, under the same faults as ever. */
export async function runChannels(options: FaultsOptions, directory: string): Promise<Report> {
  const { seed, notifications, faultRate } = options;
  const chance = new Random(`work ${seed}`);
  const { mailers, outages } = lineUp(chance);
  const assembly = synthesizePostroom(
    directory,
    { types: TYPES },
    { mailers, webhook: OUTCOMES_URL, outcomes: [...TOLD] },
  );
  if (options.plant) await plant(options.plant, assembly);
  const cloud = startCloud(assembly, seed, 100);
  const { clock, weather } = cloud.world;
  const backend = new Backend(cloud);
  const browser = newBrowser(chance);
  const people = await enrol(cloud, backend, chance, browser, notifications);

  addStorm(cloud.world, { ...options, outages });
  const run = observe(cloud);
  const seen: ChannelObservations = {
    people,
    requests: [],
    sends: [],
    knownDead: new Map(),
    endings: [],
    remembered: [],
  };
  observeChannels(cloud, run, seen, browser);
  scheduleRequests(cloud, backend, chance, run, seen);
  await clock.advance(SENDING_FOR);
  await drain(cloud, run);
  Object.assign(weather, new Weather());
  await collectEvidence(cloud, backend, run);
  readLedger(cloud, seen);

  const judged = judgeChannels(run, seen);
  const accepted = seen.sends.filter((send) => send.accepted);
  const fallbacks = new Set(
    seen.requests.filter(({ hasFallback }) => hasFallback).map(({ key }) => key),
  );
  return {
    seed,
    fault_rate: faultRate,
    ...verdictOf(countOf(seen.requests), judged),
    duplicates_by_channel: kindsOf(judged.duplicates),
    lost_by_channel: kindsOf(judged.lost),
    repeats_under_one_id: kindsOf(judged.repeats),
    accepted_by_channel: countBy(accepted.map(({ channel }) => channel)),
    accepted_by_provider: countBy(accepted.map(({ provider }) => provider)),
    mailers: mailers.join(', '),
    met: {
      users: people.length,
      dead_devices: seen.knownDead.size,
      fallbacks: accepted.filter(({ channel, key }) => channel === 'sms' && fallbacks.has(key))
        .length,
      capped: seen.endings.filter(({ capped }) => capped).length,
      opt_outs: people.filter(({ optedOutAt }) => optedOutAt).length,
      erasures: people.filter(({ erasedAt }) => erasedAt).length,
    },
    statuses: countBy(seen.endings.map(({ status }) => status)),
  };
}
