// Replays the evidence under both catalogs. The replay under the deployed one is checked against
// what really happened, so that the replay under the next one can be trusted.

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
import { affectedTypes, differ, predecessorsOf, readsDifferently } from './changes.ts';
import type { Doubt } from './doubts.ts';
import { decisionOf, inputOf, type Result, recorded, wasReachable } from './evidence.ts';
import { type History, isRecent } from './history.ts';
import { type Entry, replay } from './replay.ts';

/** What would have gone otherwise, or why that cannot be told. */
type Conclusion = { was: string; would: string } | { doubt: Doubt };

export type Finding = { id: string; type: string; channel: Channel } & Conclusion;

export interface Comparison {
  replayed: number;
  /** How many the deployed catalog's own replay got wrong. */
  unexplained: number;
  findings: Finding[];
}

interface Context {
  history: History;
  next: CompiledCatalog;
  /** The names of the deployed types whose notifications could fare differently. */
  affected: Set<string>;
  /** For each deployed type, what about its events the next catalog reads differently. */
  eventDoubts: Map<Type, Doubt | undefined>;
}

/** Sweep may be a minute late, so a smaller shift in time is no difference. */
const SLACK = 2 * MINUTE;

/** The fates that depend on what else the recipient had been sent. */
const BY_COUNTING = /frequency_cap|repeat_window|loop_guard|digested/;

export function compare(history: History, next: CompiledCatalog): Comparison {
  const { deployed } = history;
  const context: Context = {
    history,
    next,
    affected: affectedTypes(deployed, next),
    eventDoubts: new Map(deployed.types.map((old) => [old, readsDifferently(deployed, next, old)])),
  };
  const entries = entriesIn(history);
  const recent = entries.filter(({ evidence }) => isRecent(evidence, history.from));
  const added = additions(recent, deployed, next);
  const addedByStream = Map.groupBy(added, streamOf);

  const findings = added.map((entry) => findingFor(entry, { doubt: 'added' }));
  let unexplained = 0;
  for (const [key, stream] of Map.groupBy(entries, streamOf)) {
    const compared = compareStream(context, stream, addedByStream.get(key) ?? []);
    for (const finding of compared.findings) findings.push(finding);
    unexplained += compared.unexplained;
  }
  return { replayed: recent.length, unexplained, findings };
}

/** A person counts apart in each tenant. */
const recipientOf = ({ tenant, user_id, address, notification_id }: Evidence): string =>
  JSON.stringify([tenant, user_id ? `user:${user_id}` : `address:${address ?? notification_id}`]);

/** A stream is one recipient's notifications on one channel, which may count against each other. */
const streamOf = ({ evidence }: Entry): string => `${evidence.channel} ${recipientOf(evidence)}`;

function findingFor({ evidence, type }: Entry, conclusion: Conclusion): Finding {
  const { notification_id: id, channel } = evidence;
  return { id, type: type.name, channel, ...conclusion };
}

/** One for each notification whose type the deployed catalog has. */
function entriesIn({ deployed, evidence: all, from }: History): Entry[] {
  return all.flatMap((evidence) => {
    const old = typeNamed(deployed, evidence.type);
    if (!old) return [];
    const pinned = !isRecent(evidence, from) || whyNotReplayable(evidence, old) !== undefined;
    return { evidence, old, type: old, pinned };
  });
}

/** Why even the deployed catalog cannot replay it. */
function whyNotReplayable(evidence: Evidence, old: Type): Doubt | undefined {
  if (old.when !== undefined) return 'digest';
  if (old.fallback?.channel === evidence.channel) return 'fallback';
  const isRetried = decisionOf(evidence, 'retried') !== undefined;
  const isCancelledByHand = decisionOf(evidence, 'cancelled')?.detail === 'operator';
  if (isRetried || isCancelledByHand || !evidence.source_event_id) return 'history';
  return evidence.policy_version === old.policyVersion ? undefined : 'history';
}

function compareStream(
  context: Context,
  entries: Entry[],
  added: Entry[],
): Omit<Comparison, 'replayed'> {
  const { history, next } = context;
  const findings: Finding[] = [];
  let unexplained = 0;

  const baseline = replay(entries, history.deployed, history);
  // Each entry that the next catalog replays, with what really came of it.
  const toReplay = new Map<Entry, Result | undefined>();
  for (const entry of entries) {
    const was = recorded(entry.evidence) ?? baseline.get(entry);
    const isWrong = isBaselineWrong(entry, baseline.get(entry), was);
    if (isWrong && !history.cutShort) unexplained++;
    const removal = removalOf(context, entry, was);
    if (removal) findings.push(findingFor(entry, removal));
    else toReplay.set(underNextCatalog(context, entry, isWrong), was);
  }

  const results = replay([...toReplay.keys(), ...added], next, history);
  for (const [entry, was] of toReplay) {
    const would = results.get(entry) ?? was;
    if (!would || !isRecent(entry.evidence, history.from)) continue;
    const conclusion = conclude(entry, was, would, next);
    if (conclusion) findings.push(findingFor(entry, conclusion));
  }
  return { findings, unexplained };
}

function isBaselineWrong({ pinned, evidence }: Entry, replayed?: Result, was?: Result): boolean {
  if (pinned) return false;
  const fate = replayed?.fate ?? '';
  // Recipients with no user id share a stream if their masked addresses look alike, though they
  // never shared a cap.
  const mayBeLookalike = !evidence.user_id && BY_COUNTING.test(fate);
  return !mayBeLookalike && fate !== was?.fate;
}

const mayFareDifferently = ({ history, affected }: Context, { evidence, old }: Entry): boolean =>
  isRecent(evidence, history.from) && affected.has(old.name);

/** What comes of it if the next catalog lacks its type, its channel or its event. */
function removalOf(context: Context, entry: Entry, was?: Result): Conclusion | undefined {
  const { evidence, old } = entry;
  const type = typeNamed(context.next, old.name);
  const isGone = !type || !channelsOf(type).includes(evidence.channel);
  const isWaiting = evidence.due_at !== null;
  if (isGone && isWaiting) return { was: 'waiting', would: 'failed: type_removed' };
  const isStillMade = !isGone && type.event === old.event;
  if (isStillMade || !mayFareDifferently(context, entry)) return undefined;
  const isRejected = old.when === undefined && !eventsIn(context.next).includes(old.event);
  return { was: was?.fate ?? 'waiting', would: isRejected ? 'event rejected' : 'not made' };
}

/** `isWrong` says that the deployed catalog's replay of it did not match its evidence. */
function underNextCatalog(context: Context, entry: Entry, isWrong: boolean): Entry {
  const { evidence, old } = entry;
  const type = typeNamed(context.next, old.name);
  if (!type || !mayFareDifferently(context, entry)) return { ...entry, pinned: true };
  const updated = { evidence, old, type };
  return { ...updated, doubt: doubtAbout(context, updated, isWrong) };
}

/** Why it is known, before any replay, that the evidence cannot tell. */
function doubtAbout(context: Context, entry: Entry, isWrong: boolean): Doubt | undefined {
  const { evidence, old, type } = entry;
  const { channel, attempts } = evidence;
  const notReplayable = whyNotReplayable(evidence, old);
  if (notReplayable) return notReplayable;
  if (isWrong) return context.history.cutShort ? 'limit' : 'history';
  const aboutEvent = context.eventDoubts.get(old);
  if (aboutEvent) return aboutEvent;
  if (type.fallback?.channel === channel) return 'fallback';
  const wasRetried = attempts.some(({ outcome }) => outcome === 'retry' || outcome === 'unknown');
  if (wasRetried && differ(old.retries?.[channel], type.retries?.[channel])) return 'provider';
  return undefined;
}

function conclude(
  entry: Entry,
  was: Result | undefined,
  would: Result,
  next: CompiledCatalog,
): Conclusion | undefined {
  if (would.doubt) return { doubt: would.doubt };
  const isNewlySent = would.fate === 'sent' && was?.fate !== 'sent';
  if (isNewlySent && !wasReachable(entry.evidence)) return { doubt: 'unseen' };
  if (!was) return undefined;
  const words = difference(entry, was, would, next);
  return words ? { was: was.fate, would: words } : undefined;
}

/** How `would` differs from `was`, in words. */
function difference(
  { evidence, old }: Entry,
  was: Result,
  would: Result,
  next: CompiledCatalog,
): string | undefined {
  const { channel } = evidence;
  if (would.fate !== was.fate) return would.fate;
  const type = typeNamed(next, old.name) ?? old;
  const oldDigest = inputOf(evidence, 'frequency') ?? old.into;
  const hasOtherDigest = typeNamed(next, would.into) !== typeNamed(next, oldDigest);
  if (would.into && hasOtherDigest) return `digested into ${would.into}`;
  if (would.fate !== 'sent') return undefined;

  const ways: string[] = [];
  if (would.at - was.at > SLACK) ways.push('later');
  if (was.at - would.at > SLACK) ways.push('sooner');
  if (type.class !== old.class) ways.push(`as ${type.class}`);
  const looksDifferent = old.channels[channel]?.version !== type.channels[channel]?.version;
  if (looksDifferent) ways.push('with new templates');
  return ways.length > 0 ? `sent ${ways.join(', ')}` : undefined;
}

/** The channels on which the deployed catalog does not yet send this type for its event. */
function newChannelsOf(type: Type, deployed: CompiledCatalog): Channel[] {
  const predecessors = predecessorsOf(deployed, type).filter((old) => old.event === type.event);
  const had = predecessors.flatMap((old) => channelsOf(old));
  return channelsOf(type).filter((channel) => !had.includes(channel));
}

/** One for each event and recipient that a new type or channel would also reach. */
function additions(entries: Entry[], deployed: CompiledCatalog, next: CompiledCatalog): Entry[] {
  const newChannels = next.types.flatMap((type) =>
    newChannelsOf(type, deployed).map((channel) => ({ type, channel })),
  );
  const byEventAndRecipient = new Map<string, Entry>();
  for (const entry of entries) {
    const { evidence, old } = entry;
    if (old.when !== undefined) continue;
    const key = JSON.stringify([old.event, evidence.source_event_id, recipientOf(evidence)]);
    byEventAndRecipient.set(key, entry);
  }
  const added: Entry[] = [];
  for (const { evidence, old } of byEventAndRecipient.values()) {
    for (const { type, channel } of newChannels) {
      if (type.event !== old.event) continue;
      added.push({ evidence: { ...evidence, channel }, old, type, doubt: 'added' });
    }
  }
  return added;
}
