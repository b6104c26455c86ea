import { createHash } from 'node:crypto';
import type { Cloud } from '../../sandbox/cloud.ts';
import { Random } from '../../sandbox/random.ts';
import { Weather } from '../../sandbox/weather.ts';
import { Backend } from './backend.ts';
import { isBulk, tally, violations } from './checker.ts';
import { collectEvidence, drain, observe } from './observe.ts';
import { synthesizePlain } from './plain/stack.ts';
import { plant } from './planted.ts';
import type { Observations } from './record.ts';
import { recoveryIn } from './recovery.ts';
import { countBy, kindsOf, type Report, verdictOf } from './report.ts';
import { startCloud, synthesizePostroom } from './stack.ts';
import { addStorm, type Feed, timetableFor } from './storm.ts';
import { scheduleWork } from './workload.ts';

export interface FaultsOptions {
  seed: string;
  notifications: number;
  design: 'postroom' | 'plain';
  feed: Feed;
  faultRate: number;
  outage: number;
  plant?: string;
}

/** Hours of mail under faults, with SES down for a part of them, and the ledger for others. */
export async function runFaults(options: FaultsOptions, directory: string): Promise<Report> {
  const { seed, notifications, design, feed, faultRate } = options;
  const { sendingFor } = timetableFor(options.outage);
  const hasApi = design === 'postroom';
  const assembly = hasApi ? synthesizePostroom(directory) : await synthesizePlain(directory);
  if (options.plant) await plant(options.plant, assembly);
  const cloud = startCloud(
    assembly,
    seed,
    Math.max(14, Math.ceil((3000 * notifications) / sendingFor)),
  );
  const { clock, weather } = cloud.world;
  const outages = addStorm(cloud.world, options);
  const run = observe(cloud);
  const backend = new Backend(cloud);
  scheduleWork(clock, backend, new Random(`work ${seed}`), run, {
    notifications,
    sendingFor,
    hasApi,
  });
  await clock.advance(sendingFor);
  await drain(cloud, run);
  Object.assign(weather, new Weather());
  if (hasApi) await collectEvidence(cloud, backend, run);

  const { duplicates, lost, notifications: asked } = tally(run);
  // The plain design promises none of the invariants, and keeps no evidence to check.
  const { recovery, violations: slow } = recoveryIn(run, outages);
  const broken = hasApi ? [...violations(run), ...slow] : run.defects;
  const evidence = new Map(
    [...run.events.values()].flatMap((event) =>
      event.notifications.map((one) => [one.notification_id, one.status]),
    ),
  );
  const figures = {
    provider_calls: run.calls.length,
    fingerprint: createHash('sha256').update(JSON.stringify(run.calls)).digest('hex').slice(0, 16),
  };
  const retried =
    hasApi && feed === 'dead' ? await retryUnconfirmed(cloud, backend, run) : undefined;
  // With no receipts at all, bulk mail in doubt waits for an operator. That is no failure if their
  // retry then sends it.
  const awaitsRetry = (loss: string): boolean =>
    retried !== undefined && isBulk(loss.split(' ')[0] ?? '') && !retried.lost.includes(loss);
  return {
    seed,
    design,
    feed,
    fault_rate: faultRate,
    outage_minutes: options.outage / 60_000,
    ...verdictOf(asked, { duplicates, lost, violations: broken }, awaitsRetry),
    recovery_seconds: recovery,
    ...(retried && {
      after_retry: {
        retried: retried.count,
        lost: retried.lost.length,
        duplicates: retried.duplicates,
      },
    }),
    duplicates_by_class: kindsOf(duplicates),
    lost_by_class: kindsOf(lost),
    statuses: countBy([...evidence.values()]),
    dead_letters: run.deadLetters,
    ...figures,
  };
}

/** Does what `postroom retry --failed` does, and counts again. */
async function retryUnconfirmed(
  cloud: Cloud,
  backend: Backend,
  run: Observations,
): Promise<{ count: number; lost: string[]; duplicates: number }> {
  const ids: string[] = [];
  for (let cursor = ''; cursor !== null; ) {
    const page = await backend.get(
      `/v1/notifications?status=unconfirmed${cursor && `&cursor=${cursor}`}`,
    );
    for (const { notification_id, reason } of page.items)
      if (reason !== 'suppressed') ids.push(notification_id);
    cursor = page.next_cursor;
  }
  for (const id of ids)
    await cloud.world.clock.until(backend.request('POST', `/v1/notifications/${id}/retry`));
  await drain(cloud, run);
  await collectEvidence(cloud, backend, run);
  const { lost, duplicates } = tally(run);
  return { count: ids.length, lost, duplicates: duplicates.length };
}
