// Invariants 4, 6 and 11, judged from what SES was asked to send and what inboxes showed. Like
// checker.ts, it shares no code with the product.

import { type AudienceRecord, idOf, keyOf, type Mail, nameOf } from './audience-record.ts';
import { CLOSED, silences } from './checker.ts';
import type { Observations, ProviderCall } from './record.ts';

const GRACE = 5000;

const tenantIn = (key: string): string => key.split('/')[0] ?? '';

/** A mail's first line is its tenant's name, and its second lists the keys that it carries. */
function read(call: ProviderCall): { name: string; keys: string[]; user: string } {
  const [name = '', keys = ''] = call.text.split('\n');
  return { name, keys: keys.trim().split(' '), user: /-(u[\w-]+)@/.exec(call.to)?.[1] ?? '' };
}

const isDigest = (call: ProviderCall): boolean => call.subject.startsWith('digest');

export function judgeAudience(
  run: Observations,
  record: AudienceRecord,
): Record<'duplicates' | 'lost' | 'violations', string[]> {
  const wanted = new Map(record.wanted.map((mail) => [idOf(mail), mail]));
  const carriers = new Map<Mail, ProviderCall[]>();
  const violations: string[] = [];

  for (const call of run.calls.filter(({ notification }) => notification?.startsWith('ntf_'))) {
    const { name, keys, user } = read(call);
    if (keys.some((key) => nameOf(tenantIn(key)) !== name))
      violations.push(`11: a mail of ${name} to ${user} carries ${keys}`);
    if (isDigest(call) && call.subject !== `digest ${keys.length}`)
      violations.push(`6: "${call.subject}" holds ${keys.length} items`);

    for (const key of keys) {
      const mail = wanted.get(`${key} to ${user}`);
      if (!mail) {
        violations.push(unwanted(key, user, record));
        continue;
      }
      const broken = record.stops.find((stop) => call.at >= stop.from + GRACE && stop.covers(mail));
      if (broken) violations.push(`4: SES was called for ${idOf(mail)}, after ${broken.reason}`);
      if (call.messageId) carriers.set(mail, [...(carriers.get(mail) ?? []), call]);
    }
  }

  const duplicates: string[] = [];
  const lost: string[] = [];
  for (const mail of record.wanted) {
    const calls = carriers.get(mail) ?? [];
    const [first] = calls;
    if (new Set(calls.map(({ notification }) => notification)).size > 1)
      violations.push(`6: ${idOf(mail)} is in two different mails`);
    else if (calls.length > 1) duplicates.push(idOf(mail));
    if (first) violations.push(...faultsOfSent(mail, first, record));
    else if (!wasStopped(mail, record)) lost.push(idOf(mail));
  }

  for (const [id, { status }] of record.evidence)
    if (!CLOSED.includes(status)) violations.push(`1: ${id} ended ${status}`);
  for (const list of record.unfinished) violations.push(`1: the fan-out of ${list} never ended`);
  if (run.deadLetters > 0) violations.push(`1: ${run.deadLetters} messages were dead-lettered`);
  for (const { tenant, keys } of record.inboxes) {
    const foreign = keys.find((key) => ![tenant, ''].includes(tenantIn(key)));
    if (tenant && foreign) violations.push(`11: an inbox in ${tenant} showed ${foreign}`);
  }
  violations.push(...silences([...record.evidence.values()], run));
  violations.push(...run.leaks.map((leak) => `8: ${leak}`), ...run.defects);
  return { duplicates, lost, violations };
}

/** The user was excepted, joined too late, or is on that list only in another tenant. */
function unwanted(key: string, user: string, { wanted }: AudienceRecord): string {
  const isWantedElsewhere = wanted.some(
    (mail) => mail.user === user && key.endsWith(`/${mail.eventId}`) && keyOf(mail) !== key,
  );
  return `${isWantedElsewhere ? '11' : 'audience'}: ${key} went to ${user}, whom it was not for`;
}

/** If its evidence names a kind of stop, it must be a stop of that kind, in its own tenant. */
function wasStopped(mail: Mail, { stops, evidence }: AudienceRecord): boolean {
  const reasons: string[] = stops.filter((stop) => stop.covers(mail)).map(({ reason }) => reason);
  const own = evidence.get(idOf(mail));
  // One who leaves before the fan-out has reached them gets no notification.
  if (!own) return reasons.includes('left_list');
  return own.reason === 'digested' ? reasons.length > 0 : reasons.includes(own.reason ?? '');
}

function* faultsOfSent(mail: Mail, call: ProviderCall, record: AudienceRecord): Generator<string> {
  const { status, reason } = record.evidence.get(idOf(mail)) ?? {};
  if (status === 'skipped' && reason !== 'digested')
    yield `5: ${idOf(mail)} was sent, and its evidence says ${reason}`;
  if (!mail.isComment) return;

  // A change that raced the mail may go either way.
  const changes = record.frequencies.filter(
    ({ tenant, user, askedAt }) =>
      tenant === mail.tenant && user === mail.user && askedAt <= call.at,
  );
  if (changes.some(({ from }) => from > mail.at)) return;
  const wantsDigest = (changes.at(-1)?.frequency ?? 'instant') !== 'instant';
  // With no choice in the tenant, a choice that was made with no tenant holds there too.
  const mayInherit =
    changes.length === 0 &&
    record.frequencies.some(({ tenant, user }) => tenant === '' && user === mail.user);
  if (!mayInherit && wantsDigest !== isDigest(call))
    yield `frequency: ${idOf(mail)} went ${isDigest(call) ? 'in a digest' : 'by itself'}`;
}
