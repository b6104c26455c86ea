import type { CatalogDefinition } from '../../core/catalog/schema.ts';
import type { Cloud } from '../../sandbox/cloud.ts';
import { Random } from '../../sandbox/random.ts';
import type { Json } from '../../sandbox/template.ts';
import { Weather } from '../../sandbox/weather.ts';
import { judgeAudience } from './audience-checker.ts';
import { type AudienceRecord, idOf, keyOf, nameOf, TENANTS } from './audience-record.ts';
import { inTenant, WAIT, Workload } from './audience-workload.ts';
import { Backend } from './backend.ts';
import type { FaultsOptions } from './faults-run.ts';
import { drain, observe } from './observe.ts';
import { plant } from './planted.ts';
import { countBy, type Report, verdictOf } from './report.ts';
import { startCloud, synthesizePostroom } from './stack.ts';
import { addStorm } from './storm.ts';

const MINUTE = 60_000;
const SENDING_FOR = 100 * MINUTE;
/** The part of a run's mail that goes to large lists. */
const CROWDED_PART = 0.4;
/** Besides the storm's own: the part of its notifications at which a fan-out's worker dies. */
const DYING_PART = 0.004;

const wait = `${WAIT / MINUTE}m`;
const example = { key: 'red/1', cancel: '1', note: 'text' };
const email = { subject: 'one', text: '{{ tenant.name }}\n{{ data.key }}\n{{ data.note }}' };
const digest = (window: string) => ({
  when: { window },
  topic: 'news',
  channels: {
    email: {
      subject: 'digest {{ total }}',
      text: '{{ tenant.name }}\n{% for item in items %}{{ item.data.key }} {% endfor %}',
    },
  },
});

const CATALOG: Omit<CatalogDefinition, 'from'> = {
  tenant: { name: nameOf('') },
  topics: {
    news: { label: 'News', subscribedByDefault: true, frequencies: ['instant', 'burst', 'slow'] },
  },
  types: {
    notice: { event: 'notice', class: 'transactional', delay: wait, example, channels: { email } },
    comment: {
      event: 'comment',
      class: 'digest',
      topic: 'news',
      unlessRead: wait,
      cancelKey: '{{ data.cancel }}',
      example,
      channels: { email, inbox: { title: '{{ data.key }}' } },
    },
  },
  digests: { burst: digest(wait), slow: digest('10m') },
};

/**
 * Tenants that share users, event ids and list names, fan-outs that crash, and users who read,
 * leave and change their frequency as their mail goes, under the same faults as ever.
 */
export async function runAudience(options: FaultsOptions, directory: string): Promise<Report> {
  const { seed, notifications, faultRate } = options;
  const assembly = synthesizePostroom(directory, CATALOG);
  if (options.plant) await plant(options.plant, assembly);
  const cloud = startCloud(assembly, seed, 100);
  const { clock, weather } = cloud.world;
  const backend = new Backend(cloud);
  const chance = new Random(`work ${seed}`);
  const workload = new Workload(cloud, backend, chance);
  const { record } = workload;

  const sometime = (): number => 2 * MINUTE + chance.fraction() * (SENDING_FOR - 20 * MINUTE);
  for (let n = 0; record.wanted.length < CROWDED_PART * notifications; n++)
    workload.addCrowd(`crowd${n}`, sometime());
  const crowded = record.wanted.length;
  for (let n = 0; record.wanted.length - crowded < (1 - CROWDED_PART) * notifications; n++)
    workload.addThread(`thread${n}`, sometime());
  await clock.until(setUp(backend, workload));

  addStorm(cloud.world, options);
  const crashes = crashFanOuts(cloud, new Random(`crashes ${seed}`));
  const run = observe(cloud);
  workload.start();
  await clock.advance(SENDING_FOR);
  await drain(cloud, run);
  Object.assign(weather, new Weather());
  await collect(backend, record);

  return {
    seed,
    fault_rate: faultRate,
    ...verdictOf(record.wanted.length, judgeAudience(run, record)),
    fan_outs: new Set(record.wanted.map(keyOf)).size,
    fan_out_crashes: crashes.count,
    stops: countBy(record.stops.map(({ reason }) => reason)),
    frequency_changes: record.frequencies.length,
    statuses: countBy([...record.evidence.values()].map(({ status, reason }) => reason ?? status)),
  };
}

async function setUp(backend: Backend, workload: Workload): Promise<void> {
  for (const tenant of TENANTS.filter(Boolean))
    await backend.request(
      'PATCH',
      `/v1/tenants/${tenant}`,
      JSON.stringify({ name: nameOf(tenant) }),
    );
  for (const { kind, records } of workload.setUp) {
    for (let from = 0; from < records.length; from += 100) {
      const body = JSON.stringify({ kind, records: records.slice(from, from + 100) });
      await backend.request('POST', '/v1/imports', body);
    }
  }
}

/** Kills workers as they write a member's notification, and as they save their progress. */
function crashFanOuts({ world: { weather } }: Cloud, { fraction }: Random): { count: number } {
  const crashes = { count: 0 };
  const usual = weather.fate;
  weather.fate = (call) => {
    const isWrite = /Intake/.test(call.caller) && /^(Put|Transact)/.test(call.operation);
    const text = isWrite ? JSON.stringify(call.input) : '';
    const isOfFanOut = text.includes('"lists"');
    const isProgress = text.includes('"takenAt"');
    const dies = isOfFanOut && fraction() < (isProgress ? 0.1 : DYING_PART);
    const fate = dies ? { [fraction() < 0.5 ? 'before' : 'after']: 'crash' } : usual(call);
    if (isOfFanOut && Object.values(fate).includes('crash')) crashes.count++;
    return fate;
  };
  return crashes;
}

async function collect(backend: Backend, record: AudienceRecord): Promise<void> {
  for (const { tenant, eventId } of new Map(
    record.wanted.map((one) => [keyOf(one), one]),
  ).values()) {
    const { notifications = [], lists = [] } = await backend.get(
      `/v1/events/${eventId}${inTenant(tenant)}`,
    );
    for (const one of notifications.filter(({ channel }: Json) => channel === 'email'))
      record.evidence.set(idOf({ tenant, eventId, user: one.user_id }), one);
    if (lists.length === 0 || lists.some(({ done }: Json) => !done))
      record.unfinished.push(keyOf({ tenant, eventId }));
  }
}
