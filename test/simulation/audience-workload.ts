// What the app and its users do in a run with tenants and lists.

import type { Cloud } from '../../sandbox/cloud.ts';
import type { Random } from '../../sandbox/random.ts';
import type { Json } from '../../sandbox/template.ts';
import { type AudienceRecord, keyOf, type Mail, type Stop, TENANTS } from './audience-record.ts';
import type { Backend } from './backend.ts';
import { PRIVATE } from './record.ts';

const SECOND = 1000;
const MINUTE = 60 * SECOND;
/** The catalog's `unlessRead` and `delay`, and the window of its quicker digest. */
export const WAIT = 2 * MINUTE;
const COMMENTERS = 6;
const COMMENTS = 3;
/** More than two of a fan-out's pages. */
const CROWD = 230;
const NEVER = Number.POSITIVE_INFINITY;

export const inTenant = (tenant: string): string => (tenant ? `?tenant=${tenant}` : '');

/** The users of one round, who are in no other, and the events that they get. */
interface Round {
  name: string;
  at: number;
  users: string[];
  /** Joins each list once its events have been taken in, and so must get none of them. */
  latecomer: string;
}

export class Workload {
  readonly record: AudienceRecord = {
    wanted: [],
    stops: [],
    frequencies: [],
    inboxes: [],
    evidence: new Map(),
    unfinished: [],
  };
  /** What is done before the storm: profiles, and who is on which list. */
  readonly setUp: { kind: string; records: object[] }[] = [];
  readonly #cloud: Cloud;
  readonly #backend: Backend;
  readonly #chance: Random;
  /** Each is started that long after the storm begins. */
  readonly #plan: [delay: number, act: () => Promise<unknown>][] = [];

  constructor(cloud: Cloud, backend: Backend, chance: Random) {
    this.#cloud = cloud;
    this.#backend = backend;
    this.#chance = chance;
  }

  get #now(): number {
    return this.#cloud.world.clock.now;
  }

  start(): void {
    const { clock } = this.#cloud.world;
    for (const mail of this.record.wanted) mail.at += clock.now;
    for (const [delay, act] of this.#plan) clock.after(delay, () => void act());
  }

  #round(name: string, at: number, size: number): Round {
    const [latecomer = '', ...users] = Array.from({ length: size + 1 }, (_, n) => `u${name}-${n}`);
    const profiles = [latecomer, ...users].map((id) => ({
      user_id: id,
      email: `${PRIVATE}-${id}@example.com`,
    }));
    this.setUp.push({ kind: 'profiles', records: profiles });
    return { name, at, users, latecomer };
  }

  /** Some of `users`, put on a list. */
  #fill(tenant: string, list: string, users: string[], part: number): string[] {
    const members = users.filter(() => this.#chance.fraction() < part);
    const records = members.map((user_id) => ({ list, user_id, tenant: tenant || undefined }));
    this.setUp.push({ kind: 'members', records });
    return members;
  }

  /** One notice to a list that takes a fan-out several pages, in two tenants. */
  addCrowd(name: string, at: number): void {
    const round = this.#round(name, at, CROWD);
    for (const [tenant, part] of [
      ['red', 0.95],
      ['blue', 0.2],
    ] as const) {
      const members = this.#fill(tenant, name, round.users, part);
      const mails = members.map((user) => ({ tenant, eventId: name, user, at, isComment: false }));
      this.record.wanted.push(...mails);
      this.#emit(round, 'notice', { tenant, eventId: name, at, to: [{ list: name }] });
      for (const user of members.filter(() => this.#chance.fraction() < 0.1)) {
        // Some leave as the fan-out runs, and some about when their mail goes.
        const when = at + (this.#chance.fraction() < 0.5 ? 2 * SECOND : WAIT) * this.#about(1);
        this.#leave(when, { tenant, user }, [name]);
      }
    }
  }

  /** A few comments to two lists, in every tenant, while their users read, leave and choose. */
  addThread(name: string, at: number): void {
    const round = this.#round(name, at, COMMENTERS);
    const lists = [`${name}:issue`, `${name}:project`];
    for (const tenant of TENANTS) {
      const [watchers = [], team = []] = lists.map((list) =>
        this.#fill(tenant, list, round.users, 0.55),
      );
      const [author = '', named = ''] = round.users.toSorted(() => this.#chance.fraction() - 0.5);
      const readers = [...new Set([...watchers, ...team, named])].filter((user) => user !== author);

      for (let n = 0; n < COMMENTS; n++) {
        const event = { tenant, eventId: `${name}-${n}`, at: at + n * 40 * SECOND };
        const to = [...lists.map((list) => ({ list })), { user_id: named }];
        this.#emit(round, 'comment', { ...event, to, except: [author] });
        const mails = readers.map((user) => ({ ...event, user, isComment: true }));
        this.record.wanted.push(...mails);
        for (const mail of mails) if (this.#chance.fraction() < 0.3) this.#read(mail);
        if (this.#chance.fraction() < 0.12) this.#cancel(event);
      }
      for (const user of readers)
        this.#addChoices(round, { tenant, user }, user === named ? [] : lists);
    }
  }

  #addChoices({ name, at }: Round, who: Pick<Mail, 'tenant' | 'user'>, lists: string[]): void {
    const { fraction } = this.#chance;
    if (fraction() < 0.6) this.#choose(at - MINUTE, who, fraction() < 0.7 ? 'burst' : 'slow');
    if (fraction() < 0.25)
      this.#choose(at + this.#aboutASend(), who, fraction() < 0.5 ? 'instant' : 'burst');

    const act = fraction();
    const when = at + this.#aboutASend();
    if (act < 0.15 && lists.length > 0) this.#leave(when, who, lists);
    // They are named directly, so this must stop nothing.
    else if (act < 0.5 && lists.length === 0)
      this.#plan.push([when, () => this.#remove(who, `${name}:issue`)]);
    else if (act > 0.93 && who.tenant) this.#optOut(when, who);
  }

  /** About `factor`, give or take a tenth. */
  #about(factor: number): number {
    return factor * (0.9 + this.#chance.fraction() / 5);
  }

  /** Mostly about when a mail goes by itself or in its digest, and otherwise any time before. */
  #aboutASend(): number {
    const kind = this.#chance.fraction();
    if (kind < 0.4) return this.#chance.fraction() * 2 * WAIT;
    return this.#about(kind < 0.7 ? WAIT : 2 * WAIT);
  }

  /** Once it has been taken in, a latecomer joins, and the app sends the event again. */
  #emit(
    { latecomer }: Round,
    type: string,
    event: Pick<Mail, 'tenant' | 'eventId' | 'at'> & {
      to: { list?: string; user_id?: string }[];
      except?: string[];
    },
  ): void {
    const { tenant, eventId, at, to, except } = event;
    const data = { key: keyOf(event), cancel: eventId, note: PRIVATE };
    const detail = { event_id: eventId, tenant: tenant || undefined, to, except, data };
    this.#plan.push([
      at,
      async () => {
        this.#backend.emit(type, detail);
        // By then all the round's events have been emitted.
        await this.#sleep(COMMENTS * MINUTE);
        while (!(await this.#json('GET', `/v1/events/${eventId}${inTenant(tenant)}`)).lists?.length)
          await this.#sleep(MINUTE);
        await this.#json('PUT', `/v1/lists/${to[0]?.list}/members/${latecomer}${inTenant(tenant)}`);
        await this.#sleep(SECOND);
        if (this.#chance.fraction() < 0.5) this.#backend.emit(type, detail);
      },
    ]);
  }

  #stop(delay: number, stop: Omit<Stop, 'from'>, act: () => Promise<unknown>): void {
    this.#plan.push([
      delay,
      async () => {
        const asked = { ...stop, from: NEVER };
        this.record.stops.push(asked);
        await act();
        asked.from = this.#now;
      },
    ]);
  }

  #remove({ tenant, user }: Pick<Mail, 'tenant' | 'user'>, list: string): Promise<unknown> {
    return this.#json('DELETE', `/v1/lists/${list}/members/${user}${inTenant(tenant)}`);
  }

  #leave(delay: number, who: Pick<Mail, 'tenant' | 'user'>, lists: string[]): void {
    const covers = ({ tenant, user }: Mail): boolean => tenant === who.tenant && user === who.user;
    this.#stop(delay, { reason: 'left_list', covers }, () =>
      Promise.all(lists.map((list) => this.#remove(who, list))),
    );
  }

  #optOut(delay: number, who: Pick<Mail, 'tenant' | 'user'>): void {
    const covers = ({ tenant, user }: Mail): boolean => tenant === who.tenant && user === who.user;
    this.#stop(delay, { reason: 'unsubscribed', covers }, () =>
      this.#patch(who, { topics: { news: { email: false } } }),
    );
  }

  #cancel(event: Pick<Mail, 'tenant' | 'eventId' | 'at'>): void {
    const covers = (mail: Mail): boolean => keyOf(mail) === keyOf(event);
    const body = { key: event.eventId, tenant: event.tenant || undefined };
    this.#stop(event.at + SECOND + this.#aboutASend(), { reason: 'cancelled', covers }, () =>
      this.#json('POST', '/v1/cancellations', body),
    );
  }

  #choose(delay: number, who: Pick<Mail, 'tenant' | 'user'>, frequency: string): void {
    this.#plan.push([
      delay,
      async () => {
        const change = { ...who, frequency, askedAt: this.#now, from: NEVER };
        this.record.frequencies.push(change);
        await this.#patch(who, { frequencies: { news: frequency } });
        change.from = this.#now;
      },
    ]);
  }

  #patch({ tenant, user }: Pick<Mail, 'tenant' | 'user'>, patch: object): Promise<unknown> {
    return this.#json('PATCH', `/v1/users/${user}/preferences${inTenant(tenant)}`, patch);
  }

  /** As their browser would. The item may not be in the inbox yet, and then nothing is read. */
  #read(mail: Mail): void {
    const { tenant, user } = mail;
    this.#plan.push([
      mail.at + this.#aboutASend(),
      async () => {
        const request = { expires_in: 86_400, tenant: tenant || undefined };
        const { token } = await this.#json('POST', `/v1/users/${user}/tokens`, request);
        const headers = { authorization: `Bearer ${token}` };
        const { items } = await this.#json('GET', '/v1/inbox', undefined, headers);
        this.record.inboxes.push({ tenant, keys: items.map(({ title }: Json) => title) });
        const item = items.find(({ title }: Json) => title === keyOf(mail));
        if (!item) return;
        const stop: Stop = { reason: 'already_read', covers: (one) => one === mail, from: NEVER };
        this.record.stops.push(stop);
        await this.#json('POST', `/v1/inbox/${item.id}/read`, undefined, headers);
        stop.from = this.#now;
      },
    ]);
  }

  async #json(method: string, path: string, body?: object, headers = {}) {
    const reply = await this.#backend.request(method, path, JSON.stringify(body), () => headers);
    const isExpected =
      reply.status < 300 || (reply.status === 404 && path.startsWith('/v1/events'));
    if (!isExpected) throw new Error(`${method} ${path} gave ${reply.status}: ${reply.body}`);
    return JSON.parse(reply.body || '{}');
  }

  #sleep(time: number): Promise<void> {
    return new Promise((resolve) => this.#cloud.world.clock.after(time, resolve));
  }
}
