// Sums up a comparison as a plan, and puts the plan into words.

import { iso } from '../../../base/time.ts';
import { counted } from '../../../base/words.ts';
import { type CompiledCatalog, eventsIn } from '../../../core/catalog/compiled.ts';
import { table } from '../../terminal/output.ts';
import { type Change, changesBetween } from './changes.ts';
import { compare } from './compare.ts';
import { DOUBTS, type Doubt } from './doubts.ts';
import type { History } from './history.ts';

type Group = { type: string; channel: string; count: number; ids: string[] };

export interface Plan {
  changes: Change[];
  since: string;
  replayed: number;
  unexplained: number;
  cut_short: boolean;
  differences: (Group & { was: string; would: string })[];
  cannot_tell: (Group & { doubt: Doubt; why: string })[];
  /** What the evidence leaves out that has no notifications to count. */
  caveats: string[];
}

const EXAMPLES = 2;

type Grouped<T> = Omit<T, 'id'> & { count: number; ids: string[] };

/** Joins findings that differ only in their id. They come by type, and then the largest first. */
function grouped<T extends { id: string; type: string }>(findings: T[]): Grouped<T>[] {
  const groups = new Map<string, Grouped<T>>();
  for (const { id, ...rest } of findings) {
    const key = JSON.stringify(rest);
    const group = groups.get(key) ?? { ...rest, count: 0, ids: [] as string[] };
    group.count++;
    group.ids.push(id);
    groups.set(key, group);
  }
  return [...groups.values()].sort((a, b) => a.type.localeCompare(b.type) || b.count - a.count);
}

function caveatsFor(
  { deployed, users, cutShort }: History,
  next: CompiledCatalog,
  changes: Change[],
): string[] {
  const changed = (keys: RegExp): boolean => changes.some(({ key }) => keys.test(key));
  const newEvents = eventsIn(next).filter((event) => !eventsIn(deployed).includes(event));
  return [
    cutShort &&
      '--limit stopped the reading. ' +
        'The ledger is read in no useful order, so these are an arbitrary part, not the newest.',
    newEvents.length > 0 &&
      `How often ${newEvents.join(', ')} happens: ` +
        'an event outside the deployed catalog leaves no notification.',
    users.size > 0 &&
      'Where the evidence is silent, the preferences and time zones of ' +
        `${counted(users.size, 'user')} are today's, not those of the time.`,
    changed(/\.templates$/) &&
      'Whether real data renders in the changed templates. ' +
        'Try some with: postroom preview TYPE --data FILE',
    changed(/\.delay$/) &&
      'A send_at within a minute of when the old delay ended looks like that delay, ' +
        'and is replayed as one.',
    changed(/\.(dedupKey|retainFor)$/) &&
      'Which repeats of an event would now be new, or too old: neither leaves a notification.',
  ].filter((caveat) => caveat !== false);
}

export function planOf(history: History, next: CompiledCatalog): Plan {
  const changes = changesBetween(history.deployed, next);
  const { findings, replayed, unexplained } = compare(history, next);
  const differences = findings.filter((one) => 'would' in one);
  const doubts = findings.filter((one) => 'doubt' in one);
  return {
    changes,
    since: iso(history.from),
    replayed,
    unexplained,
    cut_short: history.cutShort,
    differences: grouped(differences),
    cannot_tell: grouped(doubts.map((one) => ({ ...one, why: DOUBTS[one.doubt] }))),
    caveats: caveatsFor(history, next, changes),
  };
}

export function linesOf(plan: Plan): string[] {
  return [
    ...section('What changes in the catalog', plan.changes.map(changeLine)),
    ...section('What would have gone otherwise', differenceLines(plan)),
    ...section('What the evidence cannot tell', [...doubtLines(plan), ...plan.caveats]),
    ...totalLines(plan),
  ];
}

function section(title: string, lines: string[]): string[] {
  const body = lines.length > 0 ? lines : ['Nothing.'];
  return [title, ...body.map((line) => `  ${line}`), ''];
}

function changeLine({ key, from, to }: Change): string {
  if (from === 'present' && to === null) return `${key}: removed`;
  if (from === null && to === 'present') return `${key}: added`;
  return `${key}: ${from ?? 'none'} -> ${to ?? 'none'}`;
}

const examples = ({ ids }: Group): string => ids.slice(0, EXAMPLES).join(' ');

function differenceLines({ differences }: Plan): string[] {
  if (differences.length === 0) return [];
  const rows = differences.map((group) => {
    const { type, channel, count, was, would } = group;
    return [type, channel, `${count}`, was, would, examples(group)];
  });
  return table([['TYPE', 'CHANNEL', 'COUNT', 'WAS', 'WOULD BE', 'FOR EXAMPLE'], ...rows]);
}

function doubtLines({ cannot_tell }: Plan): string[] {
  const lines: string[] = [];
  for (const [why, groups] of Map.groupBy(cannot_tell, (group) => group.why)) {
    const rows = groups.map((one) => ['', one.type, one.channel, `${one.count}`, examples(one)]);
    lines.push(why, ...table(rows));
  }
  return lines;
}

function totalLines(plan: Plan): string[] {
  const { since, replayed, unexplained } = plan;
  const total = (groups: Group[]): number => groups.reduce((sum, { count }) => sum + count, 0);
  const cutShort = plan.cut_short ? ', cut short by --limit' : '';
  const totals =
    `Notifications since ${since}${cutShort}: ${replayed}. ` +
    `Would have gone differently: ${total(plan.differences)}. ` +
    `Cannot tell: ${total(plan.cannot_tell)}.`;
  if (unexplained === 0) return [totals];
  return [
    totals,
    `A replay under the deployed catalog does not match the evidence of ${unexplained}.`,
  ];
}
