import { createDecipheriv, hkdfSync } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import type { Cloud } from '../../sandbox/cloud.ts';
import type { Json } from '../../sandbox/template.ts';
import { type ChannelObservations, OUTCOMES_URL, type Send } from './channels-record.ts';
import type { Browser } from './channels-workload.ts';
import type { Observations } from './record.ts';

const CHANNELS: Record<string, string> = {
  webpush: 'push',
  fcm: 'push',
  sms: 'sms',
  solapi: 'kakao',
  webhook: 'webhook',
};
const PHONE = /(\+82|\b0)10\d{8}\b/;

/** RFC 8291. */
function decrypt(message: Buffer, { pair, auth }: Browser): string {
  const [salt, theirs] = [message.subarray(0, 16), message.subarray(21, 86)];
  const info = Buffer.concat([Buffer.from('WebPush: info\0'), pair.getPublicKey(), theirs]);
  const secret = Buffer.from(hkdfSync('sha256', pair.computeSecret(theirs), auth, info, 32));
  const derive = (name: string, size: number): Buffer =>
    Buffer.from(hkdfSync('sha256', secret, salt, `Content-Encoding: ${name}\0`, size));
  return `${createDecipheriv('aes-128-gcm', derive('aes128gcm', 16), derive('nonce', 12)).update(message.subarray(86, -16))}`;
}

/** The library reads the real clock, so it is shown the simulated one. */
function verifies(
  secret: string,
  body: string,
  headers: Record<string, string>,
  now: number,
): boolean {
  const real = Date.now;
  Date.now = (): number => now;
  try {
    new Webhook(secret).verify(body, headers);
    return true;
  } catch {
    return false;
  } finally {
    Date.now = real;
  }
}

/** What a request says of itself. */
function read(
  provider: string,
  input: Json,
  text: string,
): Pick<Send, 'channel' | 'key' | 'to' | 'repeatKey'> {
  const channel = input.url === OUTCOMES_URL ? 'outcome' : (CHANNELS[provider] ?? 'email');
  const key =
    channel === 'outcome' ? JSON.parse(text).event_id : (/\bkey-\d+\b/.exec(text)?.[0] ?? '');
  if (provider === 'fcm') {
    const { token, android } = JSON.parse(text).message;
    return { channel, key, to: token, repeatKey: android.collapse_key };
  }
  const { topic, 'webhook-id': id, 'idempotency-key': idempotencyKey } = input.headers ?? {};
  const address =
    channel === 'email'
      ? /[\w+-]+-x@[\w.]+/.exec(text)?.[0]
      : PHONE.exec(text)?.[0].replace(/^0/, '+82');
  return {
    channel,
    key,
    to: (/^web/.test(provider) ? input.url : address) ?? '',
    repeatKey: topic ?? id ?? idempotencyKey,
  };
}

const rowsOf = (cloud: Cloud): Json[] => [...(cloud.dynamodb.tables[0]?.items.values() ?? [])];

/** Watches every provider, beside what `observe` watches. */
export function observeChannels(
  cloud: Cloud,
  run: Observations,
  seen: ChannelObservations,
  browser: Browser,
): void {
  const { clock } = cloud.world;
  const rowOf = (id = ''): Json =>
    cloud.dynamodb.tables[0]?.get({ pk: { S: id }, sk: { S: 'notification' } });
  const lastAttempt = (id?: string): Json => rowOf(id)?.attempts.L.at(-1)?.M;
  const secrets = new Map(seen.people.flatMap(({ hooks }) => [...hooks]));
  secrets.set(OUTCOMES_URL, cloud.providers.secret('WebhookSecretArn'));
  const claims = new Set<string>();
  const outcomeRows = new Map<string, string>();

  // A stand-in accepts a message just before its call is shown.
  let taken = false;
  cloud.providers.onAccepted = (): void => {
    taken = true;
  };
  const watchSes = cloud.endpoint.onCall;
  cloud.endpoint.onCall = (call, fate, reply): void => {
    watchSes?.(call, fate, reply);
    const { service: provider, operation, input }: Json = call;
    // An erasure takes the event's id from a row, so it is noted as the row is written.
    if (input.Item?.type?.S === 'postroom:outcome' && input.Item.eventId)
      outcomeRows.set(input.Item.eventId.S, input.Item.pk.S);
    for (const { Put } of input.TransactItems ?? [])
      if (Put?.Item.type?.S === 'postroom:outcome' && Put.Item.eventId)
        outcomeRows.set(Put.Item.eventId.S, Put.Item.pk.S);
    if (!/^Send(Email|TextMessage)?$/.test(operation)) return;

    const text =
      provider === 'webpush'
        ? decrypt(input.body, browser)
        : `${input.body ?? JSON.stringify(input)}`;
    const wasTaken = taken;
    taken = false;
    if (/probe-[a-z]+-\d+/.test(text)) return;
    const said = read(provider, input, text);
    const notification =
      said.channel === 'outcome' ? outcomeRows.get(said.key) : /ntf_[0-9a-f]{32}/.exec(text)?.[0];
    const claim = lastAttempt(notification);
    const heard = fate.before ?? fate.after ?? reply;
    seen.sends.push({
      ...said,
      at: clock.now,
      provider,
      notification,
      accepted: provider === 'ses' ? reply?.status === 200 : wasTaken,
      refused:
        heard === 'refuse' ||
        (typeof heard === 'object' && heard.status >= 400 && heard.status < 500),
      inLedger: claim?.provider.S === provider && !claims.has(claim.id.S),
      ...(provider === 'webhook' && {
        body: text,
        verified: verifies(secrets.get(said.to) ?? '', text, input.headers, clock.now),
      }),
    });
    claims.add(claim?.id.S);
    if (said.channel === 'push' && !seen.knownDead.has(said.to))
      clock.after(2000, () => {
        if (lastAttempt(notification)?.outcome?.S === 'rejected' && !seen.knownDead.has(said.to))
          seen.knownDead.set(said.to, clock.now);
      });
  };

  const log = cloud.cloudwatch.log.bind(cloud.cloudwatch);
  cloud.cloudwatch.log = (from, line): void => {
    if (PHONE.test(line)) run.leaks.push(`${from} logged a phone number`);
    log(from, line);
  };
}

/**
 * Reads the inboxes, and how every notification ended: those for further devices and for outcomes
 * too.
 */
export function readLedger(cloud: Cloud, seen: ChannelObservations): void {
  const rows = rowsOf(cloud);
  const owners = new Map(seen.requests.map(({ key, person }) => [key, person.id]));
  for (const row of rows) {
    if (row.sk.S === 'notification') {
      const capped = JSON.stringify(row.decisions).includes('frequency_cap');
      const isOutcome = row.type.S === 'postroom:outcome';
      const [channel, key] = isOutcome
        ? ['outcome', row.eventId?.S]
        : [row.channel.S, row.dedupKey?.S];
      seen.endings.push({
        id: row.pk.S,
        key,
        channel,
        status: row.status.S,
        capped,
        closedAt: Number(row.decisions.L.at(-1)?.M.at.N),
      });
    } else if (row.sk.S.startsWith('inbox#')) {
      const item = { at: Number(row.at.N), key: row.title.S, to: owners.get(row.title.S) ?? '' };
      seen.sends.push({
        ...item,
        provider: 'inbox',
        channel: 'inbox',
        accepted: true,
        refused: false,
        inLedger: true,
      });
    }
  }
  const table = JSON.stringify(rows);
  seen.remembered = seen.people
    .filter(({ id, phone, erasedAt }) => erasedAt && (table.includes(id) || table.includes(phone)))
    .map(({ id }) => id);
}
