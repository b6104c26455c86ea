// The invariants on every channel, judged from what the stand-ins were asked. Like checker.ts, it
// shares no code with the product.
import {
  CAP,
  type ChannelObservations,
  type Ending,
  FALLBACK_AFTER,
  type Request,
  type Send,
  TOLD,
} from './channels-record.ts';
import { CLOSED, isBulk, mayRepeat, silences } from './checker.ts';
import type { Observations } from './record.ts';

const GRACE = 5000;

/** A duplicate or repeat begins with its channel, and a loss with its channel, class and status. */
export interface Judgement {
  violations: string[];
  duplicates: string[];
  lost: string[];
  /** Accepted again under one collapse key or webhook id. */
  repeats: string[];
}

const targetsOf = ({ person }: Request, channel: string): string[] =>
  ({
    email: [person.email],
    inbox: [person.id],
    push: person.devices,
    webhook: [...person.hooks.keys()],
  })[channel] ?? [person.phone];

const isDead = (to: string): boolean => /^bounce\+|-gone$/.test(to);
const hasSaidStop = (channel: string, to: string): boolean =>
  channel === 'sms' && to.endsWith('0001');
const optedOutAt = (request: Request, channel: string): number | undefined =>
  isBulk(request.kind) && ['email', 'push'].includes(channel)
    ? request.person.optedOutAt
    : undefined;

export function judgeChannels(run: Observations, seen: ChannelObservations): Judgement {
  const found: Judgement = { violations: [], duplicates: [], lost: [], repeats: [] };
  const sends = Map.groupBy(seen.sends, ({ channel, key, to }) => `${channel} ${key} ${to}`);
  const endings = Map.groupBy(seen.endings, ({ channel, key }) => `${channel} ${key}`);

  for (const [name, own] of sends) {
    const [first, ...again] = own.filter(({ accepted }) => accepted);
    for (const { repeatKey, channel } of again)
      found[
        channel !== 'email' && repeatKey && repeatKey === first?.repeatKey
          ? 'repeats'
          : 'duplicates'
      ].push(name);
    for (const fault of onTheWire(own, seen)) found.violations.push(`${fault} (${name})`);
  }

  const asked = new Set<string>();
  for (const request of seen.requests) {
    const { key, kind, person } = request;
    const mailed =
      !isDead(person.email) &&
      sends.get(`email ${key} ${person.email}`)?.some(({ accepted }) => accepted);
    for (const channel of request.channels) {
      const ended = endings.get(`${channel} ${key}`) ?? [];
      const standsBy = request.hasFallback && channel === 'sms';
      for (const to of targetsOf(request, channel)) {
        const name = `${channel} ${key} ${to}`;
        const own = sends.get(name) ?? [];
        asked.add(name);
        for (const fault of byTheRules(request, own, run))
          found.violations.push(`${fault} (${kind} ${name})`);
        const stopped = person.erasedAt || ended.some((ending) => wasStopped(ending, request));
        const unreachable = isDead(to) || hasSaidStop(channel, to);
        // A STOP suppresses the number, and Kakao goes to the same one.
        const saidStop = channel === 'kakao' && to.endsWith('0001');
        if (
          stopped ||
          unreachable ||
          saidStop ||
          (standsBy && mailed) ||
          own.some(({ accepted }) => accepted)
        )
          continue;
        found.lost.push(`${channel}/${kind}/${ended.find(admitsLoss)?.status} ${key} ${to}`);
        if (!ended.some(admitsLoss))
          found.violations.push(
            `1: it never went, and the evidence does not say so (${kind} ${name})`,
          );
      }
    }
  }
  const heard = seen.sends.filter(({ channel, accepted }) => channel === 'outcome' && accepted);
  const told = new Set(
    heard
      .map(({ body = '' }) => JSON.parse(body).metadata)
      .map((one) => `${one.notification_id} ${one.status}`),
  );
  // An erased notification has no key.
  for (const { id, key, channel, status } of seen.endings)
    if (
      key &&
      channel !== 'outcome' &&
      TOLD.some((one) => one === status) &&
      !told.has(`${id} ${status}`)
    )
      found.lost.push(`outcome ${id} ${status}`);
  for (const [name, [first]] of sends)
    if (first?.channel !== 'outcome' && !asked.has(name))
      found.violations.push(`1: nobody asked for ${name}`);

  found.violations.push(...overall(run, seen));
  return found;
}

/** An opt-out excuses only what was closed after it had been asked for. */
const wasStopped = ({ capped, closedAt, channel }: Ending, request: Request): boolean =>
  capped ||
  (optedOutAt(request, channel) !== undefined && Number(request.person.askedToStopAt) <= closedAt);

const admitsLoss = ({ status }: Ending): boolean => status === 'failed' || status === 'unconfirmed';

/** What holds of the calls for one message to one address, whoever asked for it. */
function* onTheWire(own: Send[], { knownDead }: ChannelObservations): Iterable<string> {
  if (new Set(own.map(({ notification }) => notification)).size > 1)
    yield '2: one key made two notifications';
  if (own[0]?.channel === 'inbox' && own.length > 1) yield '2: an inbox item appears twice';
  const keyed = own.filter(({ channel }) => ['push', 'webhook', 'outcome'].includes(channel));
  if (keyed.some(({ repeatKey }) => !repeatKey || repeatKey !== own[0]?.repeatKey))
    yield '3: its calls do not share one id';
  for (const { inLedger, verified, at, to } of own) {
    if (!inLedger) yield '3: a call was made before its attempt was in the ledger';
    if (verified === false) yield 'webhook: the signature does not verify';
    if (at >= (knownDead.get(to) ?? Number.POSITIVE_INFINITY) + GRACE)
      yield '4: a dead device was called again';
  }
}

function* byTheRules(request: Request, own: Send[], run: Observations): Iterable<string> {
  const { kind, person, hasFallback, arrivedBy } = request;
  for (const [index, { at, channel, provider, repeatKey }] of own.entries()) {
    const follows = (time?: number): boolean => time !== undefined && at >= time + GRACE;
    if (follows(optedOutAt(request, channel))) yield '4: it was sent after an opt-out';
    if (follows(person.erasedAt)) yield '4: it was sent after an erasure';
    if (hasFallback && channel === 'sms') {
      if (follows(arrivedBy)) yield 'fallback: it was sent although the email had arrived';
      // An event's time is in whole seconds.
      if (at < request.at + FALLBACK_AFTER - 1000) yield 'fallback: it was sent early';
    }

    const doubts = own.slice(0, index).filter(({ refused }) => !refused);
    const doubt = doubts.at(-1);
    if (!doubt || channel === 'inbox') continue;
    const isIdempotent =
      repeatKey !== undefined && provider === doubt.provider && repeatKey === doubt.repeatKey;
    if (!isIdempotent && !mayRepeat(kind, doubts, provider, at, run))
      yield `3: ${provider} was called ${Math.round((at - doubt.at) / 1000)} s after a call to ${doubt.provider} that may have sent it`;
  }
}

function* overall(
  run: Observations,
  { people, requests, sends, endings, remembered }: ChannelObservations,
): Iterable<string> {
  const accepted = sends.filter((send) => send.accepted);
  const called = new Set(
    sends
      .filter((send) => send.accepted || isDead(send.to))
      .map(({ notification }) => notification),
  );
  for (const { id, channel, status } of endings) {
    if (!CLOSED.includes(status)) yield `1: ${channel} ${id} ended ${status}`;
    if (channel !== 'inbox' && ['sent', 'delivered'].includes(status) && !called.has(id))
      yield `5: ${channel} ${id} is ${status}, and nobody took it`;
  }
  // A run is shorter than the cap's day, so each user has one window.
  const pushed = new Set(
    accepted.filter(({ channel }) => channel === 'push').map(({ key }) => key),
  );
  const offers = requests.filter(({ kind, key }) => kind === 'marketing' && pushed.has(key));
  for (const [{ id }, { length }] of Map.groupBy(offers, ({ person }) => person))
    if (length > CAP) yield `6: ${id} was pushed ${length} offers, over the cap of ${CAP}`;
  for (const { id, erasedAt } of people)
    if (
      erasedAt &&
      sends.some(
        ({ channel, at, body }) =>
          channel === 'outcome' && at >= erasedAt + GRACE && body?.includes(id),
      )
    )
      yield `4: an outcome named ${id} after the erasure`;
  for (const id of remembered) yield `4: ${id} was erased, and is still in the ledger`;
  // A user's own endpoint, their dead device or their STOP raises no alarm.
  const usersOwn = [
    ...endings.filter(({ channel }) => channel === 'webhook').map(({ id }) => id),
    ...sends
      .filter(({ channel, to }) => to.endsWith('-gone') || hasSaidStop(channel, to))
      .map(({ notification }) => notification),
  ];
  yield* silences(
    endings.map(({ id, status }) => ({ notification_id: id, status })),
    run,
    new Set(usersOwn),
  );
  if (run.deadLetters > 0) yield `1: ${run.deadLetters} messages were dead-lettered`;
  for (const leak of run.leaks) yield `8: ${leak}`;
  for (const defect of run.defects) yield `AWS: ${defect}`;
}
