import { createECDH, type ECDH } from 'node:crypto';
import type { Cloud } from '../../sandbox/cloud.ts';
import type { Random } from '../../sandbox/random.ts';
import type { Backend } from './backend.ts';
import {
  CAP,
  type ChannelObservations,
  FALLBACK_AFTER,
  type Person,
  type Request,
} from './channels-record.ts';
import { type Kind, type Observations, PRIVATE } from './record.ts';
import { keyedType } from './stack.ts';

const MINUTE = 60_000;
export const SENDING_FOR = 120 * MINUTE;

const [KEY, NOTE] = ['{{ data.key }}', '{{ data.note }}'];
const TEMPLATES: Record<string, object> = {
  email: { subject: KEY, text: NOTE },
  inbox: { title: KEY, body: NOTE },
  push: { title: KEY, body: NOTE },
  sms: { text: `${KEY} ${NOTE}` },
  kakao: { templateId: 'KA01TP', variables: { key: KEY, note: NOTE } },
  webhook: { data: { key: KEY, note: NOTE } },
};

/**
 * What each user is sent. The bulk types wait a minute, so that opt-outs and erasures find them
 * waiting.
 */
const PLAN: Record<string, { kind: Kind; channels: string[]; count: number; rest?: object }> = {
  code: {
    kind: 'security',
    channels: ['email', 'sms'],
    count: 2,
    rest: { expiresAfter: '24h', fallback: { channel: 'sms', after: `${FALLBACK_AFTER / 1000}s` } },
  },
  alert: { kind: 'security', channels: ['push'], count: 1, rest: { expiresAfter: '24h' } },
  order: { kind: 'transactional', channels: Object.keys(TEMPLATES), count: 1 },
  offer: {
    kind: 'marketing',
    channels: ['push'],
    count: 4,
    rest: {
      topic: 'news',
      delay: '1m',
      repeatWindow: false,
      frequencyCap: { limit: CAP, per: '24h' },
    },
  },
  roundup: {
    kind: 'digest',
    channels: ['email', 'inbox', 'webhook'],
    count: 1,
    rest: { topic: 'news', delay: '1m' },
  },
};

export const TYPES = Object.fromEntries(
  Object.entries(PLAN).map(([name, { kind, channels, rest }]) => [
    name,
    keyedType(name, kind, {
      channels: Object.fromEntries(channels.map((channel) => [channel, TEMPLATES[channel]])),
      ...rest,
    }),
  ]),
);

export const countOf = (requests: Request[]): number =>
  requests.reduce((sum, { channels }) => sum + channels.length, 0);

/** One browser's keys, which every subscription shares. */
export interface Browser {
  pair: ECDH;
  auth: Buffer;
}

export function newBrowser({ bytes }: Random): Browser {
  const pair = createECDH('prime256v1');
  pair.setPrivateKey(bytes(32));
  return { pair, auth: bytes(16) };
}

/** Registers users' devices until their requests add up to `notifications`. */
export async function enrol(
  { world: { clock } }: Cloud,
  backend: Backend,
  { fraction }: Random,
  { pair, auth }: Browser,
  notifications: number,
): Promise<Person[]> {
  const each = Object.values(PLAN).reduce(
    (sum, { channels, count }) => sum + channels.length * count,
    0,
  );
  const people: Person[] = [];
  for (let number = 0; number * each < notifications; number++) {
    const id = `user-${number}-x`;
    const mark = `${PRIVATE}-${id}`;
    // The stand-ins bounce this mailbox, take a number that ends in 0001 to have said STOP, and
    // call a "gone" device dead.
    const email =
      number % 4 === 1 ? `bounce+${mark}@simulator.amazonses.com` : `${mark}@example.com`;
    const phone = `+8210${2000 + (number % 8000)}${number % 11 === 6 ? '0001' : '5555'}`;
    const person: Person = { id, email, phone, devices: [], hooks: new Map() };
    const register = async (device: object): Promise<string> => {
      const { status, body } = await clock.until(
        backend.request('POST', `/v1/users/${id}/devices`, JSON.stringify(device)),
      );
      if (status !== 200) throw new Error(`A device was refused: ${body}`);
      return JSON.parse(body).secret;
    };
    for (let left = 1 + Math.floor(fraction() * 3); left > 0; left--) {
      const token = `${mark}-${left}${fraction() < 0.2 ? '-gone' : ''}`;
      const endpoint =
        fraction() < 0.5 && `https://updates.push.services.mozilla.com/wpush/v2/${token}`;
      const keys = { p256dh: pair.getPublicKey('base64url'), auth: auth.toString('base64url') };
      await register(endpoint ? { kind: 'webpush', endpoint, keys } : { kind: 'fcm', token });
      person.devices.push(endpoint || token);
    }
    for (let left = 1 + Math.floor(fraction() * 2); left > 0; left--) {
      const url = `https://hooks.example.com/${mark}-${left}`;
      person.hooks.set(url, await register({ kind: 'webhook', url }));
    }
    people.push(person);
  }
  return people;
}

/**
 * Each user's events come within five minutes, and the offers at one instant, to race for the cap.
 */
export function scheduleRequests(
  { world: { clock, weather } }: Cloud,
  backend: Backend,
  { fraction }: Random,
  run: Observations,
  { people, requests }: ChannelObservations,
): void {
  let behindUntil = 0;
  const { streamCopies } = weather;
  weather.streamCopies = (): number[] =>
    streamCopies().map((delay) => Math.max(delay, behindUntil - clock.now));

  const lookForArrival = async (request: Request): Promise<void> => {
    const { notifications = [] } = JSON.parse(
      (await backend.request('GET', `/v1/events/${request.key}`)).body,
    );
    if (
      notifications.some(
        ({ channel, status }: Record<string, string>) =>
          channel === 'email' && status === 'delivered',
      )
    )
      request.arrivedBy = clock.now;
  };

  for (const [number, person] of people.entries()) {
    const start = ((number + fraction()) / people.length) * (SENDING_FOR - 10 * MINUTE);
    const last = start + 5 * MINUTE;
    for (const [type, { kind, channels, count }] of Object.entries(PLAN)) {
      for (let n = 0; n < count; n++) {
        const delay =
          kind === 'marketing' || kind === 'digest' ? last : start + fraction() * 5 * MINUTE;
        const key = `key-${requests.length}`;
        const request: Request = {
          key,
          kind,
          person,
          channels,
          at: clock.now + delay,
          hasFallback: type === 'code',
        };
        requests.push(request);
        const to = { user_id: person.id, email: person.email, phone: person.phone };
        const emit = (): void =>
          backend.emit(type, { event_id: key, to, data: { key, note: PRIVATE } });
        run.submissions.push({ eventId: key, at: request.at, wanted: [] });
        clock.after(delay, emit);
        if (fraction() < 0.06) clock.after(delay, emit);
        if (request.hasFallback)
          clock.after(delay + FALLBACK_AFTER - 15_000, () => void lookForArrival(request));
      }
    }

    const stop = (
      field: 'optedOutAt' | 'erasedAt',
      wait: number,
      method: string,
      path: string,
      body?: object,
    ): void =>
      void clock.after(last + wait, () => {
        person.askedToStopAt = clock.now;
        const asking = backend.request(
          method,
          `/v1/users/${person.id}${path}`,
          JSON.stringify(body),
        );
        void asking.then(() => Object.assign(person, { [field]: clock.now }));
      });
    const soon = (0.1 + fraction()) * MINUTE;
    if (number % 7 === 2) {
      stop('optedOutAt', soon, 'PATCH', '/preferences', {
        topics: { news: { email: false, push: false } },
      });
    } else if (number % 20 === 14) {
      stop('erasedAt', soon, 'DELETE', '');
    } else if (number % 20 === 0) {
      // Just after the bulk types have gone, with their outcomes still in the stream.
      stop('erasedAt', 1.25 * MINUTE, 'DELETE', '');
      clock.after(last + MINUTE, () => {
        behindUntil = clock.now + MINUTE / 2;
      });
    }
  }
}
