import { createHash } from 'node:crypto';
import { Random } from '../../sandbox/random.ts';
import { Weather } from '../../sandbox/weather.ts';
import { Backend } from './backend.ts';
import { tally, violations } from './checker.ts';
import { collectEvidence, drain, observe } from './observe.ts';
import { synthesizePlain } from './plain/stack.ts';
import { plant } from './planted.ts';
import { startCloud, synthesizePostroom } from './stack.ts';
import { addLatency, addStorm, type Feed } from './storm.ts';
import { SENDING_FOR, scheduleWork } from './workload.ts';

export interface FaultsOptions {
  seed: string;
  notifications: number;
  design: 'postroom' | 'plain';
  feed: Feed;
  faultRate: number;
  plant?: string;
}

export interface Report {
  violations: number;
  findings: string[];
  [figure: string]: unknown;
}

const countBy = (words: string[]): Record<string, number> =>
  Object.fromEntries([...Map.groupBy(words, String)].map(([word, all]) => [word, all.length]).sort());
const kindsOf = (findings: string[]): Record<string, number> => countBy(findings.map((finding) => finding.split(' ')[0] ?? ''));

/** Three hours of mail under faults, with SES down for thirty minutes of them. */
export async function runFaults(options: FaultsOptions, directory: string): Promise<Report> {
  const { seed, notifications, design, feed, faultRate } = options;
  const hasApi = design === 'postroom';
  const assembly = hasApi ? synthesizePostroom(directory) : await synthesizePlain(directory);
  if (options.plant) await plant(options.plant, assembly);
  const cloud = startCloud(assembly, seed, Math.max(14, Math.ceil((3000 * notifications) / SENDING_FOR)));
  const { clock, weather } = cloud.world;
  const began = clock.now;
  const chance = new Random(`weather ${seed}`);
  addLatency(weather, chance);
  addStorm(weather, chance, { faultRate, feed, elapsed: () => clock.now - began });

  const run = observe(cloud);
  const backend = new Backend(cloud);
  scheduleWork(clock, backend, new Random(`work ${seed}`), run, { notifications, hasApi });
  await clock.advance(SENDING_FOR);
  await drain(cloud, run);
  Object.assign(weather, new Weather());
  if (hasApi) await collectEvidence(cloud, backend, run);

  const { duplicates, lost, ...counted } = tally(run);
  // The plain design promises none of the invariants, and keeps no evidence to check.
  const broken = hasApi ? violations(run) : run.complaints;
  const evidence = new Map(
    [...run.events.values()].flatMap((event) => event.notifications.map((one) => [one.notification_id, one.status])),
  );
  return {
    seed,
    design,
    feed,
    fault_rate: faultRate,
    ...counted,
    duplicates: duplicates.length,
    lost: lost.length,
    violations: broken.length,
    duplicates_by_class: kindsOf(duplicates),
    lost_by_class: kindsOf(lost),
    violations_by_invariant: countBy(broken.map((violation) => violation.split(':')[0] ?? '')),
    statuses: countBy([...evidence.values()]),
    provider_calls: run.calls.length,
    dead_letters: run.deadLetters,
    fingerprint: createHash('sha256').update(JSON.stringify(run.calls)).digest('hex').slice(0, 16),
    findings: [
      ...broken.slice(0, 10),
      ...lost.slice(0, 5).map((one) => `lost: ${one}`),
      ...duplicates.slice(0, 5).map((one) => `duplicate: ${one}`),
    ],
  };
}
