// Replays the evidence under both catalogs. The first replay is held against what really happened, so the second can be trusted.

import { MINUTE } from '../../../base/time.ts';
import type { Channel } from '../../../channels/specs.ts';
import type { Evidence } from '../../../core/api/replies.ts';
import {
  type CompiledCatalog,
  channelsOf,
  eventsIn,
  type Type,
  typeNamed,
} from '../../../core/catalog/compiled.ts';
import { differ, newDemand, predecessorsOf, touchedTypes } from './changes.ts';
import type { Doubt } from './doubts.ts';
import { decisionOf, type Outcome, recorded, wasReachable } from './evidence.ts';
import type { History } from './history.ts';
import { type Entry, replay } from './replay.ts';

export type Finding = { id: string; type: string; channel: Channel } & (
  | { was: string; would: string }
  | { doubt: Doubt }
);

export interface Comparison {
  replayed: number;
  /** How many the deployed catalog's own replay got wrong. */
  unexplained: number;
  findings: Finding[];
}

/** Sweep may be a minute late, so a smaller shift in time is no difference. */
const SLACK = 2 * MINUTE;

const recipientOf = ({ user_id, address, notification_id }: Evidence): string =>
  user_id ? `user:${user_id}` : `address:${address ?? notification_id}`;

/** Why even the deployed catalog cannot replay it. */
function opaque(evidence: Evidence, old: Type): Doubt | undefined {
  if (old.when !== undefined) return 'digest';
  if (old.fallback?.channel === evidence.channel) return 'fallback';
  const byHand =
    decisionOf(evidence, 'retried') ?? decisionOf(evidence, 'cancelled')?.detail === 'operator';
  return byHand || !evidence.source_event_id || evidence.policy_version !== old.policyVersion
    ? 'history'
    : undefined;
}

export function compare(history: History, next: CompiledCatalog): Comparison {
  const { deployed, evidence: all, from } = history;
  const touched = touchedTypes(deployed, next);
  const demands = new Map(deployed.types.map((old) => [old, newDemand(deployed, next, old)]));
  const isRecent = ({ created_at }: Evidence): boolean => Date.parse(created_at) >= from;
  const known = all.flatMap((evidence) => {
    const old = typeNamed(deployed, evidence.type);
    return old
      ? { evidence, old, type: old, pinned: !isRecent(evidence) || Boolean(opaque(evidence, old)) }
      : [];
  });
  const findings: Finding[] = [];
  const note = (
    { evidence, type }: Entry,
    finding: { was: string; would: string } | { doubt: Doubt },
  ): void =>
    void findings.push({
      id: evidence.notification_id,
      type: type.name,
      channel: evidence.channel,
      ...finding,
    });
  const streamOf = ({ evidence }: Entry): string => `${evidence.channel} ${recipientOf(evidence)}`;
  const added = additions(
    known.filter(({ evidence }) => isRecent(evidence)),
    deployed,
    next,
  );
  for (const entry of added) note(entry, { doubt: 'added' });
  const addedTo = Map.groupBy(added, streamOf);

  const mismatch = history.cutShort ? 'limit' : 'history';
  let unexplained = 0;
  for (const [stream, entries] of Map.groupBy<string, Entry>(known, streamOf)) {
    const before = replay(entries, deployed, history);
    const again = new Map<Entry, Outcome | undefined>();
    for (const entry of entries) {
      const { evidence, old } = entry;
      const real = recorded(evidence);
      const was = real ?? before.get(entry);
      const replayed = before.get(entry)?.fate ?? '';
      // Guests whose masked addresses look alike share a stream here, though they never shared a cap.
      const mayBeLookalike =
        !evidence.user_id && /frequency_cap|repeat_window|loop_guard|digested/.test(replayed);
      const isWrong = !entry.pinned && !mayBeLookalike && replayed !== was?.fate;
      unexplained += Number(isWrong && !history.cutShort);
      const type = typeNamed(next, old.name);
      const isGone = !type || !channelsOf(type).includes(evidence.channel);
      if (isGone && evidence.due_at !== null)
        note(entry, { was: 'waiting', would: 'failed: type_removed' });
      else if (!isRecent(evidence) || !touched.has(old.name))
        again.set({ ...entry, pinned: true }, was);
      else if (isGone || type.event !== old.event) {
        const isRejected = old.when === undefined && !eventsIn(next).includes(old.event);
        note(entry, {
          was: was?.fate ?? 'waiting',
          would: isRejected ? 'event rejected' : 'not made',
        });
      } else {
        const doubt =
          opaque(evidence, old) ??
          (isWrong ? mismatch : (demands.get(old) ?? doubtAbout({ ...entry, type })));
        again.set({ evidence, old, type, doubt }, was);
      }
    }

    const after = replay([...again.keys(), ...(addedTo.get(stream) ?? [])], next, history);
    for (const [entry, was] of again) {
      const would = after.get(entry) ?? was;
      if (!isRecent(entry.evidence) || !would) continue;
      const words = was && difference(entry, was, would, next);
      if (would.doubt) note(entry, { doubt: would.doubt });
      else if (would.fate === 'sent' && was?.fate !== 'sent' && !wasReachable(entry.evidence))
        note(entry, { doubt: 'unseen' });
      else if (words) note(entry, { was: was.fate, would: words });
    }
  }
  return {
    replayed: known.filter(({ evidence }) => isRecent(evidence)).length,
    unexplained,
    findings,
  };
}

function doubtAbout({ evidence: { channel, attempts }, old, type }: Entry): Doubt | undefined {
  if (type.fallback?.channel === channel) return 'fallback';
  const wasRetried = attempts.some(({ outcome }) => outcome === 'retry' || outcome === 'unknown');
  return wasRetried && differ(old.retries?.[channel], type.retries?.[channel])
    ? 'provider'
    : undefined;
}

function difference(
  { evidence: { channel }, old }: Entry,
  was: Outcome,
  would: Outcome,
  next: CompiledCatalog,
): string | undefined {
  const type = typeNamed(next, old.name) ?? old;
  if (would.fate !== was.fate) return would.fate;
  if (
    would.fate === 'skipped: digested' &&
    typeNamed(next, type.into) !== typeNamed(next, old.into)
  )
    return `digested into ${type.into}`;
  if (would.fate !== 'sent') return undefined;
  const message = ({ channels, from, replyTo }: Type): unknown => [
    channels[channel]?.templates,
    channels[channel]?.locales,
    channel === 'email' && [from, replyTo],
  ];
  const ways = [
    Math.abs(would.at - was.at) > SLACK && (would.at > was.at ? 'later' : 'sooner'),
    type.class !== old.class && `as ${type.class}`,
    differ(message(old), message(type)) && 'with new templates',
  ].filter(Boolean);
  return ways.length > 0 ? `sent ${ways.join(', ')}` : undefined;
}

/** One for each event and recipient that a new type or channel would also reach. */
function additions(entries: Entry[], deployed: CompiledCatalog, next: CompiledCatalog): Entry[] {
  const fresh = next.types.flatMap((type) => {
    const had = predecessorsOf(deployed, type).flatMap((old) =>
      old.event === type.event ? channelsOf(old) : [],
    );
    return channelsOf(type).flatMap((channel) => (had.includes(channel) ? [] : { type, channel }));
  });
  const messages = new Map(
    entries
      .filter(({ old }) => old.when === undefined)
      .map((entry) => [
        JSON.stringify([
          entry.old.event,
          entry.evidence.source_event_id,
          recipientOf(entry.evidence),
        ]),
        entry,
      ]),
  );
  return [...messages.values()].flatMap(({ evidence, old }) =>
    fresh
      .filter(({ type }) => type.event === old.event)
      .map(({ type, channel }) => ({
        evidence: { ...evidence, channel },
        old,
        type,
        doubt: 'added' as const,
      })),
  );
}
