import { isDeepStrictEqual } from 'node:util';
import type { Cloud } from '../../sandbox/cloud.ts';
import { Random } from '../../sandbox/random.ts';
import { Weather } from '../../sandbox/weather.ts';
import { Backend } from './backend.ts';
import type { FaultsOptions } from './faults-run.ts';
import { collectEvidence, drain, observe } from './observe.ts';
import { plant } from './planted.ts';
import { type Asked, judgePolicy, type PolicyObservations, type Stop } from './policy-checker.ts';
import { type Aftermath, RACE_TYPES, Races } from './policy-races.ts';
import { type Evidence, type Observations, PRIVATE } from './record.ts';
import { countBy, type Report, verdictOf } from './report.ts';
import { keyedType, startCloud, synthesizePostroom } from './stack.ts';
import { addStorm } from './storm.ts';

const MINUTE = 60_000;
const SENDING_FOR = 100 * MINUTE;
const BURST = { offer: 4, reply: 7, reminder: 1 };
/** The part of a run's notifications that the races ask for. */
const RACING_PART = 0.2;
const CAMPAIGNS = ['steady', 'paused', 'cancelled'];

const CATALOG = {
  types: {
    offer: keyedType('offer', 'marketing', { topic: 'news', repeatWindow: false }),
    reply: keyedType('reply', 'digest', { topic: 'news', into: 'replies' }),
    reminder: keyedType('reminder', 'transactional', { delay: '2m', cancelKey: '{{ data.key }}' }),
    ...RACE_TYPES,
  },
  digests: {
    replies: {
      when: { window: '2m' },
      topic: 'news',
      channels: {
        email: {
          subject: 'digest {{ total }}',
          text: '{% for item in items %}{{ item.data.key }} {% endfor %}',
        },
      },
    },
  },
};

/**
 * Bursts of mail race for each user's caps and digests, while users and operators stop them, under
 * the same faults as ever.
 */
export async function runPolicy(options: FaultsOptions, directory: string): Promise<Report> {
  const { seed, notifications, faultRate } = options;
  const assembly = synthesizePostroom(directory, CATALOG);
  if (options.plant) await plant(options.plant, assembly);
  const cloud = startCloud(assembly, seed, 100);
  const { clock, weather } = cloud.world;
  addStorm(cloud.world, options);
  const run = observe(cloud);
  const backend = new Backend(cloud);
  const policy: PolicyObservations = {
    asked: [],
    stops: [],
    digests: new Map(),
    remembered: [],
    disagreements: [],
  };
  const chance = new Random(`work ${seed}`);
  const races = new Races({ cloud, backend, chance, run, policy });
  const rounds = Math.ceil((RACING_PART * notifications) / 7);
  const erased = schedule(cloud, backend, chance, run, policy, notifications - 7 * rounds);
  let dyingErasures = Promise.resolve();
  for (let round = 0; round < rounds; round++) {
    clock.after(chance.fraction() * (SENDING_FOR - 40 * MINUTE), () => {
      void races.runAll(`race${round}`);
      dyingErasures = dyingErasures.then(() => races.eraseAndDie(`race${round}-gone`));
    });
  }

  await clock.advance(SENDING_FOR);
  await drain(cloud, run);
  Object.assign(weather, new Weather());
  await collectEvidence(cloud, backend, run);
  for (const [
    key,
    {
      notifications: [item],
    },
  ] of run.events) {
    const digest =
      item?.reason === 'digested' &&
      item.decisions.findLast(({ reason }) => reason === 'digested')?.detail;
    if (digest) policy.digests.set(key, await backend.get(`/v1/notifications/${digest}`));
  }
  const table = JSON.stringify([...(cloud.dynamodb.tables[0]?.items.values() ?? [])]);
  policy.remembered = [...erased, ...races.aftermath.erased].filter((user) => table.includes(user));

  const evidence = [...run.events.values()].flatMap((event) => event.notifications);
  policy.disagreements = await Array.fromAsync(disagreements(backend, races.aftermath, evidence));
  return {
    seed,
    fault_rate: faultRate,
    ...verdictOf(policy.asked.length, judgePolicy(run, policy)),
    stops: countBy(policy.stops.map(({ what }) => what)),
    races_of_each_kind: rounds,
    statuses: countBy(evidence.map(({ status, reason }) => reason ?? status)),
  };
}

async function* disagreements(
  backend: Backend,
  { rivals }: Aftermath,
  evidence: Evidence[],
): AsyncIterable<string> {
  for (const users of rivals) {
    let holders = 0;
    for (const user of users)
      holders += (await backend.get(`/v1/users/${user}/devices`)).items.length;
    if (holders !== 1)
      yield `agree: ${holders} of ${users.join(' and ')} have the token that both registered`;
  }
  for (const campaign of CAMPAIGNS) {
    const { counts = {} } = await backend.get(`/v1/campaigns/${campaign}`);
    const real = countBy(
      evidence.filter((one) => one.campaign === campaign).map(({ status }) => status),
    );
    if (!isDeepStrictEqual(counts, real))
      yield `agree: the campaign ${campaign} counts ${JSON.stringify(counts)}, and has ${JSON.stringify(real)}`;
  }
}

/** Gives the users whom it erases. */
function schedule(
  cloud: Cloud,
  backend: Backend,
  { fraction }: Random,
  run: Observations,
  policy: PolicyObservations,
  notifications: number,
): string[] {
  const { clock } = cloud.world;
  const stopAt = (
    delay: number,
    what: string,
    covers: Stop['covers'],
    method: string,
    path: string,
    body?: object,
  ): Stop => {
    const stop = {
      what,
      covers,
      askedAt: clock.now + delay,
      from: Number.POSITIVE_INFINITY,
      until: Number.POSITIVE_INFINITY,
    };
    clock.after(delay, () => {
      policy.stops.push(stop);
      void backend
        .request(method, path, JSON.stringify(body))
        .then(() => Object.assign(stop, { from: clock.now }));
    });
    return stop;
  };

  const erased: string[] = [];
  for (let number = 0; policy.asked.length < notifications; number++) {
    const user = `user-${number}-x`;
    const at = fraction() * (SENDING_FOR - 5 * MINUTE);
    const campaign = CAMPAIGNS[number % CAMPAIGNS.length];
    for (const [type, count] of Object.entries(BURST) as [Asked['type'], number][]) {
      for (let n = 0; n < count && policy.asked.length < notifications; n++) {
        const asked = {
          key: `n${policy.asked.length}`,
          type,
          user,
          campaign: type === 'offer' ? campaign : undefined,
        };
        policy.asked.push(asked);
        const to = { user_id: user, email: `${PRIVATE}-${user}@example.com` };
        // Most come at the same instant, and the rest about when a digest falls due.
        clock.after(at + (fraction() < 0.7 ? 0 : (1.9 + fraction() / 5) * MINUTE), () => {
          run.submissions.push({ eventId: asked.key, at: clock.now, wanted: [] });
          backend.emit(type, {
            event_id: asked.key,
            to,
            campaign: asked.campaign,
            data: { key: asked.key, note: PRIVATE },
          });
        });
        if (type === 'reminder' && fraction() < 0.5)
          stopAt(
            at + (2.15 + fraction()) * MINUTE,
            'cancel',
            (one) => one === asked,
            'POST',
            '/v1/cancellations',
            {
              key: asked.key,
            },
          );
      }
    }

    const [act, soon] = [fraction(), at + fraction() * 3 * MINUTE];
    const hasTopic = (one: Asked): boolean => one.user === user && one.type !== 'reminder';
    if (act < 0.3) {
      const off = { topics: { news: { email: false } } };
      stopAt(soon, 'opt-out', hasTopic, 'PATCH', `/v1/users/${user}/preferences`, off).user = user;
    } else if (act < 0.45) {
      stopAt(
        at + 2.11 * MINUTE,
        'erasure',
        (one) => one.user === user,
        'DELETE',
        `/v1/users/${user}`,
      );
      erased.push(user);
    }
  }

  stopAt(
    SENDING_FOR / 2,
    'campaign cancel',
    (one) => one.campaign === 'cancelled',
    'POST',
    '/v1/campaigns/cancelled/cancel',
  );
  for (let at = 5 * MINUTE; at < SENDING_FOR; at += 20 * MINUTE) {
    const pause = stopAt(
      at,
      'pause',
      (one) => one.campaign === 'paused',
      'POST',
      '/v1/campaigns/paused/pause',
    );
    clock.after(at + 10 * MINUTE, () => {
      pause.until = clock.now;
      void backend.request('POST', '/v1/campaigns/paused/resume');
    });
  }
  return erased;
}
