// Writes that must agree, and choices that must reach no further than they should. Each race has
// its own users.
import type { Cloud } from '../../sandbox/cloud.ts';
import type { Random } from '../../sandbox/random.ts';
import type { Fate } from '../../sandbox/weather.ts';
import type { Backend } from './backend.ts';
import type { Asked, PolicyObservations, Stop } from './policy-checker.ts';
import { type Observations, PRIVATE } from './record.ts';
import { keyedType } from './stack.ts';

const MINUTE = 60_000;

export const RACE_TYPES = {
  // Its wait outlasts any delay in taking the newer event in.
  twin: keyedType('twin', 'transactional', { delay: '30m', cancelKey: '{{ user.user_id }}' }),
  tip: keyedType('tip', 'transactional', { topic: 'news' }),
  // Never sent. It makes the stack take push tokens.
  alert: keyedType('alert', 'security', {
    expiresAfter: '1h',
    channels: { push: { title: 'Alert' } },
  }),
};

export interface Stage {
  cloud: Cloud;
  backend: Backend;
  chance: Random;
  run: Observations;
  policy: PolicyObservations;
}

/** What is left to look at once the run is over. */
export interface Aftermath {
  erased: string[];
  /** Pairs of users who registered one token at once. */
  rivals: string[][];
}

const MISHAPS: Fate[] = [
  { before: 'hang' },
  { after: 'hang' },
  { before: 'crash' },
  { after: 'crash' },
];

export class Races {
  readonly aftermath: Aftermath = { erased: [], rivals: [] };
  readonly #stage: Stage;
  /** Set while an erasure waits for the API to die just after its mark. */
  #dying?: () => void;

  /** Call it after the storm has been added. */
  constructor(stage: Stage) {
    this.#stage = stage;
    const { weather } = stage.cloud.world;
    const [usual, { fraction }] = [weather.fate, stage.chance];
    weather.fate = (call): Fate => {
      const fate = usual(call);
      if (fate.before || !/^(PutItem|TransactWriteItems)$/.test(call.operation)) return fate;
      const written = JSON.stringify(call.input);
      if (this.#dying && written.includes('"hasRowsLeft"') && written.includes('"address#')) {
        this.#dying();
        return { after: 'crash' };
      }
      const isRaced = /"S":"(newest#|devices")/.test(written) && fraction() < 0.3;
      return isRaced ? (MISHAPS[Math.floor(fraction() * MISHAPS.length)] ?? fate) : fate;
    };
  }

  /** One of each race. It asks for seven notifications. */
  async runAll(name: string): Promise<void> {
    await Promise.all([
      this.#twins(`${name}-twin`),
      this.#rebooking(`${name}-guest`),
      this.#desk(`${name}-desk`),
      this.#phone(`${name}-phone`),
    ]);
  }

  /**
   * The caller never tries again, so only sweep can finish it. One at a time, since the API's death
   * must be this erasure's.
   */
  async eraseAndDie(user: string): Promise<void> {
    const { cloud } = this.#stage;
    await this.#call('PATCH', `/v1/users/${user}`, {
      email: `${PRIVATE}-${user}@example.com`,
      name: user,
    });
    await this.#call('POST', `/v1/users/${user}/devices`, { kind: 'fcm', token: `token-${user}` });
    this.#dying = (): void => {
      this.#dying = undefined;
    };
    while (this.#dying) {
      const { status } = await cloud.api.serve({
        method: 'DELETE',
        path: `/v1/users/${user}`,
        headers: {},
        body: Buffer.alloc(0),
      });
      if (status < 500) this.#dying = undefined;
      await this.#wait(5000);
    }
    this.aftermath.erased.push(user);
  }

  /** Two events with one cancelKey, in one second. */
  async #twins(user: string): Promise<void> {
    await this.#untilNextSecond();
    this.#emit({ key: `${user}-old`, type: 'twin', user, isReplaced: true });
    await this.#wait(1 + this.#stage.chance.fraction() * 30);
    this.#emit({ key: `${user}-new`, type: 'twin', user });
  }

  /** A reminder that is emitted as soon as the cancel of its key has been answered. */
  async #rebooking(user: string): Promise<void> {
    await this.#untilNextSecond();
    await this.#call('POST', '/v1/cancellations', { key: `${user}-again` });
    this.#emit({ key: `${user}-again`, type: 'reminder', user });
  }

  /**
   * Two users at one address. One opts out by the API, before that address has been seen with them.
   */
  async #desk(name: string): Promise<void> {
    const { cloud, policy } = this.#stage;
    const [leaver, stayer, email] = [`${name}-a`, `${name}-b`, `${PRIVATE}-${name}@example.com`];
    const askedAt = cloud.world.clock.now;
    await this.#call('PATCH', `/v1/users/${leaver}/preferences`, {
      topics: { news: { email: false } },
    });
    const covers: Stop['covers'] = ({ user, type }) =>
      type === 'tip' && (user === leaver || user === name);
    policy.stops.push({
      what: 'opt-out',
      user: leaver,
      covers,
      askedAt,
      from: cloud.world.clock.now,
      until: Number.POSITIVE_INFINITY,
    });
    this.#emit(
      { key: `${leaver}-reminder`, type: 'reminder', user: leaver },
      { user_id: leaver, email },
    );
    // An event's record is written alongside its addresses, and a little later they are in place
    // too.
    while ((await this.#call('GET', `/v1/events/${leaver}-reminder`)) !== 200)
      await this.#wait(MINUTE);
    await this.#wait(20 * MINUTE);
    this.#emit({ key: `${leaver}-tip`, type: 'tip', user: leaver }, { user_id: leaver, email });
    this.#emit({ key: `${stayer}-tip`, type: 'tip', user: stayer }, { user_id: stayer, email });
    this.#emit({ key: `${name}-tip`, type: 'tip', user: name }, { email });
  }

  /** Two users register one push token at once. */
  async #phone(name: string): Promise<void> {
    const users = [`${name}-a`, `${name}-b`];
    await Promise.all(
      users.map((user) =>
        this.#call('POST', `/v1/users/${user}/devices`, { kind: 'fcm', token: name }),
      ),
    );
    this.aftermath.rivals.push(users);
  }

  #emit(
    asked: Asked,
    to: object = { user_id: asked.user, email: `${PRIVATE}-${asked.user}@example.com` },
  ): void {
    const { cloud, backend, run, policy } = this.#stage;
    policy.asked.push(asked);
    run.submissions.push({ eventId: asked.key, at: cloud.world.clock.now, wanted: [] });
    backend.emit(asked.type, { event_id: asked.key, to, data: { key: asked.key, note: PRIVATE } });
  }

  async #call(method: string, path: string, body?: object): Promise<number> {
    return (await this.#stage.backend.request(method, path, JSON.stringify(body))).status;
  }

  #wait(milliseconds: number): Promise<void> {
    return new Promise((resolve) => this.#stage.cloud.world.clock.after(milliseconds, resolve));
  }

  #untilNextSecond(): Promise<void> {
    return this.#wait(1000 - (this.#stage.cloud.world.clock.now % 1000));
  }
}
